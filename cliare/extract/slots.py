"""Learns a page's words for "options" and "command" in a language that we have no list for.

Käyttö: sauna [valitsimet] <komento>      the placeholders echo the headings
Komennot:                                 over the command rows
Yleiset valitsimet:                       and over the option rows
"""

from __future__ import annotations

import re

from cliare.extract.command_rows import Listed
from cliare.extract.facts import SectionKind
from cliare.extract.option_head import Head
from cliare.extract.rows import Section
from cliare.grammar.words import vocabulary, words_of

#: Singular and plural agree in at least this many letters.
_STEM = 5
_PLACEHOLDER = re.compile(r"(?<=[<\[])[^\W\d_]{2,30}|\b[^\W\d_a-z]{4,30}\b")


def slot_words(usage: list[str], sections: list[Section]) -> tuple[tuple[str, str], ...]:
    known = vocabulary("slots", "options") | vocabulary("slots", "commands")
    known |= vocabulary("slots", "operands")
    words = {word.lower() for line in usage[:5] for word in _PLACEHOLDER.findall(line)} - known
    found: dict[str, str] = {}
    for section in sections[:20] if words else ():
        head = section.rows[0].head if section.rows else None
        if section.kind != SectionKind.UNKNOWN or not isinstance(head, Head | Listed):
            continue
        stems = {word[:_STEM] for word in words_of(section.heading)[:4]}
        if len(section.heading.split()) <= 2:
            ours = "options" if isinstance(head, Head) else "command"
            found |= {word: ours for word in sorted(words) if word[:_STEM] in stems}
    for section in sections[:20]:
        # `tool [arguments] FILE` over a table of flags with the heading "Arguments".
        word = section.heading.lower()
        lists_flags = bool(section.rows) and all(isinstance(r.head, Head) for r in section.rows)
        if lists_flags and any(f"[{word}] " in line for line in usage[:5]) and word in known:
            found |= {word: "options"} if section.kind == SectionKind.ARGUMENTS else {}
    return tuple(found.items())


def translated(line: str, slots: tuple[tuple[str, str], ...]) -> str:
    ours = dict(slots)

    def swap(found: re.Match[str]) -> str:
        word = ours.get(found[0].lower(), found[0])
        return word.upper() if found[0].isupper() else word

    return _PLACEHOLDER.sub(swap, line) if slots else line
