"""The frames and flags of a learned program, from its shape."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache

from cliare.assist.composing.frames import Frame, Part, Slot, Text, slot_named, text_of
from cliare.assist.english import english
from cliare.assist.knowledge.examples_steps import Step
from cliare.assist.library import catalog_for
from cliare.grammar.parse import spellings_of
from cliare.model import forms as trees
from cliare.model.escape import for_shell
from cliare.model.evidence import CommandPath
from cliare.model.shape import Command, Flag
from cliare.surface.catalog import Catalog

MOST_FORMS = 4
_NO_OPERAND = re.compile(r"options?\b|opts\b|flags?\b|expression$|^\W*$", re.I)
#: The operands of one way to call a command, and the spellings of the flags that it needs.
Form = tuple[Slot | str, ...]


class Shaped:
    """Flags and frames are read on first use."""

    def __init__(self, name: str, catalog: Catalog) -> None:
        self.name, self.catalog = name, catalog
        self.texts = {c.path: self._text(c) for c in catalog.routable()}
        #: For each term, the commands that have it, and what it is worth there.
        self.commands: dict[str, dict[CommandPath, float]] = defaultdict(dict)
        for path, text in self.texts.items():
            names = english().terms(" ".join(flag.name for flag in catalog.own_flags(path)))
            for term, worth in (dict.fromkeys(names, 0.5) | text).items():
                self.commands[term][path] = worth
        self.flags = cache(self._flags)
        self.options = cache(self._options)
        self.frames = cache(self._frames)

    def _text(self, command: Command) -> Text:
        terms = english().terms
        return text_of(
            (terms(" ".join((self.name, *command.path))), 1),
            (terms(" ".join((command.summary[:200], *command.aliases))), 0.8),
            (terms(command.description[:300]), 0.4),
        )

    def _flags(self, path: CommandPath) -> dict[str, Flag]:
        return spellings_of(self.catalog.flags(path)) if path in self.catalog.commands else {}

    def _options(self, path: CommandPath) -> list[Part]:
        flags = {flag.name: flag for flag in self.flags(path).values() if not flag.deprecated}
        return [part for flag in flags.values() for part in _parts(flag)]

    def _frames(self, path: CommandPath) -> list[Frame]:
        command, head = self.catalog.commands[path], (self.name, *path)
        needed = [flag for flag in self.catalog.flags(path) if flag.required]
        frames = []
        for form in self._forms(command):
            parts = [Part((for_shell(head),))]
            parts += [replace(_parts(flag)[0], flag="") for flag in needed]
            parts += [Part((item,)) for item in form if isinstance(item, Slot)]
            text, steps = self.texts[path], (Step(self.name, frozenset()),)
            frames.append(Frame("shape", head, tuple(parts), text, command.summary, steps=steps))
        return frames

    def _forms(self, command: Command) -> list[Form]:
        children = self.catalog.children(command.path)
        if children and not command.positionals:
            return [()]
        found = [form for tree in command.forms for form in _expanded(tree, children)[:3]]
        listed = (
            replace(slot_named(p.name), optional=not p.required, several=p.variadic)
            for p in command.positionals
        )
        plain = [form for form in found if not any(isinstance(item, str) for item in form)]
        if not plain:
            plain = [tuple(listed)]
        if not command.positionals_known:
            plain.append((Slot("value", "text", optional=True, several=True),))
        return plain[:MOST_FORMS]


def shaped(program: str) -> Shaped | None:
    catalog = catalog_for(program)
    return _shaped(program, catalog) if catalog else None


_shaped = lru_cache(maxsize=256)(Shaped)


def spelling_of(flag: Flag) -> str:
    return flag.short if flag.short and flag.short[1:].isalpha() else flag.name


def _parts(flag: Flag) -> list[Part]:
    """One for the flag, and one more if it may be given one of some choices."""
    terms, spelling = english().terms, spelling_of(flag)
    name = terms(flag.name) if len(flag.name) > 2 else []
    summary = terms(flag.summary[:200])
    others = terms(" ".join(alias for alias in flag.aliases if len(alias) > 2))
    text = text_of((name, 1), (others, 0.8), (summary[:8], 0.7 if name else 0.9), (summary, 0.4))
    late = bool(re.match(r"-\w{3}", spelling))
    part = Part((for_shell([spelling]),), spelling, "", flag.name, text, late, False, flag.summary)
    if flag.value_kind != "required" and not flag.choices:
        return [part]
    # Go's flags are all `string`, so there the flag's own name says more.
    placeholder = re.sub(r"^(?:strings?|N)$", "", flag.value_name or "")
    slot = slot_named(placeholder or flag.name, flag.name)
    kind = "number" if flag.value_type in ("integer", "number") else slot.kind
    if slot_named("", flag.name).kind in ("time", "size"):
        kind = slot_named("", flag.name).kind
    slot = replace(slot, kind=kind, choices=flag.choices, several=flag.repeatable)
    if flag.value_kind == "required":
        return [replace(part, pieces=(f"{for_shell([spelling])} ", slot))]
    lead = for_shell([flag.name]) + ("=" if flag.name.startswith("--") else "")
    return [part, replace(part, pieces=(lead, slot))]


def _expanded(tree: trees.Form, skip: Mapping[str, object]) -> list[Form]:
    if isinstance(tree, trees.Leaf):
        if tree.kind == "flag":
            return [(tree.name,)]
        if _NO_OPERAND.search(tree.name) or tree.name in skip:
            return [()]
        return [(replace(slot_named(tree.name), several=tree.kind == "rest"),)]
    each = [_expanded(item, skip) for item in tree.items]
    if tree.kind == "choice":
        return [form for forms in each for form in forms]
    forms: list[Form] = [()]
    for options in each:
        forms = [form + more for form in forms for more in options][:8]
    if tree.kind == "optional":
        forms = [form for form in forms if all(isinstance(i, Slot) for i in form)] or [()]
    return [tuple(_within(tree.kind, item) for item in form) for form in forms]


def _within(group: str, item: Slot | str) -> Slot | str:
    if isinstance(item, str):
        return item
    optional, several = item.optional or group == "optional", item.several or group == "repeat"
    return replace(item, optional=optional, several=several)
