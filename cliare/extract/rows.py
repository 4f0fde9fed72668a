"""Walks a page and sorts its lines into sections, rows and prose."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from cliare.extract.command_rows import Listed, RowContext, opens_command_grid, read_command_row
from cliare.extract.facts import SectionKind
from cliare.extract.headings import is_heading, kind_of
from cliare.extract.normalise import Line
from cliare.extract.option_head import Head
from cliare.extract.option_layouts import read_option_grid, read_option_row
from cliare.extract.usage import program_words

_OPERAND = re.compile(r"(\* +)?([<\[{]?[^\s:]*[^\s:.](?: [^\s]*[>\]])?(?: ?\.\.\.)?)(?: {2,}|$)")
SETTING = re.compile(r"[a-z][\w-]*=[^\s:=]+(?: {2,}\S|$)")
_SHORT_ALIAS = re.compile(r"\w{1,3}, ")
_HOLDS_COMMANDS = (SectionKind.UNKNOWN, SectionKind.COMMANDS)
_MAY_HIDE_COMMANDS = (SectionKind.UNKNOWN, SectionKind.OTHER)


@dataclass(frozen=True, slots=True)
class Operand:
    text: str
    starred: bool


@dataclass
class Section:
    heading: str
    kind: SectionKind
    indent: int
    #: Lines that are in no row. A blank one ends a paragraph.
    prose: list[Line] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)


@dataclass
class Row:
    head: Head | Listed | Operand
    indent: int
    #: The column at which the description starts, once known.
    column: int | None
    description: list[str]
    #: The row that this one is indented under.
    parent: Row | None = None
    described_below: bool = False
    #: The column of the name that follows a short alias, as in `ls, list`.
    name_at: int = 0
    #: The numbers of its first and last lines.
    first: int = 0
    last: int = 0


def read_sections(lines: list[Line], skip: set[int], names: frozenset[str]) -> list[Section]:
    walker = _Walker(lines, names)
    for number, line in enumerate(lines):
        if number in skip:
            walker.leave_section()
        elif line.text:
            walker.read(number, line)
        elif walker.section.prose and walker.section.prose[-1].text:
            walker.section.prose.append(line)
    return walker.sections


def _name_at(line: Line) -> int:
    alias = _SHORT_ALIAS.match(line.text)
    return line.indent + (alias.end() if alias else 0)


class _Walker:
    def __init__(self, lines: list[Line], names: frozenset[str]) -> None:
        self.lines, self.names = lines, names
        self.section = Section("", SectionKind.UNKNOWN, -1)
        self.sections = [self.section]
        self.row: Row | None = None
        #: A heading that announces commands and is followed by further headings, not by rows.
        self.umbrella: Section | None = None

    def leave_section(self) -> None:
        if self.section.heading or self.section.rows:
            self.section = Section("", SectionKind.UNKNOWN, -1)
            self.sections.append(self.section)
        self.row = None

    def read(self, number: int, line: Line) -> None:
        self._place(number, line)
        if self.row:
            self.row.first, self.row.last = self.row.first or line.number, line.number

    def _place(self, number: int, line: Line) -> None:
        row = self.row
        if row and line.indent > row.indent and self._belongs_to(row, number, line):
            return
        if row and self._describes_flush(row, number, line):
            row.description.append(line.text)
            return
        if self.section.kind in _MAY_HIDE_COMMANDS and opens_command_grid(self.lines, number):
            self.section, self.row = Section("", SectionKind.COMMANDS, -1), None
            self.sections.append(self.section)
        if (
            self._several_options(line)
            or self._option(number, line, None)
            or self._table_row(number, line)
        ):
            return
        self.row = None
        if is_heading(line, self._next(number)):
            self._open_section(line)
        else:
            self.section.prose.append(line)

    def _describes_flush(self, row: Row, number: int, line: Line) -> bool:
        """Some pages indent nothing: a flag, then its description, then a blank line."""
        is_flush = line.indent == row.indent == 0 and isinstance(row.head, Head)
        follows = is_flush and row.column is None and bool(self.lines[number - 1].text)
        return follows and line.text[0] != "-" and not line.text.endswith(":")

    def _next(self, number: int) -> Line | None:
        return next((line for line in self.lines[number + 1 : number + 3] if line.text), None)

    def _open_section(self, line: Line) -> None:
        kind, before = kind_of(line.text), self.section
        if before.kind == SectionKind.COMMANDS and not before.rows and not self.umbrella:
            self.umbrella = before
        if kind == SectionKind.UNKNOWN:
            nested = line.indent - 1 > before.indent >= 0 and before.kind != SectionKind.DESCRIPTION
            if re.fullmatch(r"[a-z_]+:", line.text) and nested:  # a key in a sample
                kind = SectionKind.OTHER
            elif self.umbrella and line.indent >= self.umbrella.indent:
                kind = SectionKind.COMMANDS
            elif nested:
                kind = before.kind
        elif kind != SectionKind.COMMANDS:
            self.umbrella = None
        indent = before.indent if kind == before.kind and line.indent > before.indent >= 0 else None
        self.section = Section(
            line.text.rstrip(": "), kind, line.indent if indent is None else indent
        )
        self.sections.append(self.section)

    def _aligned(self, number: int, offset: int) -> bool:
        column = self.lines[number].indent + offset
        for near in range(max(0, number - 4), min(len(self.lines), number + 5)):
            other = self.lines[near]
            at = column - other.indent
            if near != number and 2 < at < len(other.text):
                cell = other.text[at - 2 : at + 1]
                if cell[:2] == "  " and cell[2] != " " and "  " not in other.text[:at].rstrip():
                    return True
        return False

    def _head(self, number: int, line: Line) -> Head | None:
        if line.text[0] not in "-[*+" or (line.text[0] == "[" and "  " not in line.text):
            return None
        return read_option_row(line.text, line.boxed, lambda at: self._aligned(number, at))

    def _belongs_to(self, row: Row, number: int, line: Line) -> bool:
        """Take an indented line as more of the open row, or as a row nested in it."""
        in_description = row.column is not None and line.indent >= row.column - (
            3 if line.text[0] == "#" else 1
        )
        if isinstance(row.head, Head):
            in_long_column = row.head.long_at == line.indent - row.indent
            if in_long_column and line.text.startswith("--"):
                return False
            if not in_description and self._starts_next_option(row, number, line):
                return False
            if self._finish_value(row, row.head, line):
                return True
        else:
            head = self._head(number, line)
            has_gap = head and head.description and head.delimited
            if head and (has_gap or not (in_description or head.description)):
                return self._option(number, line, row)
            if not in_description and self._nested_command(row, number, line):
                return True
        if row.column is None:
            row.column, row.described_below = line.indent, True
        row.description.append(line.text.removeprefix("# "))
        return True

    def _starts_next_option(self, row: Row, number: int, line: Line) -> bool:
        head = self._head(number, line)
        if head is None:
            return row.column is not None and line.indent < 4 and line.text.endswith(":")
        if row.column is not None:
            return head.delimited or line.indent - row.indent <= 4
        # With nothing described yet, only a long flag lined up after `-x, ` is a new row.
        return line.indent - row.indent <= 5 and head.delimited

    def _finish_value(self, row: Row, head: Head, line: Line) -> bool:
        """A table wraps a long value within its own column."""
        at = head.value_at
        if not line.boxed or at is None or line.indent != row.indent + at:
            return False
        value, _, rest = line.text.partition("  ")
        row.head = replace(head, value=head.value + value)
        row.description.append(rest.strip())
        return True

    def _nested_command(self, row: Row, number: int, line: Line) -> bool:
        far = line.indent - row.indent > 4 and row.name_at != line.indent
        if far or self.section.kind == SectionKind.OPTIONS:
            return False
        holder = isinstance(row.head, Operand)
        listed = self._listed(number, line, holder or self.section.kind == SectionKind.COMMANDS)
        if listed is None or listed.heads[0][0].isupper():
            return False
        if (
            row.name_at == line.indent and listed.description and not holder
        ):  # lined up after an alias
            self._add(listed, line, row.parent)
            return True
        prefixed = isinstance(row.head, Listed) and line.text.startswith(f"{row.head.heads[0]}:")
        tabular = listed.description and "  " in line.text
        if not (tabular or prefixed or (holder and " " not in line.text)):
            return False
        if isinstance(row.head, Listed) and not row.description and self.section.rows[-1] is row:
            self.section.rows.pop()  # a bare word over deeper rows is their title
            self._add(listed, line, None)
        else:
            self._add(listed, line, row)
        return True

    def _several_options(self, line: Line) -> bool:
        cells = read_option_grid(line.text) if line.text[0] == "-" and not line.boxed else []
        if not cells or self.section.kind == SectionKind.EXAMPLES:
            return False
        for at, head in cells:
            self._add(head, replace(line, indent=line.indent + at), None)
        return True

    def _option(self, number: int, line: Line, parent: Row | None) -> bool:
        head = self._head(number, line)
        if head is None:
            return False
        before = self.lines[number - 1] if number else None
        prose = self.section.prose
        in_paragraph = bool(prose) and prose[-1] is before and before.indent >= line.indent
        has_gap = bool(head.description) and head.delimited
        below = None if head.description else self._next(number)
        described = below is not None and below.indent > line.indent
        if line.text.endswith(" \\") or (in_paragraph and not (has_gap or described)):
            return False
        if self.section.kind == SectionKind.EXAMPLES and not has_gap:
            return False
        if in_paragraph and has_gap and self._among_other_rows(number):
            head = replace(head, delimited=False)
        if parent is None and self.row and self.row.parent and self.row.indent == line.indent:
            parent = self.row.parent
        if not self._stacks(head, line, before):
            self._add(head, line, parent)
        return True

    def _stacks(self, head: Head, line: Line, before: Line | None) -> bool:
        """Joins terms that stand over one definition, as `-g NAME:` and then `--glaze=NAME:` do."""
        row = self.row
        if not (row and isinstance(row.head, Head) and before and row.last == before.number):
            return False
        are_terms = before.text.endswith(":") and line.text.endswith(":")
        if not are_terms or row.description or head.description or row.indent != line.indent:
            return False
        spellings = [*row.head.spellings, *head.spellings]
        are_several = sum(len(spelling) > 2 for spelling in spellings) > 1
        row.head = replace(head if head.value else row.head, spellings=spellings, apart=are_several)
        return True

    def _among_other_rows(self, number: int) -> bool:
        """Whether it ends a table of things that are no flags, such as `N-M` and `-M`."""
        before, after = self.lines[number - 1], self.lines[number + 1 : number + 2]
        is_last = not (after and after[0].text)
        return is_last and before.indent == self.lines[number].indent and "  " in before.text

    def _table_row(self, number: int, line: Line) -> bool:
        kind, text = self.section.kind, line.text
        if line.indent and kind != SectionKind.EXAMPLES and SETTING.match(text):
            return self._operand(line)
        titled = text.endswith(":") and " " in text and not program_words(text, self.names)
        if line.indent < self.section.indent or titled:
            return False
        before = self.row
        while before and before.indent > line.indent:
            before = before.parent
        parent = before.parent if before and before.indent == line.indent else None
        indented = line.indent > max(self.section.indent, 0)
        if parent is None and indented and (kind == SectionKind.ARGUMENTS or text[0] in "{<"):
            return self._operand(line)
        if kind not in _HOLDS_COMMANDS and parent is None:
            return False
        announced = kind == SectionKind.COMMANDS or parent is not None
        below = self.lines[number + 1 : number + 2]
        if below and text.endswith(":") and re.match(r"- |\S+:( |$)", below[0].text):  # YAML
            return False
        described = text[0].islower() and bool(below) and below[0].indent > line.indent
        ends_grid = self._in_list() and bool(self.lines[number - 1].text) and " " not in text
        laid_out = described or ends_grid or re.search(r"  |, | - ", text)
        if not indented and not (announced and laid_out):
            return False
        prose = self.section.prose
        follows_prose = bool(prose) and prose[-1] is self.lines[number - 1]
        if follows_prose and prose[-1].indent >= line.indent and "  " not in text:
            return False
        listed = self._listed(number, line, announced)
        if listed is None or (text.endswith(":") and text[0].isupper()):
            return announced and text.isupper() and self._operand(line)
        self._add(listed, line, parent)
        return True

    def _operand(self, line: Line) -> bool:
        found = _OPERAND.match(line.text)
        if not found:
            return False
        description = line.text[found.end() :]
        cell = re.match(r"(<\S+>|\[\S+\]\S*|[A-Z][A-Z_.]*)( {2,}|$)", description)
        if cell and line.boxed:
            description = description[cell.end() :]
        column = line.indent + len(line.text) - len(description) if description else None
        operand = Operand(found[2], bool(found[1]))
        self.row = Row(operand, line.indent + found.start(2), column, [description])
        self.section.rows.append(self.row)
        return True

    def _listed(self, number: int, line: Line, announced: bool) -> Listed | None:
        below = self.lines[number + 1] if number + 1 < len(self.lines) else None
        context = RowContext(
            announced=announced,
            names=self.names,
            aligned=lambda at: self._aligned(number, at),
            described_below=below is not None and below.indent > line.indent,
            in_list=self._in_list(),
        )
        return read_command_row(line.text, context)

    def _in_list(self) -> bool:
        head = self.row.head if self.row else None
        return isinstance(head, Listed) and len(head.heads) > 1

    def _add(self, head: Head | Listed, line: Line, parent: Row | None) -> None:
        at = head.description_at
        column = None if at is None else line.indent + at
        description = [head.description] if head.description else []
        self.row = Row(head, line.indent, column, description, parent, name_at=_name_at(line))
        self.row.first = self.row.last = line.number
        self.section.rows.append(self.row)
