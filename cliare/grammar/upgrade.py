"""Gives forms to a shape that was saved before shapes had them."""

from __future__ import annotations

from cliare.grammar.slots import names_program
from cliare.model.evidence import CommandPath
from cliare.model.shape import BELIEVED, Command, Flag, Parsing, Shape

_UNREAD = ("not_probed", "help_unavailable", "external_command")


def with_forms(shape: Shape) -> Shape:
    """Such a shape holds little of what the parser did, so most misfits with it are unsure."""
    if all(command.parsing for command in shape.commands):
        return shape
    believed = [flag for flag in shape.flags if flag.confidence >= BELIEVED]
    strict = sum(flag.runtime_confirmed for flag in believed) > 0.3 * len(believed)
    unread = {gap.command_path for gap in shape.gaps if gap.kind in _UNREAD}
    flags: dict[CommandPath, dict[str, Flag]] = {}
    for flag in believed:
        flags.setdefault(flag.command_path, {}).update(dict.fromkeys(flag.spellings, flag))
    commands = (
        _upgraded(command, flags.get(command.path, {}), strict, command.path not in unread)
        for command in shape.commands
    )
    return shape.model_copy(update={"commands": tuple(commands)})


def _upgraded(command: Command, flags: dict[str, Flag], strict: bool, read: bool) -> Command:
    from cliare.grammar.build import Tables, read_form
    from cliare.grammar.notation import parse_pattern

    forms = (read_form(parse_pattern(line).nodes, Tables(flags)).form for line in command.usage)
    operands = (
        operand.model_copy(update={"hands_over": names_program(operand.name)})
        for operand in command.positionals
    )
    parsing = Parsing(rejects_flags=strict, rejects_commands=read, lists_all_flags=read)
    return command.model_copy(
        update={"forms": tuple(forms), "positionals": tuple(operands), "parsing": parsing}
    )
