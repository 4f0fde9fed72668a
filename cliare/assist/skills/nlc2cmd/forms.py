"""The lists of operands that a command takes, and the kind of value that each wants."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import Any

from cliare.assist.skills.nlc2cmd.english import english
from cliare.grammar.forms import leaves
from cliare.model import forms as trees
from cliare.model.shape import Command, Flag
from cliare.surface.terms import words

MOST_FORMS = 8
_NO_OPERAND = re.compile(r"options?\b|opts\b|flags?\b|^\W*$", re.I)


@dataclass(frozen=True)
class Slot:
    name: str
    kind: str
    terms: tuple[str, ...] = ()
    #: `to` or `from`, where the name tells.
    direction: str = ""
    required: bool = False
    variadic: bool = False
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Form:
    slots: tuple[Slot, ...] = ()
    #: Flags, by name, that it must be given.
    needs: frozenset[str] = frozenset()
    #: No usage line shows it.
    guessed: bool = False


def slot_named(name: str, fallback: str = "") -> Slot:
    """`fallback` is the name of the flag, if it is a flag's value."""
    known = english()
    own = words(re.sub(r"\d", "", name))
    kinds = [
        kind
        for source in (own, words(fallback))
        for kind, names in known.kinds.items()
        if not names.isdisjoint(source)
    ]
    kind = kinds[0] if kinds else "any"
    if kind == "package" and "file" in own:
        kind = "file"
    if kind == "path" and not known.kinds["dir"].isdisjoint(words(fallback)):
        kind = "dir"
    # An operand called FILE may be a folder.
    if kind == "file" and not fallback:
        kind = "path"
    direction = next(
        (known.directions[w] for w in (*words(fallback), *own) if w in known.directions), ""
    )
    terms = known.terms(re.sub(r"(?<=\w{3})name", " name", name.lower()))
    return Slot(name, kind, tuple(terms), direction)


def forms_of(command: Command, flags: Mapping[str, Flag], children: Container[str]) -> list[Form]:
    """`flags` is by spelling."""
    found: list[Form] = []
    for tree in command.forms:
        found += _expand(tree, flags, children)[:4]
        if taker := _takes_the_operand(tree, flags):
            found.append(Form(needs=frozenset([taker.name])))
    if not found:
        listed = (
            replace(slot_named(p.name), required=p.required, variadic=p.variadic)
            for p in command.positionals
        )
        found = [Form(tuple(listed))]
    choices = {p.name: p.choices for p in command.positionals if p.choices}
    found = [
        replace(form, slots=tuple(replace(s, choices=choices.get(s.name, ())) for s in form.slots))
        for form in list(dict.fromkeys(found))[:MOST_FORMS]
    ]
    if children and not command.positionals:
        return [Form()]
    if not command.positionals_known or all(form.needs for form in found):
        found.append(Form((Slot("", "any", variadic=True),), guessed=True))
    return found


def _takes_the_operand(tree: trees.Form, flags: Mapping[str, Flag]) -> Flag | None:
    """In `[-e] <path>`, a flag that takes a value takes the operand."""
    last = list(leaves(tree))[-2:]
    if [leaf.kind for leaf in last] != ["flag", "operand"] or len(last[0].name) != 2:
        return None
    flag = flags.get(last[0].name)
    same = flag and (flag.value_name or "").lower() in ("", last[1].name.lower())
    return flag if flag and same and flag.value_kind == "required" else None


def _expand(tree: trees.Form, flags: Mapping[str, Flag], skip: Container[str]) -> list[Form]:
    if isinstance(tree, trees.Leaf):
        return [_of_leaf(tree, flags, skip)]
    each = [_expand(item, flags, skip) for item in tree.items]
    if tree.kind == "choice":
        return [form for forms in each for form in forms]
    forms = [Form()]
    for parts in each:
        forms = [Form(a.slots + b.slots, a.needs | b.needs) for a in forms for b in parts]
        forms = list(dict.fromkeys(forms))[:MOST_FORMS]
    if tree.kind == "optional":
        return [_changed(form, required=False) for form in forms if not form.needs] or [Form()]
    return [_changed(form, variadic=True) for form in forms] if tree.kind == "repeat" else forms


def _of_leaf(leaf: trees.Leaf, flags: Mapping[str, Flag], skip: Container[str]) -> Form:
    if leaf.kind == "flag":
        return Form(needs=frozenset([flags[leaf.name].name if leaf.name in flags else leaf.name]))
    if _NO_OPERAND.search(leaf.name) or leaf.name in skip:
        return Form()
    return Form((replace(slot_named(leaf.name), required=True, variadic=leaf.kind == "rest"),))


def _changed(form: Form, **changes: Any) -> Form:
    return replace(form, slots=tuple(replace(slot, **changes) for slot in form.slots))
