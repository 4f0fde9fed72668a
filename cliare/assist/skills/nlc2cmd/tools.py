"""A learned tool's text, as terms, arranged for matching. Flags are read on first use."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from cliare.assist.skills.nlc2cmd.english import NO, SHORT, english
from cliare.assist.skills.nlc2cmd.forms import Form, Slot, forms_of, slot_named
from cliare.grammar.parse import parse_call
from cliare.model.shape import Command, Flag
from cliare.surface.catalog import Catalog
from cliare.surface.terms import stem, words

#: How well a term accounts for a word of the request, by where it stands.
NAME, SUMMARY, FLAG_SUMMARY, OPERAND, DESCRIPTION = 1.0, 0.8, 0.7, 0.7, 0.4
#: Anywhere in the tool's text, and in the summaries of several of its commands.
TOOL, TOPIC = 0.3, 0.55
Text = dict[str, float]


def _text(*fields: tuple[Iterable[str], float]) -> Text:
    found: Text = {}
    for terms, worth in fields:
        for term in terms:
            found[term] = max(found.get(term, 0), worth)
    return found


def _with_short(terms: Iterable[str]) -> list[str]:
    return [form for term in terms for form in (term, SHORT + term)]


@dataclass(frozen=True, eq=False)
class Option:
    flag: Flag
    name: tuple[str, ...]
    summary: tuple[str, ...]
    text: Text
    #: None if it takes no value.
    slot: Slot | None


def _option(flag: Flag, offered: list[str]) -> Option:
    known = english()
    name = known.name_terms(flag.name) if len(flag.name) > 2 else ()
    others = known.terms(" ".join(alias for alias in flag.aliases if len(alias) > 2))
    summary = tuple(dict.fromkeys(known.terms(flag.summary[:200])))
    slot = None
    if flag.value_kind in ("required", "optional"):
        placeholder = flag.value_name or ""
        # Go's flags are all `string`, so there the flag's own name says more.
        slot = slot_named("" if placeholder in ("string", "strings") else placeholder, flag.name)
        if flag.value_type in ("integer", "number"):
            slot = replace(slot, kind="number")
        elif slot.kind == "pattern" and not {"exclude", "include"}.isdisjoint(words(flag.name)):
            slot = replace(slot, kind="glob")
        if slot.kind == "url" and "path" in slot.terms:
            slot = replace(slot, kind="path")
        slot = replace(slot, choices=(*flag.choices, *offered), variadic=flag.repeatable)
    text = _text(
        (_with_short(name), NAME),
        (others, SUMMARY),
        # A flag with only a letter has its summary for a name.
        (summary[:8], FLAG_SUMMARY if name else 0.9),
        (summary, FLAG_SUMMARY * 0.7),
        (slot.terms if slot else (), FLAG_SUMMARY),
    )
    return Option(flag, name, summary, text, slot)


class Entry:
    """One command."""

    def __init__(self, tool: Tool, command: Command) -> None:
        known, path = english(), command.path
        self.tool, self.command = tool, command
        self.name = known.name_terms(path[-1]) if path else ()
        self.parents = tuple(term for word in path[:-1] for term in known.name_terms(word))
        summary = known.terms(command.summary[:200])
        self.summary = tuple(dict.fromkeys(t for t in summary if t not in tool.terms))
        operands = known.terms(" ".join(p.name for p in command.positionals))
        above = tool.catalog.commands.get(path[:-1], command)
        self.text = _text(
            (_with_short((*self.name, *self.parents)), NAME),
            ([stem(re.sub(r"\W", "", word)) for word in path], NAME),
            (tool.terms, NAME),
            (known.terms(" ".join(command.aliases)), SUMMARY),
            (self.summary, SUMMARY),
            (operands, OPERAND),
            (known.terms(f"{command.description[:300]} {above.summary}"), DESCRIPTION),
        )
        self.text.pop(NO, None)
        flags = tool.catalog.own_flags(path)
        self.takes_archive = any(
            (f.value_name or "").lower() in known.kinds["archive"] for f in flags
        )
        self.flag_count = len(flags)
        self.flag_terms = dict.fromkeys(known.terms(" ".join(f.name for f in flags)), NAME)

    @cached_property
    def options(self) -> list[Option]:
        catalog, path = self.tool.catalog, self.command.path
        fragments = [re.split("[ =]", " ".join(c.argv_fragment)) for c in catalog.contracts(path)]
        return [
            _option(flag, [f[1] for f in fragments if len(f) == 2 and f[0] in flag.spellings])
            for flag in catalog.flags(path)
            if not flag.deprecated and flag.name != "--help"
        ]

    @cached_property
    def forms(self) -> list[Form]:
        spellings = {s: option.flag for option in self.options for s in option.flag.spellings}
        return forms_of(self.command, spellings, self.tool.catalog.children(self.command.path))

    @cached_property
    def examples(self) -> list[tuple[set[str], list[str]]]:
        """The names of the flags, and the operands, of each example."""
        lines = [example.split()[1:] for example in self.command.examples[:20]]
        calls = ((parse_call(self.tool.catalog, line), line) for line in lines)
        return [
            ({g.flag.name for g in call.flags if g.flag}, [line[at] for at in call.operands])
            for call, line in calls
            if call.command is self.command
        ]

    @cached_property
    def modes(self) -> list[Option]:
        """Flags that each choose what the command does."""
        verbs = english().modes
        return [o for o in self.options if not o.slot and len(o.name) == 1 and o.name[0] in verbs]

    @cached_property
    def needs_mode(self) -> bool:
        names = {option.flag.name for option in self.modes}
        shown = [flags & names for flags, _ in self.examples]
        return all(shown) and len(set[str]().union(*shown)) > 1


class Tool:
    def __init__(self, name: str, catalog: Catalog) -> None:
        self.name, self.catalog = name, catalog
        root = catalog.commands.get(())
        # A summary may open with the tool's longer name: "ripgrep (rg) searches".
        longer = re.match(rf"(\w+) \({re.escape(name)}\)", root.summary if root else "")
        self.names = {name.lower(), *([longer[1].lower()] if longer else [])}
        self.terms = {stem(word.replace("-", "")) for word in self.names}
        self.entries = [Entry(self, command) for command in catalog.commands.values()]
        terms = {term for entry in self.entries for term in (*entry.text, *entry.flag_terms)}
        self._mentions = Counter(term for entry in self.entries for term in entry.summary)
        often = max(3, len(self.entries) / 15)
        self.text = {t: TOPIC if self._mentions[t] >= often else TOOL for t in terms if t != NO}

    def fame(self, entry: Entry) -> float:
        """From 0 to 1: a command that the others' summaries speak of is an everyday one."""
        count = min((self._mentions[term] for term in entry.name), default=0)
        return math.log1p(count) / math.log(2 + len(self.entries))
