"""The notation of usage lines: words, brackets, alternatives and repetition.

add [-f | --force] [--depth=<n>] (start|stop) <bed>...
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

_CLOSER = {"[": "]", "(": ")", "{": "}", "<": ">"}
_DEEPEST = 12
_ELLIPSIS = re.compile(r"\.{2,}")
#: `(-o|--output=)json` is one flag with its value.
_TWO_SPELLINGS = re.compile(r"\(-\w ?\|(--[\w-]{1,60}=)\)")
#: In `[-o, --output FILE]` the comma is a bar.
_LETTER_AND_WORD = re.compile(r"(\[ ?-\w), (?=--\w)")
_FLAG = re.compile(r"--?[^\W_]|--?\[\w|-[?#@]")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    repeated: bool = False

    @property
    def is_flag(self) -> bool:
        return bool(_FLAG.match(self.text))


@dataclass(frozen=True, slots=True)
class Group:
    alternatives: tuple[tuple[Node, ...], ...]
    #: The opening bracket, or "" for `a|b` without one.
    bracket: str
    repeated: bool = False

    @property
    def optional(self) -> bool:
        return self.bracket == "["


Node = Word | Group


@dataclass(frozen=True, slots=True)
class Pattern:
    text: str
    nodes: tuple[Node, ...]


def parse_pattern(text: str) -> Pattern:
    plain = _LETTER_AND_WORD.sub(r"\1|", _TWO_SPELLINGS.sub(r"\1", text))
    alternatives = _Parser(plain).alternatives(0, len(plain), "", 0)
    if len(alternatives) > 1 and alternatives[1] and alternatives[0]:
        # A spaced bar outside any bracket is a shell pipe or a whole further pattern.
        nodes: tuple[Node, ...] = _top_level_choice(alternatives)
    else:
        nodes = alternatives[0]
    return Pattern(" ".join(text.split()), nodes)


def _top_level_choice(alternatives: tuple[tuple[Node, ...], ...]) -> tuple[Node, ...]:
    """`run a | b c` chooses between its neighbours: `run (a|b) c`."""
    nodes = list(alternatives[0])
    for alternative in filter(None, alternatives[1:]):
        last = nodes.pop()
        earlier = last.alternatives if isinstance(last, Group) and not last.bracket else ((last,),)
        nodes += [Group((*earlier, alternative[:1]), ""), *alternative[1:]]
    return tuple(nodes)


def walk(nodes: tuple[Node, ...]) -> Iterator[Word]:
    for node in nodes:
        if isinstance(node, Word):
            yield node
        else:
            for alternative in node.alternatives:
                yield from walk(alternative)


def render(nodes: tuple[Node, ...]) -> str:
    parts = []
    for node in nodes:
        if isinstance(node, Word):
            text = node.text
        else:
            bar = {"{": ",", "": "|"}.get(node.bracket, " | ")
            inner = bar.join(render(alternative) for alternative in node.alternatives)
            text = node.bracket + inner + _CLOSER.get(node.bracket, "")
        parts.append(text + "..." * node.repeated)
    return " ".join(parts)


def match_brackets(text: str) -> dict[int, int]:
    """Where each bracket closes. One that never does is an ordinary character."""
    closes: dict[int, int] = {}
    open_at: list[int] = []
    for at, character in enumerate(text):
        if character in _CLOSER:
            open_at.append(at)
        elif character in "])}>":
            for depth in range(1, min(len(open_at), 3) + 1):
                if _CLOSER[text[open_at[-depth]]] == character:
                    closes[open_at[-depth]] = at
                    del open_at[-depth:]
                    break
    return closes


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.closes = match_brackets(text)

    def alternatives(
        self, at: int, end: int, bracket: str, depth: int
    ) -> tuple[tuple[Node, ...], ...]:
        text = self.text
        bars = "|," if bracket == "{" else "|"
        found: list[list[Node]] = [[]]
        while at < end:
            current = found[-1]
            if text[at] in bars:
                found.append([])
                at += 1
            elif text[at] in " ,":
                at += 1
            elif dots := _ELLIPSIS.match(text, at, end):
                if current:
                    current[-1] = replace(current[-1], repeated=True)
                at = dots.end()
            elif self._opens_group(at, end) and depth < _DEEPEST:
                close = self.closes[at]
                inner = self.alternatives(at + 1, close, text[at], depth + 1)
                if any(inner):
                    current.append(Group(tuple(filter(None, inner)), text[at]))
                elif current and "." in text[at:close]:  # `name [...]`
                    current[-1] = replace(current[-1], repeated=True)
                at = close + 1
            else:
                is_value = bool(current) and isinstance(current[-1], Word) and current[-1].is_flag
                stop = self._word_end(at, end, bars, is_value and text[at] != "-")
                current.append(Word(text[at:stop]))
                at = stop
        return tuple(map(tuple, found))

    def _opens_group(self, at: int, end: int) -> bool:
        """`[user@]host` is one word, not a group and a word."""
        close = self.closes.get(at)
        if close is None or self.text[at] == "<":
            return False
        after = self.text[close + 1 : min(close + 3, end)]
        return not after or after[0] in " |,[(" or after == ".." or after in (".", "+", "*")

    def _word_end(self, at: int, end: int, bars: str, is_value: bool) -> int:
        text, start = self.text, at
        while at < end and text[at] != " ":
            # In `--when=now|later` and `--when now|later` the bar belongs to the value.
            is_value = is_value or text[at] == "="
            in_value = is_value and text[at + 1 : at + 2] not in "- "
            if text[at] in bars and not in_value and at > start:
                break
            if at > start and text.startswith("..", at):
                rest = text[at : at + 5].lstrip(".")
                if not rest or at + 3 >= end or rest[0] in " |])}":
                    break
            at = self.closes.get(at, at) + 1
        return min(at, end)
