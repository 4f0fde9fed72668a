"""Short forms of a command's grammar and of the target's text."""

from __future__ import annotations

from cliare.model.shape import Command, Flag, Positional
from cliare.surface.catalog import Catalog

_LONGEST_CHOICES = 60


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 2].rsplit(" ", 1)[0][: limit - 3] + "..."


def _placeholder(name: str, choices: tuple[str, ...], longest: int = _LONGEST_CHOICES) -> str:
    listed = "|".join(choices)
    return f"{{{listed}}}" if 0 < len(listed) <= longest else f"<{clip(name.strip('<>'), 40)}>"


def flag_value(flag: Flag, longest: int = _LONGEST_CHOICES) -> str | None:
    if flag.value_kind == "boolean" or (flag.value_kind == "unknown" and not flag.value_name):
        return None
    value = _placeholder(flag.value_name or "value", flag.choices, longest)
    if flag.value_list:
        return f"{value}..." if flag.value_kind == "required" else f"[{value}...]"
    return f"[={value}]" if flag.value_kind == "optional" else value


def _operand(operand: Positional) -> str:
    text = _placeholder(operand.name, operand.choices) + "..." * operand.variadic
    return text if operand.required else f"[{text}]"


def usage_template(catalog: Catalog, command: Command) -> str:
    """The program and the path, the flags that are required, then the operands."""
    parts = [catalog.name, *command.path]
    for flag in catalog.flags(command.path):
        if flag.required:
            parts.append(f"{flag.name} {flag_value(flag) or ''}".replace(" [=", "[=").strip())
    parts += map(_operand, command.positionals)
    if not command.positionals:
        if catalog.children(command.path):
            parts.append("<command>")
        elif not command.positionals_known:
            parts.append("[<unknown operands>]")
    return " ".join(parts)
