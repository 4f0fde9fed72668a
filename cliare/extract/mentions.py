"""Finds the flags and commands that a page names outside its tables, and patterns of flags."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace

from cliare.extract.facts import OptionRow
from cliare.extract.usage import program_stem

_FLAG = re.compile(r"(?<![\w/)\]>-])(?:--[^\W_][\w-]{0,60}(?<!-)|-[^\W_][\w-]{0,40})(?![\w*<-])")
_STARTING_WITH = re.compile(
    r"(?i:options|flags|arguments) (?:starting|beginning|that (?:start|begin)) with "
    r"((?:--?\w{1,20},? (?:or |and )?){1,12})"
)
_QUOTED_CALL = re.compile(r"['`‘\"]([\w.-]{1,40})((?: [a-z][\w:-]{1,30}){1,3})")
_MEMBERS = re.compile(r"\b([A-Z]{3,20}) is ((?:['`‘\"][\w-]{1,30}['’\"](?:,? or |, )?){2,20})")


def flags_named(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(n for text in texts if "-" in text for n in _FLAG.findall(text)))


def words_run(text: str, programs: Set[str]) -> Iterator[str]:
    """The words of a quoted call in prose: Run 'tool set up' first."""
    for program, words in _QUOTED_CALL.findall(text):
        yield from words.split() if program_stem(program) in programs else ()


def families_in_prose(text: str) -> Iterator[str]:
    """Options starting with -g or -W go to the next stage."""
    for listed in _STARTING_WITH.findall(text):
        yield from (f"{prefix}*" for prefix in re.findall(r"--?\w+", listed))


def as_family(pattern: str) -> str:
    """The shell pattern for `--alias-<LANG>`, `--CROP-limit` or `-NUM`."""
    if re.fullmatch(r"-(?:<\w+>|[A-Z#]+)", pattern):
        return "-[0-9]*"
    return re.sub(r"[\[<].*|[A-Z]{3,}", "*", pattern) + "*" * pattern.startswith("--")


def members(pattern: str, row: OptionRow, text: str) -> Iterator[OptionRow]:
    """The flags that `--CROP-limit` stands for, where the page says: CROP is 'hay' or 'straw'."""
    for placeholder, listed in _MEMBERS.findall(text) if pattern.startswith("--") else ():
        for word in re.findall(r"['`‘\"]([\w-]+)['’\"]", listed) if placeholder in pattern else ():
            yield replace(row, spellings=(pattern.replace(placeholder, word),))
