"""Looks in the raw text for a thing that a check is about to call absent.

That we did not recognise a thing does not show that the page lacks it. These searches are loose on
purpose, since a hit only withholds a finding.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import filterfalse

from cliare.extract.normalise import plain

_WORDS = re.compile(r"(?<![\w<\[-])[A-Za-z][a-z]+,? [a-z]{2,}\b")
_LONE_FLAG = re.compile(r" *-\S+(?: \S+)?")
_EXITS = re.compile(
    r"\b(exits?|exiting|returns?)\b.{0,40}\b(zero|\d|status|code|success\w*|fail\w*|error)\b"
    r"|\b(status|code)(es|s)? \d|\bnon-?zero (exit|status|code|return)",
    re.IGNORECASE,
)
_FORMATS = re.compile(r"(?<![\w.])(jsonl?|ndjson|ya?ml|[ct]sv|machine.readable)\b", re.IGNORECASE)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def has_words_for(text: str, spellings: Iterable[str]) -> bool:
    """Whether a row opens with one of them, and has words beside it or indented under it."""
    either = "|".join(map(re.escape, spellings))
    row = re.compile(rf"\W*(?:-[\w-]+[,|]? +)*(?:{either})(?![\w-])(.*)")
    lines = plain(text).expandtabs().split("\n")
    for at, line in enumerate(lines):
        if found := row.match(line):
            # Flags that are stacked one on another may share the words under the last.
            below = next(filterfalse(_LONE_FLAG.fullmatch, lines[at + 1 : at + 4]), "")
            goes_on = _indent(below) > _indent(line) and below.lstrip()[:1].isalpha()
            if goes_on or _WORDS.search(found[1]):
                return True
    return False


def has_usage(text: str, program: str) -> bool:
    """Whether a line is headed as usage, or shows a call with a placeholder."""
    heading = r"^\W*(?i:usage|synopsis|syntax)\b"
    name = "[- ]".join(map(re.escape, program.split("-")))
    call = rf"^\W*{name}\b.*(\[|<\w|\.\.\.$)"
    return bool(re.search(f"{heading}|{call}", plain(text), re.MULTILINE))


def has_call(text: str, program: str, commands: Iterable[str]) -> bool:
    """Whether the program's name goes on as a call does, with no placeholder and no `help`."""
    first = "|".join([r"--?\w[\w=-]*", r"[\w/-]*\.\w+", *map(re.escape, commands)])
    call = re.compile(rf"(?<![\w/.-]){re.escape(program)} +((?:{first})(?![\w-])(?: ?[^ `'\"])*)")
    return any(
        not re.search(r"[\[<{]|\bhelp\b|(?<!\S)-h\b", found[1]) and len(found[1].split()) > 1
        for line in plain(text).split("\n")
        if not line.lower().lstrip().startswith("usage")
        for found in call.finditer(line)
    )


def has_exit_status(text: str) -> bool:
    return bool(_EXITS.search(plain(text)))


def has_format(text: str) -> bool:
    """Whether it names one, other than as the ending of a file's name."""
    return bool(_FORMATS.search(plain(text)))
