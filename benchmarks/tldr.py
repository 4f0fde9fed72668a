"""Reads the examples of tldr pages as argument lists. None is ever run."""

from __future__ import annotations

import re
import shlex
import tarfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

Args = tuple[str, ...]

_PLACEHOLDER = re.compile(r"\{\{(.*?)\}\}(?!\})")
_SUBSTITUTION = re.compile(r"[$<>]\([^()]*\)")
_QUOTED = r"\"[^\"]*\"|'[^']*'"
_REDIRECT = re.compile(rf"({_QUOTED})|(?<=\s)[\d&]?(?:>>?|<<?<?)&?\s*(?:{_QUOTED}|[^\s'\"]+)")
_SIMPLE_COMMAND = re.compile(rf"(?:{_QUOTED}|\\.|[^|;&])+")


def examples(archive: Path, tools: Collection[str]) -> dict[str, list[list[Args]]]:
    """Each tool's examples, every one in its short and its long spelling."""
    found = defaultdict(list)
    with tarfile.open(archive) as pages:
        for member in filter(tarfile.TarInfo.isfile, pages):
            page, file = Path(member.name).stem, pages.extractfile(member)
            owners = [t for t in tools if page == t or page.startswith((f"{t}-", f"{t}."))]
            for text in re.findall(r"(?m)^`(.*)`$", file.read().decode()) if file else ():
                for tool in owners:
                    lines = (w for long in (False, True) for w in _commands(_fill(text, long)))
                    if calls := [tuple(words[1:]) for words in lines if words[0] == tool]:
                        found[tool].append(list(dict.fromkeys(calls)))
    return found


def _fill(line: str, long: bool) -> str:
    def one(match: re.Match[str]) -> str:
        text = match[1]
        if re.fullmatch(r"\[.*\|.*\]", text):
            return text[1:-1].split("|")[-1 if long else 0]
        text = re.sub(r"\[[^\]]*\|[^\]]*\]", "", text)
        if "|" in text and " | " not in text:
            text = text.split("|")[0]
        return re.sub(r"[ ,]\.\.\.$", "", text)

    line = line.replace(r"\{\{", "\0").replace(r"\}\}", "\1")
    return _PLACEHOLDER.sub(one, line).replace("\0", "{{").replace("\1", "}}")


def _commands(line: str) -> Iterator[list[str]]:
    """The simple commands of a line, without redirections, sudo or leading assignments."""
    bare = _REDIRECT.sub(lambda found: found[1] or "", _SUBSTITUTION.sub("X", line))
    for part in _SIMPLE_COMMAND.findall(bare):
        try:
            words = shlex.split(part)
        except ValueError:
            continue
        while words and (words[0] == "sudo" or re.match(r"\w+=", words[0])):
            words.pop(0)
        if words:
            yield words


def with_typo(args: Args) -> Args | None:
    """The call with two letters of its first long flag swapped."""
    for place, word in enumerate(args):
        if word == "--":
            break
        if re.match(r"--[a-z]{5}", word) and word[4] != word[5]:
            return (*args[:place], word[:4] + word[5] + word[4] + word[6:], *args[place + 1 :])
    return None
