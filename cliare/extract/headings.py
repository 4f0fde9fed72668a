"""Tells a heading from the lines under it, and what kind of section it opens."""

from __future__ import annotations

import re
from functools import lru_cache

from cliare.extract.facts import SectionKind
from cliare.extract.normalise import Line
from cliare.grammar.words import mentions, vocabulary, words_of

_KINDS = (
    ("examples", SectionKind.EXAMPLES),
    ("options", SectionKind.OPTIONS),
    ("commands", SectionKind.COMMANDS),
    ("aliases", SectionKind.ALIASES),
    ("arguments", SectionKind.ARGUMENTS),
    ("fields", SectionKind.FIELDS),
    ("other", SectionKind.OTHER),
)


def is_heading(line: Line, following: Line | None) -> bool:
    """`Options:`, `OPTIONS`, or a short line that the next one is indented under."""
    text = line.text
    if line.boxed or text[0] in "-[$" or "  " in text or len(text) > 120 or line.indent > 8:
        return False
    if text.endswith(":"):
        return True
    if text.isupper() and re.fullmatch(r"[^\W\d_][\w /&'()-]{2,}", text) and line.indent < 4:
        return True
    if following is None or line.indent > 3 or text[-1] in ".,;":
        return False
    if following.indent > line.indent:
        return len(text) <= 80
    return len(text.split()) <= 3 and text[0].isupper() and kind_of(text) != SectionKind.UNKNOWN


@lru_cache(maxsize=4096)
def kind_of(heading: str) -> SectionKind:
    text = re.sub(r"\([^()]*\)", "", heading) if heading[0] != "(" else heading
    words = words_of(text)
    if len(words) == 1 and words[0] in vocabulary("headings", "description"):
        return SectionKind.DESCRIPTION
    if mentions(text, "headings", "topics"):
        return SectionKind.COMMANDS if len(words) == 1 else SectionKind.OTHER
    if words[-2:] == ["optional", "arguments"]:
        return SectionKind.OPTIONS
    if words and words[-1] in vocabulary("headings", "commands") and len(words) < 5:
        return (
            SectionKind.EXAMPLES if mentions(text, "headings", "examples") else SectionKind.COMMANDS
        )
    for key, kind in _KINDS:
        # In a sentence, only the words for commands and options still say what follows.
        in_sentence = len(words) > 4 and kind not in (SectionKind.COMMANDS, SectionKind.OPTIONS)
        if kind == SectionKind.COMMANDS and len(words) > 4:
            in_sentence = not re.search(
                "command|[^\x00-\x7f]|^(?!.*\\b(the|of|to)\\b)", text.lower()
            )
        if mentions(text, "headings", key) and not in_sentence:
            return kind
    if mentions(text, "headings", "command") and (
        len(words) <= 2 or re.search(r"\b(one|any) of\b|\b(is|are|be):?$", text)
    ):
        return SectionKind.COMMANDS
    return SectionKind.UNKNOWN
