"""What holds for a program as a whole, worked out once for the checks of all its commands."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from cliare.effects.flags import promises_dry_run
from cliare.effects.words import name_words
from cliare.extract.messages import framework_in
from cliare.extract.normalise import plain
from cliare.infer.inference import Inference
from cliare.model.evidence import Purpose, Record
from cliare.observe.bodies import Result
from cliare.observe.misuses import misuses, objects

#: The start of a document, or the head of a table.
_DATA = re.compile(r"^[{\[]|\w,\w|\t|\S {2,}\S")
#: A first line is a banner once this many commands, and this share of them, print it.
_BANNER_COMMANDS, _BANNER_SHARE = 3, 0.75


@dataclass(frozen=True)
class Program:
    inference: Inference

    @cached_property
    def pages(self) -> list[str]:
        nodes = self.inference.facts.commands()
        return list(dict.fromkeys(found.text for node in nodes for found in node.pages))

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of all its commands' names."""
        paths = (node.path for node in self.inference.facts.commands())
        return frozenset(word for path in paths for word in name_words(" ".join(path)))

    @cached_property
    def has_modes(self) -> bool:
        """Whether any of its commands offers a machine-readable mode."""
        return any(self.inference.contracts.values())

    @cached_property
    def has_dry_runs(self) -> bool:
        flags = self.inference.shape.flags
        return any(promises_dry_run(flag.name, flag.summary) for flag in flags)

    @cached_property
    def framework(self) -> str | None:
        root = self.inference.facts.root
        errors = root.of(Purpose.UNKNOWN_FLAG, Purpose.UNKNOWN_COMMAND)
        texts = [*(found.text for found in root.helps), *(r.observation.stderr for r in errors)]
        return framework_in(plain("\n".join(texts)))

    @cached_property
    def banner(self) -> str | None:
        """The line with which nearly every command opens its answer."""
        openings: Counter[str] = Counter()
        printing = 0
        for claims in self.inference.commands.values():
            ran = (body.record for body in claims.all_bodies if body.result is Result.RAN)
            texts = {text for record in ran if (text := record.observation.stdout.strip())}
            printing += bool(texts)
            openings.update(sorted({text.partition("\n")[0] for text in texts if "\n" in text}))
        for line, count in openings.most_common(1):
            is_usual = count >= max(_BANNER_COMMANDS, _BANNER_SHARE * printing)
            if is_usual and any(map(str.isalpha, line)) and not _DATA.search(line):
                return line
        return None

    @cached_property
    def objections(self) -> list[Record]:
        """Where unknown flags are ignored: the runs in which a misused flag was not."""
        nodes = self.inference.facts.commands()
        return [record for node in nodes for record in misuses(node) if objects(record)]
