"""Finds the target's version in its answers."""

from __future__ import annotations

import re

from cliare.extract.normalise import plain
from cliare.model.evidence import Purpose
from cliare.observe.facts import Facts
from cliare.observe.reader import exit_code

_VERSION = re.compile(r"(?<![\d.])\d+(?:\.\d+){1,3}(?:[-+]?[a-zA-Z][\w.+-]*\w|-\w+)?")


def version_in(facts: Facts) -> tuple[str, str] | None:
    """The version, and the probe that printed it."""
    page = facts.root.help.text if facts.root.help else None
    for record in facts.root.of(Purpose.VERSION):
        seen = record.observation
        text = seen.stdout or seen.stderr
        # A command that also asks a server for its version fails, but prints its own first.
        answered = exit_code(seen) == 0 or (
            exit_code(seen) and record.probe.subjects == ("version",)
        )
        if answered and text != page and (found := _VERSION.search(plain(text[:2000]))):
            return found[0], record.id
    return None
