"""A spec in the KDL format of jdx/usage, which makes completions, docs and man pages from it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from cliare.export.selection import permits, select
from cliare.export.signature import pair_negations
from cliare.export.text import one_line, unique_name
from cliare.grammar.spell import Option
from cliare.model.evidence import CommandPath
from cliare.model.shape import Command, Flag, Positional
from cliare.surface.catalog import Catalog

_TEXT_LIMIT = 2000
# `usage` splits a flag's string into spellings and a value, and puts names in shell scripts.
_SPELLING = re.compile(r"-[A-Za-z0-9?]|--[A-Za-z0-9][\w.-]*(?<!\.)")
_WORD = re.compile(r"[\w.:@+][\w.:@+-]*")


def usage_spec(catalog: Catalog, *, only: Sequence[str] = (), effects: Collection[str] = ()) -> str:
    chosen = {command.path for command in select(catalog, only, effects)}
    shown = {path[:depth] for path in chosen for depth in range(len(path) + 1)}
    root = catalog.commands[()]
    program = re.sub(r"[^\w.+-]", "_", catalog.name)
    lines = [f"name {_string(program)}", f"bin {_string(program)}"]
    for node, text in (
        ("version", catalog.shape.target.version),
        ("about", root.summary),
        ("long_about", root.description),
    ):
        if text:
            lines.append(f"{node} {_string(text)}")
    lines += _body(catalog, root, shown, effects)
    return "\n".join(lines) + "\n"


def _string(text: str) -> str:
    return '"' + one_line(text, _TEXT_LIMIT).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _node(kind: str, name: str, children: list[str], **properties: str | bool | None) -> list[str]:
    head = f"{kind} {_string(name)}"
    for key, value in properties.items():
        if value:
            head += f" {key}={'#true' if value is True else _string(value)}"
    return [head + " {", *(f"    {line}" for line in children), "}"] if children else [head]


def _body(
    catalog: Catalog, command: Command, shown: set[CommandPath], effects: Collection[str]
) -> Iterator[str]:
    flags = [f for f in catalog.own_flags(command.path) if permits(command, f, effects)]
    used: set[str] = set()
    for option in pair_negations(flags):
        yield from _flag(option, used)
    taken: set[str] = set()
    for operand in command.positionals:
        yield from _operand(operand, taken)
    for name, child in sorted(catalog.children(command.path).items()):
        if child.path not in shown:
            continue
        if not _WORD.fullmatch(name):
            yield f"// Left out, since usage cannot spell it: {_string(name)}"
            continue
        body = [f"alias {_string(alias)}" for alias in child.aliases if _WORD.fullmatch(alias)]
        body += _body(catalog, child, shown, effects)
        yield from _node("cmd", name, body, help=child.summary, long_help=child.description)


def _choices(choices: tuple[str, ...]) -> list[str]:
    return ["choices " + " ".join(map(_string, choices))] if choices else []


def _flag(option: Option, used: set[str]) -> list[str]:
    flag, opposite = option.flag, option.opposite
    if opposite and not (opposite.spellings == (opposite.name,) and opposite.name[:2] == "--"):
        # `negate` holds one long spelling, so any other negation is a flag of its own.
        return _flag(Option(flag), used) + _flag(Option(opposite), used)
    spellings = [s for s in dict.fromkeys(flag.spellings) if _SPELLING.fullmatch(s)]
    spellings = sorted((s for s in spellings if s not in used), key=lambda s: len(s) > 2)
    if not spellings:
        return [f"// Left out, since usage cannot spell it: {_string(flag.name)}"]
    used.update(spellings)
    return _node(
        "flag",
        " ".join(spellings),
        _value(flag),
        help=flag.summary,
        required=flag.required,
        var=flag.repeatable and not opposite,
        count=option.counts,
        negate=opposite.name if opposite and _SPELLING.fullmatch(opposite.name) else None,
        **{"global": flag.is_global},
    )


def _value(flag: Flag) -> list[str]:
    if flag.value_kind in ("boolean", "unknown"):
        return []
    name = unique_name(flag.value_name or "", set(), "VALUE")
    shown = f"<{name}>" if flag.value_kind == "required" else f"[{name}]"
    return _node("arg", shown, _choices(flag.choices), var=flag.value_list)


def _operand(operand: Positional, taken: set[str]) -> list[str]:
    name = unique_name(operand.name, taken, "ARG")
    shown = f"<{name}>" if operand.required and not operand.required_unless else f"[{name}]"
    return _node(
        "arg", shown, _choices(operand.choices), help=operand.summary, var=operand.variadic
    )
