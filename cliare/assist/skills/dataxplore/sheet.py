"""Finds the table in a CSV file as people and spreadsheets save it. Every cell is still text."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, islice, pairwise
from pathlib import Path

import polars as pl

from cliare.model.decode import encoding_in
from cliare.model.errors import InputError
from cliare.model.files import reading
from cliare.model.wording import counted

MOST_LINES, MOST_COLUMNS = 500_000, 200
#: So many rows decide the separator and the header.
_SAMPLE = 200
_BATCH = 20_000
#: A comma is last, since it is the likeliest to stand inside a cell.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*\n', re.I)
_VALUE = re.compile(r"[-+−(]?[$€£¥]? ?[.,]?\d[-\d.,:/'’\seET+]*[%$€£¥)Z]?")
_ONE_NUMBER = re.compile(r"[-+]?[\d.]+(?:,\d+)?")
_UNIT = re.compile(r"-+|[(\[]\D.*[)\]]")
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum|summe|gesamt)\W*", re.I)

#: The line on which it starts, and its cells up to the last that is filled.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    name: str
    #: No cell has space around it. An empty one is null.
    cells: pl.DataFrame
    #: The file's line for each row.
    lines: list[int]
    separator: str
    #: For the user. Later stages add theirs.
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return self.cells.columns


def read_sheet(path: str, name: str) -> Sheet:
    notes: list[str] = []
    text = _text(Path(path), name, notes)
    if text.count("\n") > MOST_LINES:
        raise InputError(
            f"{name} is over the limit of {MOST_LINES:,} lines. Take a part, with head."
        )
    if declared := _DECLARED.match(text):
        text = text[declared.end() - 1 :]
    separator = declared[1] if declared else _separator(text, notes)
    rows = _rows(text, separator, name)
    sample = list(islice(rows, _SAMPLE))
    if not sample:
        raise InputError(f"{name} is empty.")
    header, start = _header(sample, name, notes)
    if len(header) > MOST_COLUMNS:
        raise InputError(f"{name} is over the limit of {MOST_COLUMNS} columns.")
    schema = dict.fromkeys(_distinct(header), pl.String)
    body = _body(chain(sample[start:], rows), header, name, notes)
    lines, frames = [], []
    while batch := list(islice(body, _BATCH)):
        lines += [line for line, _ in batch]
        frames.append(pl.DataFrame([cells for _, cells in batch], schema, orient="row"))
    if not frames:
        raise InputError(f"{name} has a header but no rows.")
    return Sheet(
        name, pl.concat(frames).select(pl.all().replace("", None)), lines, separator, notes
    )


def _text(path: Path, name: str, notes: list[str]) -> str:
    with reading(path):
        raw = path.read_bytes()
    encoding = encoding_in(raw)
    text = raw.decode(encoding, "replace")
    if "\0" in text:
        raise InputError(f"{name} is not text. If it is a workbook or packed, save it as CSV.")
    if text.count("\ufffd") > raw.decode(encoding, "ignore").count("\ufffd"):
        raise InputError(f"{name} is damaged {encoding.upper()}. Save it as UTF-8.")
    if encoding == "Windows-1252":
        notes.append("The file is not UTF-8, so it was read as Latin-1 (Windows-1252).")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").rstrip("\x1a")
    return unicodedata.normalize("NFC", text)


def _records(text: str, separator: str) -> Iterator[Row]:
    """With their empty cells. Raises csv.Error, with the line as its argument."""
    # A space after a closing quote is harmless, but the strict reader refuses it.
    text = re.sub(rf'(?<=") +(?=[{re.escape(separator)}\n])', "", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            if any(cells := list(map(str.strip, record))):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(line) from error


def _rows(text: str, separator: str, name: str) -> Iterator[Row]:
    try:
        yield from _records(text, separator)
    except csv.Error as error:
        raise InputError(
            f"{name}, line {error}: a quote is stray or left open, or a cell is over "
            f"{csv.field_size_limit():,} characters."
        ) from error


def _separator(text: str, notes: list[str]) -> str:
    """The one that splits the most rows into the same number of cells. NUL for a single column."""
    split: dict[str, list[list[str]]] = {separator: [] for separator in _SEPARATORS}
    for separator, rows in split.items():
        with suppress(csv.Error):
            for _, cells in islice(_records(text[:1_000_000], separator), _SAMPLE):
                rows.append(cells)
    below = list(dropwhile(lambda cells: len(cells) == 1 and not _values(cells), split[","]))
    numbers = all(_ONE_NUMBER.fullmatch(",".join(cells)) for cells in below)
    if numbers and len(below) < len(split[","]) and any(len(cells) > 1 for cells in below):
        notes.append("The header names one column, so commas are read as part of its numbers.")
        return "\0"
    agreeing = {
        separator: max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
        for separator, rows in split.items()
    }
    best = max(agreeing, key=agreeing.__getitem__)
    if agreeing[best] == 0:
        return ","
    if list(agreeing.values()).count(agreeing[best]) > 1:
        notes.append(f"Several separators fit, and {best!r} was taken. A first line sep=X sets it.")
    return best


def _extent(cells: list[str]) -> int:
    return next(at for at in range(len(cells), 0, -1) if cells[at - 1])


def _filled(cells: list[str]) -> int:
    return len(cells) - cells.count("")


def _values(cells: list[str]) -> set[int]:
    return {at for at, cell in enumerate(cells) if _VALUE.fullmatch(cell)}


def _header(sample: list[Row], name: str, notes: list[str]) -> tuple[list[str], int]:
    """The names of the columns, and where in the sample the data starts."""
    extents = Counter(_extent(cells) for _, cells in sample)
    width = max(extents, key=lambda extent: (extents[extent], extent))
    usual = sorted(_filled(cells) for _, cells in sample)[len(sample) // 2]
    least = max(width, min(2, len(sample[len(sample) // 2][1])))
    wide_enough = (
        at
        for at, (_, cells) in enumerate(sample)
        if _extent(cells) >= least and (not cells[0] or _filled(cells) * 2 > min(usual, width))
    )
    at = next(wide_enough, 0)
    while _is_title(sample[at : at + 4]):
        at += 1
    (line, cells), below = sample[at], [cells for _, cells in sample[at + 1 :]]
    is_data = _is_data(cells, below)
    if at and _filled(above := sample[at - 1][1]) > 1 and is_data:
        raise _too_wide(name, line, _extent(cells), _extent(above))
    if at:
        title = " ".join(filter(None, sample[0][1]))[:40]
        notes.append(f'Left out {counted(at, "row")} above line {line}, starting with "{title}".')
    if is_data:
        notes.append(f"Line {line} looks like data and not a header, so columns are numbered.")
        return [""] * max(extents), at
    fitting = (row for row in [cells, *below] if len(row) <= len(cells))
    header = cells[: max(map(_extent, fitting))]
    if _is_units(below):
        notes.append(f"Left out line {sample[at + 1][0]}, which looks like a row of units.")
        return header, at + 2
    return header, at + 1


def _is_units(rows: list[list[str]]) -> bool:
    """The first has nothing but dashes and words in brackets, unlike the next."""
    marked = [all(_UNIT.fullmatch(cell) for cell in cells if cell) for cells in rows[:2]]
    return marked == [True, False]


def _is_title(rows: list[Row]) -> bool:
    """A row as wide as the table, but set off from a better header or marked as a comment."""
    if len(rows) < 3:
        return False
    (line, first), (next_line, second), *rest = rows
    if first[0].startswith("# ") or next_line > line + 1 or _extent(first) == 1:
        named = _filled(second) >= _extent(rest[0][1]) and not _values(second)
        return named and not _values(first[:1]) and all(_values(cells) for _, cells in rest)
    return False


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """It has numbers or dates just where the rows below do, and they do not count up like years."""
    values = _values(cells)
    if not values or not any(_values(row) == values for row in below[:10] or [cells]):
        return False
    heads = [cells[at] for at in sorted(values)]
    years = all(re.fullmatch(r"(?:19|20)\d\d(?:-\d\d)*", head) for head in heads)
    return not (years and len(heads) > 1 and all(a < b for a, b in pairwise(heads)))


def _too_wide(name: str, line: int, cells: int, columns: int) -> InputError:
    return InputError(
        f"{name}, line {line}: {cells} cells under a header of {columns}. "
        "Quote the cells that hold the separator, or name each column."
    )


def _body(rows: Iterator[Row], header: list[str], name: str, notes: list[str]) -> Iterator[Row]:
    """Rows of the header's width, without repeats of it, or a total or notes at the end."""
    width, last, short = len(header), 0, []
    #: They are data only if an ordinary row follows.
    held: list[Row] = []
    for line, cells in rows:
        if len(cells) != width and _extent(cells) > width:
            raise _too_wide(name, line, _extent(cells), width)
        if cells[:width] == header:
            notes.append(f"Left out line {line}, which repeats the header.")
            continue
        remark = width > 1 and cells[0] and not any(cells[1:]) and not _values(cells)
        apart = held or line > last + 1 or len(cells) < width
        if last and ((remark and apart) or _TOTAL.fullmatch(cells[0])):
            held.append((line, cells))
            continue
        for at, kept in (*held, (line, cells)):
            if len(kept) < width:
                short.append(at)
            yield at, kept if len(kept) == width else (kept + [""] * width)[:width]
        held, last = [], line
    for line, cells in held:
        notes.append(f'Left out line {line}, "{cells[0][:40]}", as a total or a footnote.')
    if short:
        notes.append(
            f"Too few cells in {counted(len(short), 'row')}, first on line {short[0]}. "
            "The last columns count as empty there."
        )


def _distinct(header: list[str]) -> list[str]:
    names: list[str] = []
    for at, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {at}"
        # polars would take such a name for a pattern.
        name = f'"{name}"' if re.fullmatch(r"\^.*\$", name) else name
        while name in names:
            name += f" ({at})"
        names.append(name)
    return names
