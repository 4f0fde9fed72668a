"""Requests with the lines that would do, and the test of a line against them."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

from cliare.assist.calls import shaped_in
from cliare.assist.knowledge.examples_steps import steps_of

HERE = Path(__file__).parent
_OPERATORS = ("|", "&&", ">", ">>", "<", "&", ";")
#: With these, -v only makes them say what they do.
_CHATTY = ("tar", "cp", "mv", "rm", "mkdir", "zip", "rsync", "ln", "gzip")
#: Other ways to write the same thing.
_ALIKE = (
    (r"\bsudo | --(?= )| -print\b(?!\w)| 2> ?/dev/null", ""),
    (r"\{\{[^{}]+\}\}", "?"),
    (r"HEAD[~^](?!\d)", "HEAD~1"),
    (r"^(ls(?: -\w+)*? -\w*)A", r"\1a"),
    (r"^((?:cut|sed|grep) .*) < ", r"\1 "),
    (r"^npm i\b", "npm install"),
    (r"^python3? ", "python "),
    (r"^(cp|mv) -t (\S+) (.*)", r"\1 \3 \2"),
    (r"^(grep(?: -\w+)*?) -e (\S+) (?!-e)", r"\1 \2 "),
    (r" -i(name|path)\b", r" -\1"),
    (r"-exec rm (?:-\w+ )*'?\{\}'? \S+$|(?:-print0 )?\| xargs (?:-0 )?rm(?: -\w+)*$", "-delete"),
    (r"\b(head|tail|git log(?: --oneline)?) -(\d+)", r"\1 -n \2"),
    (r"\b(cp|rm|grep) -R", r"\1 -r"),
    (r"\btar ([a-zA-Z]+) ", r"tar -\1 "),
    (r"^tar -(\w*)a(\w*) (\S+gz)", r"tar -\1z\2 \3"),
)


@dataclass(frozen=True)
class Case:
    request: str
    #: Empty if no one line is known to do.
    lines: tuple[str, ...]

    def is_met_by(self, line: str) -> bool:
        given = _form(line)
        return any(_fits(given, _form(each)) for wanted in self.lines for each in spelt(wanted))


def cases_in(path: Path) -> list[Case]:
    rows = (row.partition(" ::") for row in path.read_text().splitlines() if row[:1] not in "#")
    return [Case(text, tuple(filter(None, lines.strip().split(" || ")))) for text, _, lines in rows]


def spelt(line: str) -> list[str]:
    """With and without each part in brackets."""
    parts = re.split(r"(?<= )\[([-\w.+/%~ ]{1,24}?)\](?= |$)", line)
    choices = [(part, "") if at % 2 else (part,) for at, part in enumerate(parts)]
    return ["".join(chosen) for chosen in product(*choices)]


@cache
def _form(line: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The flags and the values of flags in any order, and the other words in theirs."""
    for said, same in _ALIKE:
        line = re.sub(said, same, line)
    values = []
    for call in shaped_in(line):
        for given in call.call.flags:
            if given.flag and given.flag.short and given.spelling.startswith("--"):
                line = line.replace(given.spelling, given.flag.short)
            values += [given.value] if given.value and call.catalog.name != "find" else []
    try:
        words = shlex.split(line)
    except ValueError:
        return (), (line,)
    flags = [f for s in steps_of(line) for f in s.flags if f != "-v" or s.utility not in _CHATTY]
    rest = []
    for word in words:
        if word.startswith("-") and not re.fullmatch(
            r"-\d*[a-zA-Z]?(?<![-a-zA-Z])|-\d+\w?|-", word
        ):
            word = re.sub(r"^--[\w-]+=?|^-[a-zA-Z]+=?", "", word)
        if word in values or (words[0] == "find" and rest[1:] and word not in _OPERATORS):
            flags.append(_plain(word))
        elif word:
            rest.append(_plain(word))
    here = ("", ".") if words[:1] != ["jq"] else ("",)
    if words[:1] == ["find"]:
        flags, rest = [*flags, *rest[1:]], rest[:1]
    return tuple(sorted(f for f in flags if f not in here)), tuple(w for w in rest if w not in here)


def _plain(word: str) -> str:
    return re.sub(r"^\./(?=.)|(?<=[^*])/$", "", word) if not word.startswith(("s/", "/^")) else word


def _fits(given: tuple[tuple[str, ...], ...], wanted: tuple[tuple[str, ...], ...]) -> bool:
    (flags, words), (its_flags, its_words) = given, wanted
    return (
        len(flags) == len(its_flags)
        and set(its_flags) - {"_"} <= set(flags)
        and (flags + words).count("?") == (its_flags + its_words).count("?")
        and len(words) == len(its_words)
        and all(its in (word, "_") for word, its in zip(words, its_words, strict=True))
    )
