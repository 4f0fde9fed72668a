"""Reads one help page into facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cliare.extract import notes
from cliare.extract.command_rows import NAME, Listed
from cliare.extract.facts import USAGE, CommandRow, OperandRow, OptionRow, Page, SectionKind, Source
from cliare.extract.mentions import as_family, families_in_prose, flags_named, members, words_run
from cliare.extract.messages import says
from cliare.extract.normalise import BLANK, LINE_LIMIT, Line, normalise
from cliare.extract.option_head import Head
from cliare.extract.options import option_rows
from cliare.extract.pointers import find_pointers
from cliare.extract.rows import SETTING, Operand, Row, Section, read_sections
from cliare.extract.slots import slot_words, translated
from cliare.extract.usage import find_usage, program_stem, program_words, reads_as_prose
from cliare.grammar.notation import Pattern, parse_pattern
from cliare.grammar.words import choices_in_value, mentions

DESCRIPTION_LIMIT = 600
MOST_EXAMPLES = 20
MOST_FAMILIES = 40

_MANUAL_TITLE = re.compile(r"\S+\(\d?\w*\) {2,}\S")
_LOOKS_LIKE_OPTION = re.compile(r"\[?--?[^\W_]|(?i:usage): \S")
_INLINE_ALIASES = re.compile(r"alias(?:es)?: +(.+)", re.IGNORECASE)
_WORD_LIST = re.compile(r"[\w:-]+(?:, [\w:-]+)+")
_BANNER = re.compile(r"\d+\.\d+|https?://|@\w+\.|copyright|^\W|  |^(error|warn\w*|note)\b", re.I)


def parse_page(
    text: str, names: frozenset[str] = frozenset(), slots: tuple[tuple[str, str], ...] = ()
) -> Page:
    """`names` are the stems that the program calls itself by; `slots` are from its root page."""
    lines = normalise(text)
    first = next((line.text for line in lines if line.text), "")
    is_manual = bool(_MANUAL_TITLE.match(first))
    usage, used = find_usage(lines, names)
    names |= {program_stem(pattern.split()[0]) for pattern in usage[:1] if not names}
    sections = read_sections(lines, used, names)
    whole = " ".join(line.text for line in lines)
    families = list(_families(sections, whole))
    options = (*_option_rows(sections), *(row for _, rows in families for row in rows))
    description = _description(sections, is_manual)
    operands = [row for section in sections for row in _operands(section)]
    unread = _unread(sections, lines)
    listed = {spelling for row in options for spelling in row.spellings}
    described = flags_named(row.description for row in options)
    mentioned = (*(n for n in described if n[1] == "-"), *flags_named(u.text for u in unread))
    slots = slots or slot_words(usage, sections)
    return Page(
        usage=tuple(parse_pattern(translated(line, slots)) for line in dict.fromkeys(usage)),
        slots=slots,
        options=options,
        commands=tuple(row for section in sections for row in _commands(section)),
        operands=tuple(row for row in operands if not SETTING.match(row.name)),
        settings=tuple(_settings(operands)),
        families=tuple(dict.fromkeys([*(name for name, _ in families), *families_in_prose(whole)])),
        option_patterns=tuple(p for section in sections for p in _option_patterns(section)),
        summary=notes.summary_of(description.partition("\n")[0]),
        description=" ".join(description.split())[:DESCRIPTION_LIMIT],
        aliases=tuple(dict.fromkeys(a for section in sections for a in _aliases(section))),
        examples=tuple(dict.fromkeys(_examples(sections, names)))[:MOST_EXAMPLES],
        example_notes=tuple(_example_notes(sections))[:MOST_EXAMPLES],
        fields=tuple(name for section in sections for name in _fields(section)),
        mentioned_flags=tuple(name for name in dict.fromkeys(mentioned) if name not in listed),
        stray_flags=tuple(name for name in flags_named([whole]) if name not in listed),
        topics=(*(w for section in sections for w in _topics(section)), *words_run(whole, names)),
        sources=_sources(sections, sorted(lines[n].number for n in used if lines[n].number)),
        unread=tuple(sorted({line.number for line in unread})),
        is_partial=says("partial_help", whole),
        pointers=find_pointers(lines),
        is_manual=is_manual,
    )


def _text(row: Row) -> str:
    """Join wrapped lines. A line that ends in a hyphen was broken inside a word."""
    if len(row.description) == 1:
        return " ".join(row.description[0].split())
    parts = (p if re.search(r"\w-$", p[-2:]) else p + " " for p in row.description[:200])
    return " ".join("".join(parts).split())


def _is_described(row: Row) -> bool:
    head = row.head
    return isinstance(head, Head) and (head.listed or (head.delimited and bool(row.description)))


def _option_rows(sections: list[Section]) -> Iterator[OptionRow]:
    """Beside a table of its own, a row among the examples is as likely an example."""
    tables = (s for s in sections if s.kind != SectionKind.EXAMPLES)
    has_table = any(_is_described(row) for section in tables for row in section.rows)
    for section in sections:
        rows = _options(section)
        is_example = has_table and section.kind == SectionKind.EXAMPLES
        yield from (replace(row, tabular=False) for row in rows) if is_example else rows


def _settings(operands: list[OperandRow]) -> Iterator[OperandRow]:
    for row in operands:
        if SETTING.match(row.name):
            yield replace(row, name=row.name.partition("=")[0])


def _options(section: Section) -> Iterator[OptionRow]:
    rows = [row for row in section.rows if isinstance(row.head, Head)]
    # In a table, a row with a long name may have only a single space before its description.
    is_table = section.kind == SectionKind.OPTIONS
    is_table |= sum(map(_is_described, rows)) > 0.7 * len(rows)
    is_table |= len(rows) > 4 and not any(line.text for line in section.prose)
    for row in rows:
        if isinstance(head := row.head, Head):
            under = row.parent.head if row.parent else None
            yield from option_rows(
                head,
                _text(row),
                tabular=is_table or _is_described(row),
                heading=section.heading,
                under=under.heads[0].split()[0] if isinstance(under, Listed) else None,
            )


def _commands(section: Section) -> Iterator[CommandRow]:
    for row in section.rows:
        if not isinstance(row.head, Listed):
            continue
        above = row.parent.head if row.parent else None
        announced = section.kind == SectionKind.COMMANDS or (
            isinstance(above, Operand) and not above.starred
        )
        prefix = above.heads[0].split()[0] + " " if isinstance(above, Listed) else ""
        text = _text(row)
        tagged = re.match(rf"\[({NAME}(?:\|{NAME})*)\] ", text)  # `[ls|l] List things`
        named = tuple(tagged[1].split("|")) if tagged and not notes.is_status(tagged[1]) else ()
        summary = notes.summary_of(
            _first_paragraph(row, text[tagged.end() :] if tagged and named else text)
        )
        for head in row.head.heads:
            whole = head if head.startswith((prefix, prefix.strip() + ":")) else prefix + head
            aliases = row.head.aliases + named + notes.aliases_in(text)
            yield CommandRow(parse_pattern(whole), aliases, summary, section.heading, announced)


def _first_paragraph(row: Row, text: str) -> str:
    """A description below its row may go on with a new sentence that no full stop announces."""
    lines = row.description
    if row.described_below and len(lines) > 1 and len(lines[0]) < 50 and lines[1][0].isupper():
        return lines[0]
    return text


def _operands(section: Section) -> Iterator[OperandRow]:
    for row in section.rows:
        if isinstance(row.head, Operand):
            head, text = row.head.text, _text(row)
            marked = row.head.starred or notes.says_required(text)
            yield OperandRow(
                name=head.strip("<>[]. "),
                summary=notes.summary_of(text),
                required=True if marked else False if head[0] == "[" else None,
                variadic="..." in head or "[array]" in text,
                choices=choices_in_value(head) or notes.choices_in(text),
            )


def _option_patterns(section: Section) -> Iterator[Pattern]:
    for line in section.prose:
        if shown := _option_pattern(section, line):
            yield parse_pattern(shown)


def _option_pattern(section: Section, line: Line) -> str:
    """`[-a] [-b N]` under a heading for options, or after one on the same line."""
    label, _, rest = line.text.partition(": [-")
    if rest and len(label) < 40 and mentions(label, "headings", "options"):
        return f"[-{rest}"
    return line.text if section.kind == SectionKind.OPTIONS and line.text.startswith("[-") else ""


def _paragraphs(lines: list[Line]) -> Iterator[list[str]]:
    paragraph: list[str] = []
    for line in [*lines, Line(0, "")]:
        if line.text:
            paragraph.append(line.text)
        elif paragraph:
            yield paragraph
            paragraph = []


def _description(sections: list[Section], is_manual: bool) -> str:
    """The page's opening prose, one paragraph a line, without banners."""
    described = [s for s in sections if s.kind == SectionKind.DESCRIPTION]
    untitled = [s for s in sections[:2] if (not s.heading and not s.rows) or s is sections[0]]
    found: list[str] = []
    for section in described or untitled:
        for paragraph in _paragraphs(section.prose[:60]):
            start = next((n for n, text in enumerate(paragraph) if _is_prose(text)), None)
            if start is not None:
                found.append(" ".join(paragraph[start:]))
    if found and (is_manual or re.match(r"\S+ [-–—] ", found[0])):
        found[0] = re.sub(r"^.{1,60}? [-–—] ", "", found[0])
    return "\n".join(found[:4])


def _is_prose(text: str) -> bool:
    return not _BANNER.search(text[:40]) and (" " in text or not text.isascii())


def _aliases(section: Section) -> Iterator[str]:
    for line in section.prose:
        inline = _INLINE_ALIASES.match(line.text)
        is_list = line.indent > section.indent or _WORD_LIST.fullmatch(line.text)
        if inline or (section.kind == SectionKind.ALIASES and is_list):
            for phrase in (inline[1] if inline else line.text).split(","):
                words = phrase.split()
                if 0 < len(words) < 6 and re.fullmatch(NAME, words[-1]):
                    yield " ".join(word for word in words if word != "$")


def _examples(sections: list[Section], names: frozenset[str]) -> Iterator[str]:
    for section in sections:
        under_heading = section.kind == SectionKind.EXAMPLES
        pending = ""
        for line in section.prose:
            text = re.sub(r"^(?:examples?: +)?(?:[$%>] +)?", "", line.text, flags=re.IGNORECASE)
            marked = under_heading or text != line.text
            if pending or (marked and text and program_words(text, names)):
                pending += text.removesuffix("\\")
                if not text.endswith("\\") or len(pending) > LINE_LIMIT:
                    call = " ".join(re.split(r"(?<! )(?: +# | {2,}(?=[A-Z]))", pending)[0].split())
                    if not reads_as_prose(call):
                        yield call
                    pending = ""


def _example_notes(sections: list[Section]) -> Iterator[str]:
    for section in (section for section in sections if section.kind == SectionKind.EXAMPLES):
        for line in section.prose:
            if note := f" {line.text}".partition(" # ")[2].strip():
                yield note[: notes.SUMMARY_LIMIT]


def _topics(section: Section) -> Iterator[str]:
    """The words of a table of topics, and those that open a row that nothing took."""
    lists = section.kind == SectionKind.COMMANDS or mentions(section.heading, "headings", "topics")
    for line in (line for line in section.prose if line.indent > max(section.indent, 0)):
        cell = re.split(r" {2,}|: ", line.text[:200])[0]
        if cell.count(" ") < (6 if lists else 3):
            yield from re.findall(r"[a-z][\w-]+", cell)


def _fields(section: Section) -> Iterator[str]:
    if section.kind == SectionKind.FIELDS:
        for line in section.prose:
            names = line.text.rstrip(",").split(", ")
            if all(re.fullmatch(r"\w+", name) for name in names):
                yield from names


def _families(sections: list[Section], text: str) -> Iterator[tuple[str, list[OptionRow]]]:
    """Each pattern that a row gives, with the flags that the page says it stands for."""
    rows = (row for section in sections for row in section.rows)
    heads = [(row.head, row) for row in rows if isinstance(row.head, Head) and row.head.patterns]
    for head, row in heads[:MOST_FAMILIES]:
        plain = replace(head, spellings=["-x"], apart=True)
        like = option_rows(plain, _text(row), tabular=True, heading="", under=None)[0]
        for pattern in (pattern for pattern in head.patterns if pattern[0] == "-"):
            yield as_family(pattern), list(members(pattern, like, text))


def _unread(sections: list[Section], lines: list[Line]) -> list[Line]:
    """Lines that were cut, and lines that start like an option or usage and are in no row."""
    found = [line for line in lines if line.cut]
    for section in (section for section in sections if section.kind != SectionKind.EXAMPLES):
        for before, line in pairwise([BLANK, *section.prose]):
            runs_on = before.number == line.number - 1 and before.text[:1].isalpha()
            if _LOOKS_LIKE_OPTION.match(line.text) and not (
                runs_on or _option_pattern(section, line)
            ):
                found.append(line)
    return found


def _sources(sections: list[Section], usage: list[int]) -> dict[str, Source]:
    found = {USAGE: Source("usage_block", usage[0], usage[-1])} if usage else {}
    for row in (row for section in sections for row in section.rows):
        head = row.head
        if isinstance(head, Head):
            names = [*head.spellings, *head.negatable.values()]
        elif isinstance(head, Listed):
            names = [
                word for words in head.heads for word in words.split()[:4] if word[0].isalnum()
            ]
        else:
            continue
        for name in names:
            found.setdefault(name, Source(head.rule, row.first, row.last))
    return found
