"""Gathers one command's flags from tables, usage lines, manuals, prose and examples."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from cliare.extract.facts import OptionRow
from cliare.extract.option_head import spelled_row
from cliare.extract.options import option_rows, ordered
from cliare.grammar.build import Reading
from cliare.grammar.words import mentions, vocabulary
from cliare.observe.node import CommandNode, Help

#: A row's name, value kind, value name and summary.
RowKey = tuple[str, str, str | None, str]


@dataclass(slots=True)
class ListedFlag:
    row: OptionRow
    #: Each way in which help proposed it, with the probe that shows it.
    listings: dict[str, str]
    #: A heading or a page of its own says that it holds for every command.
    said_global: bool = False
    #: It belongs to a form of the command that the parser does not offer where we run it.
    out_of_reach: bool = False

    @property
    def advertised(self) -> bool:
        return "option_row" in self.listings or "usage_flag" in self.listings

    @property
    def key(self) -> RowKey:
        """Rows with the same key, on whatever page, describe the same flag."""
        return (self.row.name, self.row.value_kind, self.row.value_name, self.row.summary)


def rows_shown(reading: Reading) -> Iterator[OptionRow]:
    """The flags of a usage line, as rows without a description."""
    for shown in reading.flags:
        head = spelled_row(shown.text, False, lambda _: False)
        if head is None or head.description or not head.spellings:
            continue
        head = replace(head, repeatable=shown.repeated)
        if shown.value:
            head.value = shown.value
            head.value_kind = "optional" if shown.value_is_optional else "required"
        first, *others = option_rows(head, "", tabular=False, heading="", under=None)
        if shown.short:
            first = replace(first, spellings=ordered([*first.spellings, shown.short]))
        yield from (first, *others)


class FlagList:
    def __init__(self) -> None:
        self.by_name: dict[str, ListedFlag] = {}
        self.by_spelling: dict[str, ListedFlag] = {}

    def _find(self, row: OptionRow) -> ListedFlag | None:
        found = self.by_spelling.get(row.name)
        if found or len(row.spellings) == 1:
            return found
        # Two long flags that claim one short spelling are still two flags.
        others = (self.by_spelling.get(spelling) for spelling in row.spellings[1:])
        return next((o for o in others if o and not o.row.name.startswith("--")), None)

    def _add(self, row: OptionRow, signal: str, evidence: str) -> ListedFlag:
        flag = self._find(row)
        if flag is None:
            flag = self.by_name[row.name] = ListedFlag(row, {})
        elif not set(row.spellings) <= set(flag.row.spellings):
            del self.by_name[flag.row.name]
            spellings = ordered(list(dict.fromkeys(flag.row.spellings + row.spellings)))
            flag.row = replace(flag.row, spellings=spellings)
            self.by_name[flag.row.name] = flag
        flag.listings.setdefault(signal, evidence)
        for spelling in row.spellings:
            self.by_spelling.setdefault(spelling, flag)
        return flag

    def add_rows(self, found: Help, rows: Iterable[OptionRow], node: CommandNode) -> None:
        rows = sorted(rows, key=lambda row: not row.tabular)
        topic = found.record.probe.subjects[-1] if found in node.more else ""
        valued = Counter(row.name for row in rows if row.value_kind != "boolean")
        names = {row.name for row in rows}
        for row in rows:
            # A value name may be written as a flag; one with a row of its own is no alias.
            if len(row.spellings) > 1 and not names.isdisjoint(row.spellings[1:]):
                aliases = (s for s in row.spellings[1:] if s not in names or len(s) == 2)
                row = replace(row, spellings=(row.name, *aliases))
            if repeated := self._repeated_letter(row, names):
                repeated.row = replace(repeated.row, repeatable=True)
                continue
            if _is_shorthand(row, valued):
                row = OptionRow(row.spellings[1:], summary=row.summary, heading=row.heading)
            flag = self._add(row, "option_row" if row.tabular else "loose_row", found.record.id)
            flag.said_global |= topic in vocabulary("headings", "options")
            flag.said_global |= mentions(row.heading, "headings", "global")
            # `--color` and `--color=WHEN` in rows of their own make the value optional.
            kinds = flag.row is not row and {flag.row.value_kind, row.value_kind}
            if row.tabular and kinds == {"boolean", "required"} and row.name == flag.row.name:
                shown = row if row.value_kind == "required" else flag.row
                flag.row = replace(shown, spellings=flag.row.spellings, value_kind="optional")

    def _repeated_letter(self, row: OptionRow, names: set[str]) -> ListedFlag | None:
        """On a page of letters, `-qq` is `-q` twice."""
        if row.value_kind != "boolean" or not re.fullmatch(r"-(\w)\1+", row.name):
            return None
        has_words = any(re.fullmatch(r"-(\w)(?!\1+$)\w+", name) for name in names)
        return None if has_words or row.spellings[1:] else self.by_spelling.get(row.name[:2])

    def add_shown(self, rows: Iterable[OptionRow], known: Mapping[str, OptionRow], at: str) -> None:
        # Where rows name values, a row without one is a switch, whatever follows it in usage.
        rows_show_values = any(row.value_name for row in known.values())
        for shown in rows:
            described = next((known[s] for s in shown.spellings if s in known), None)
            flag = self._add(described or shown, "usage_flag", at)
            if described and described.tabular:
                flag.listings.setdefault("option_row", at)
            row = flag.row
            settled = row.default or (described and described.tabular and rows_show_values)
            if row.value_kind == "boolean" and shown.value_kind != "boolean" and not settled:
                flag.row = replace(
                    row,
                    value_kind=shown.value_kind,
                    value_name=shown.value_name,
                    value_type=shown.value_type,
                    value_count=shown.value_count,
                    value_list=shown.value_list,
                    choices=shown.choices,
                    choices_closed=shown.choices_closed,
                )
            elif shown.choices and not row.choices and row.value_kind != "boolean":
                closed = shown.choices_closed
                flag.row = replace(
                    row, choices=shown.choices, choices_closed=closed, value_type="enum"
                )
            if shown.repeatable and not flag.row.repeatable:
                flag.row = replace(flag.row, repeatable=True)

    def require(self, spellings: Iterable[str]) -> None:
        for flag in filter(None, map(self.by_spelling.get, spellings)):
            flag.row = replace(flag.row, required=True)

    def add_guess(self, row: OptionRow, evidence: str) -> None:
        """A flag that counts only once the parser has taken it."""
        is_new = self.by_spelling.keys().isdisjoint(row.spellings)
        if is_new and not self._is_made_of_others(row.name):
            self._add(row, "mentioned", evidence)

    def add_mentioned(self, names: Iterable[str], evidence: str) -> None:
        for name in names:
            opposite = f"--{name[5:]}" if name.startswith("--no-") else f"--no-{name[2:]}"
            other = self.by_spelling.get(opposite)
            if name not in self.by_spelling and other and other.advertised and name[1] == "-":
                row = OptionRow((name,), summary=f"The opposite of {opposite}", negates=opposite)
                self._add(row, "mentioned_opposite", evidence)
            else:
                self.add_guess(OptionRow((name,), "unknown"), evidence)

    def _is_made_of_others(self, name: str) -> bool:
        """A parser takes an abbreviation, a bundle or a letter with its value as well as a flag."""
        if name[1] == "-":
            return any(spelling.startswith(name) for spelling in self.by_spelling)
        if len(name) == 2:
            return name[1].isdigit()
        has_words = any(len(s) > 3 and s[1] != "-" for s in self.by_spelling)
        first = self.by_spelling.get(name[:2])
        return (
            name[1].isdigit() or not has_words or bool(first and first.row.value_kind != "boolean")
        )

    def drop_inherited_guesses(self, node: CommandNode) -> None:
        guesses = {name for name, flag in self.by_name.items() if "mentioned" in flag.listings}
        pages = (f.page for a in node.ancestors() for f in (a.help, *a.more) if f)
        for row in (row for page in pages for row in page.options) if guesses else ():
            for name in guesses.intersection(row.spellings):
                self.by_name.pop(name, None)
                self.by_spelling.pop(name, None)


def _is_shorthand(row: OptionRow, valued: Counter[str]) -> bool:
    """`-p, --style=slash` beside `--style=WORD` makes `-p` a switch of its own."""
    fixed = (row.value_name or "").islower()
    return fixed and len(row.spellings) > 1 and valued[row.name] > 1
