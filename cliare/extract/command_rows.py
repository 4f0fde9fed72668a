"""The layouts in which pages list commands. Each recogniser reads one line or declines it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import takewhile

from cliare.extract.normalise import Line
from cliare.extract.usage import program_stem, program_words
from cliare.grammar.words import vocabulary

NAME = r"[^\W_][\w:.+@-]{0,63}"

_GAP = re.compile(r"(?<=\S)(?::? {2,}(?:[#:–—-]{1,2} +)?| [#:–—-]{1,2} +| ?\.{3,} (?=[A-Z][a-z]))")
_NAMES = re.compile(rf"({NAME})\*?((?:(?:, ?| ?[|/] ?){NAME})*)(?: \(({NAME}(?:, ?{NAME})*)\))?")
_FILE = re.compile(r".+\.(?:[cjt]sx?|py|rb|go|rs|txt|json|ya?ml|toml|md|html)")
_GRID_ROW = re.compile(rf"{NAME}(?: {{2,}}{NAME}){{3,}}")
_ARGUMENT = re.compile(r"[<\[({-]|[^a-z]+$|\.\.\.")


@dataclass(frozen=True, slots=True)
class RowContext:
    #: The heading says that these are commands.
    announced: bool
    names: frozenset[str]
    #: Whether neighbouring rows start their description at an offset of this line.
    aligned: Callable[[int], bool]
    #: The next line is indented further.
    described_below: bool
    #: The line before was a list of names.
    in_list: bool


@dataclass(frozen=True, slots=True)
class Listed:
    """Either one command with its arguments and aliases, or a list of bare names."""

    heads: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    description: str = ""
    description_at: int | None = None
    #: The recogniser that read it.
    rule: str = ""


def name_list(text: str, context: RowContext) -> Listed | None:
    """bundle, customs-form, hold, label,"""
    names = re.split(r" ?[,|] *", text.strip("{}").rstrip(",.|"))
    listed = len(names) > 2 or text.endswith(",") or (context.in_list and len(names) > 1)
    if not listed or context.described_below or not all(map(_is_name, names)):
        return None
    return Listed(tuple(names))


def name_columns(text: str, context: RowContext) -> Listed | None:
    """asn1parse     ca     ciphers     cmp"""
    names = re.split(r" {2,}", text)
    if context.announced and len(names) > 2 - context.in_list and all(map(_is_name, names)):
        return Listed(tuple(names))
    return None


def described_row(text: str, context: RowContext) -> Listed | None:
    """remove, rm <title>...   Strike a book out"""
    for gap in _GAP.finditer(text[:300]):
        rest = text[gap.end() :]
        if not re.match(r"[<\[]\S*[>\]](\.\.\.)?( [<\[]|  )", rest):  # arguments in a column
            return _row(text[: gap.start()], context, rest, gap.end())
    return None


def colon_row(text: str, context: RowContext) -> Listed | None:
    """update-branch: Update a pull request branch"""
    found = re.match(rf"({NAME}): (?=\S)", text)
    if found and (context.announced or context.aligned(found.end())):
        return _row(found[1], context, text[found.end() :], found.end())
    return None


def tight_row(text: str, context: RowContext) -> Listed | None:
    """completion Generate a script   (the longest name of a table leaves no gap)"""
    for space in list(re.finditer(r" (?=\S)", text[:120]))[:6]:
        rest = text[space.end() :]
        capital = context.announced and re.match(r"[A-Z][a-z]+ \S", rest)
        if text[0].islower() and (context.aligned(space.end()) or capital):
            return _row(text[: space.start()], context, rest, space.end())
    return None


def bare_row(text: str, context: RowContext) -> Listed | None:
    """turn [OPTION]... DAYS   (alone, or with its description on the lines below)"""
    if (context.announced or context.described_below) and program_stem(text) not in context.names:
        return _row(text.removesuffix(":"), context, "", None)
    return None


LAYOUTS = (name_list, name_columns, described_row, colon_row, tight_row, bare_row)


def read_command_row(text: str, context: RowContext) -> Listed | None:
    lead = re.match(r"[-*•$>] +", text)
    if lead and (context.announced or text[0] == "$"):
        text = text[lead.end() :]
    elif lead:
        return None
    found = ((layout, layout(text, context)) for layout in LAYOUTS)
    return next((replace(row, rule=layout.__name__) for layout, row in found if row), None)


def opens_command_grid(lines: list[Line], start: int) -> bool:
    """Whether columns of names start here, with `help` among them. They need no heading."""
    if not _GRID_ROW.fullmatch(lines[start].text) or (
        start and _GRID_ROW.fullmatch(lines[start - 1].text)
    ):
        return False
    texts = (lines[number].text for number in range(start, len(lines)))
    rows = list(takewhile(_GRID_ROW.fullmatch, texts))
    return len(rows) > 1 and not vocabulary("help_commands").isdisjoint(" ".join(rows).split())


def _is_name(word: str) -> bool:
    return bool(re.fullmatch(NAME, word)) and not word.isupper() and word[-1] not in ".:"


def _row(head: str, context: RowContext, description: str, at: int | None) -> Listed | None:
    head = re.sub(r"(?<=\w)\(\d\w{0,3}\).*", "", head)  # `install(1)` in a manual
    *named, head = head.split(" ", program_words(head, context.names))
    program = "".join(f"{word} " for word in named)
    found = _NAMES.match(head)
    if not found:
        return None
    name, rest = found[1].removesuffix(":"), head[found.end() :]
    if not _is_name(name) or name.isdigit() or rest[:1] not in ("", " ", "["):
        return None
    if name[0].isupper() and not (context.announced and description and not rest):
        return None
    words = rest.split()
    literals = next((n for n, word in enumerate(words) if _ARGUMENT.match(word)), len(words))
    if literals > 3 or not all(_is_name(word) and word.islower() for word in words[:literals]):
        return None
    if not vocabulary("prose").isdisjoint(words[:literals]) or _FILE.fullmatch(name):
        return None
    if head.endswith(".") and not head.endswith(".."):
        return None
    names = [name, *re.findall(NAME, found[2] + " " + (found[3] or ""))]
    if len(name) <= 2:  # `i, install`
        names.sort(key=len, reverse=True)
    return Listed((program + names[0] + rest,), tuple(names[1:]), description, at)
