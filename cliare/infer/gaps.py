"""What the scan could not settle."""

from __future__ import annotations

from collections.abc import Iterator

from cliare.infer.commands import CommandClaims
from cliare.infer.flags import FlagClaim
from cliare.model.shape import BELIEVED, Gap, GapKind, OutputContract
from cliare.model.wording import counted
from cliare.observe.node import CommandNode

_MOST_LINES = 10


def gaps_of(
    claims: CommandClaims, flags: list[FlagClaim], contracts: list[OutputContract], is_group: bool
) -> Iterator[Gap]:
    node, command = claims.node, claims.command
    if command.confidence < BELIEVED:
        return

    def gap(kind: GapKind, reason: str, *evidence: str) -> Gap:
        return Gap(kind=kind, command_path=node.path, reason=reason, evidence=evidence)

    asked = tuple(found.record.id for found in node.helps)
    if node.external and not asked:
        yield gap("external_command", "It is a separate program; name it with --only to probe it.")
        return
    if not asked:
        yield gap(
            "not_probed", "Its help was not asked for: a limit was reached, or it was unsafe."
        )
        return
    if not node.help:
        yield gap("help_unavailable", "No spelling of help gave a page of its own.", *asked)
    yield from _unread_lines(node)
    if node.help and command.parsing and not command.parsing.lists_all_flags:
        yield gap("help_partial", "Its help lists only some of its flags.", node.help.record.id)
    if command.runtime_state == "unconfirmed":
        yield gap("existence_unconfirmed", "It answers as a nonsense command does.", *asked)
    believed = [claim.flag for claim in flags if claim.flag.confidence >= BELIEVED]
    if open_flags := sum(not flag.runtime_confirmed for flag in believed):
        yield gap("flags_unconfirmed", f"{open_flags} of {len(believed)} flags rest on help alone.")
    if not is_group and not command.positionals_known:
        yield gap("operands_unknown", "No usage line shows its operands.", *asked)
    if not is_group and command.effect == "unknown":
        yield gap("effect_unknown", "Neither its words nor a run says; declare it under [effects].")
    if modes := [contract.mode for contract in contracts if not contract.probed]:
        yield gap("output_unprobed", f"No run showed its {', '.join(modes)} output.")


def _unread_lines(node: CommandNode) -> Iterator[Gap]:
    for found in (node.help, *node.more) if node.help else ():
        if lines := found.page.unread:
            shown = ", ".join(map(str, lines[:_MOST_LINES])) + ", ..." * (len(lines) > _MOST_LINES)
            yield Gap(
                kind="help_unread",
                command_path=node.path,
                reason=f"{counted(len(lines), 'line')} of its help could not be read in full: "
                f"{shown}.",
                evidence=(found.record.id,),
            )
