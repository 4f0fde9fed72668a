"""The layouts in which pages list options. Each recogniser reads one line or declines it.

No two of a table accept the same line. A line that none accepts is tried as a `spelled_row`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from cliare.extract.option_head import Head, spelled_row
from cliare.grammar.words import is_placeholder, words_of

Cells = list[tuple[int, Head]]

_LONG = r"(?P<long>--\w[\w-]*(?:=<[^>]{1,40}>|\[=[^\]]{1,40}\]|=\S+)?)"
_LONG_THEN_SHORT = re.compile(_LONG + r" {2,}(?P<short>-\w(?: \S+|\[\S+\])?)(?= {2,}\S)")
_SHORT_THEN_LONG = re.compile(
    r"(?P<short>-\w(?: {1,2}<[^>]{1,40}>|\[[^\]]{1,40}\])) {2,}" + _LONG + r"(?= |$)"
)


def letter_range(text: str) -> Head | None:
    """-0 ... -9    how hard to try"""
    found = re.match(r"-(\d) ?(?:\.{2,3}|to|-) ?-(\d)(?![\w-])|-\[(\d)-(\d)\](?= )", text)
    if not found:
        return None
    first, last = (int(digit) for digit in found.groups() if digit)
    return _apart([f"-{digit}" for digit in range(first, last + 1)], text, found.end())


def letter_set(text: str) -> Head | None:
    """-[uU]tool    pick up or put down"""
    found = re.match(r"-\[([A-Za-z]{2,12})\](\w*)(?= {2,}\S)", text)
    if not found or found[1] == "no":
        return None
    head = _apart([f"-{letter}" for letter in found[1]], text, found.end())
    return head and (replace(head, value=found[2], value_kind="required") if found[2] else head)


def glued_value(text: str) -> Head | None:
    """-Bdepth    bite to this depth"""
    found = re.match(r"(-[A-Za-z])(/\w+/|[a-z]{3,}|[A-Z]{3,})(\[?=\w+\]?)?(?: {2,}|$)", text)
    if not found or (found[3] and not found[1][1].isupper()):
        return None
    name = found[2].strip("/").lower()
    if not (is_placeholder(name) or name in words_of(text[found.end() :]) or "/" in found[2]):
        return None
    end = found.end(3) if found[3] else found.end(2)
    head = _apart([found[1]], text, end)
    return head and replace(head, value=text[2:end], value_kind="required")


def plus_flag(text: str) -> Head | None:
    """+brief    print less"""
    found = re.match(r"\+(\[no\])?([a-z][\w-]*)(?:=(\S+))? {2,}(?=\S)", text)
    if not found:
        return None
    names = [f"+{found[2]}", f"+no{found[2]}"] if found[1] else [f"+{found[2]}"]
    head = _apart(names, text, len(found[0].rstrip()))
    return head and (replace(head, value=found[3], value_kind="required") if found[3] else head)


def spelling_columns(text: str) -> Head | None:
    """--depth=N     -d N     bite this deep"""
    found = _LONG_THEN_SHORT.match(text) or _SHORT_THEN_LONG.match(text)
    if not found:
        return None
    short = " ".join(found["short"].split())
    head = _alone(f"{short}, {found['long']}".ljust(found.end()) + text[found.end() :])
    return head and replace(head, long_at=found.start("long") or None)


def word_grid(text: str) -> Cells:
    """-depth -maxdepth LEVELS -mount -exec COMMAND {} + -xdev"""
    value = r"[A-Z\[;{+]\S*|[a-z]{3,}(?=$| -)"
    if not re.fullmatch(rf"-[a-z][\w-]{{2,}}(?: (?:--?[a-z][\w-]+|{value}))+", text):
        return []
    starts = [found.start() for found in re.finditer(r"(?<!\S)--?[a-z]", text)]
    cells = []
    for at, cell in _cut(text, starts):
        name, _, shown = cell.partition(" ")
        cells.append((at, Head([name], value=shown, value_kind="required" if shown else "boolean")))
    return cells


def letter_columns(text: str) -> Cells:
    """-f   freshen old files     -u   update them"""
    if not re.match(r"-[\w@$]{1,2} {2,}[^\s-]", text):
        return []
    further = re.finditer(r"\S(?: {2,}(?=-[\w@$]{1,2} +[^\s-])| (?=-[\w@$]{1,2} {2,}\S))", text)
    return _rows_at(text, [0, *(found.end() for found in further)])


def equated_letters(text: str) -> Cells:
    """-f = freshen old files  -u = update them"""
    starts = [found.start() for found in re.finditer(r"(?<!\S)-\w = ", text)]
    return _rows_at(text, starts) if starts[:1] == [0] else []


#: Layouts of one row a line, and of several.
LAYOUTS: tuple[Callable[[str], Head | None], ...] = (
    letter_range,
    letter_set,
    glued_value,
    plus_flag,
    spelling_columns,
)
GRIDS: tuple[Callable[[str], Cells], ...] = (word_grid, letter_columns, equated_letters)


def read_option_row(text: str, boxed: bool, aligned: Callable[[int], bool]) -> Head | None:
    """`aligned` says whether neighbouring rows start their description at an offset."""
    return _special(text) or spelled_row(text, boxed, aligned)


@lru_cache(maxsize=8192)
def read_option_grid(text: str) -> Cells:
    """The rows of a line that holds several, each with its offset."""
    for layout in GRIDS:
        if len(cells := layout(text)) > 1:
            return [(at, replace(head, rule=layout.__name__, listed=True)) for at, head in cells]
    return []


@lru_cache(maxsize=8192)
def _special(text: str) -> Head | None:
    found = ((layout, layout(text)) for layout in LAYOUTS)
    return next((replace(head, rule=layout.__name__) for layout, head in found if head), None)


def _alone(text: str) -> Head | None:
    return spelled_row(text, False, lambda _: False)


def _apart(spellings: list[str], text: str, end: int) -> Head | None:
    """Flags of their own that share the description after `end`."""
    head = _alone("-x".ljust(end) + text[end:]) if spellings else None
    return head and replace(head, spellings=spellings, apart=True)


def _rows_at(text: str, starts: list[int]) -> Cells:
    return [(at, head) for at, cell in _cut(text, starts) if (head := _alone(cell))]


def _cut(text: str, starts: list[int]) -> list[tuple[int, str]]:
    ends = [*starts[1:], len(text)]
    return [(at, text[at:end].rstrip()) for at, end in zip(starts, ends, strict=True)]
