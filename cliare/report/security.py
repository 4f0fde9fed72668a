"""The security reviewer's packet: what the target tried, what it can destroy, what held it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from cliare.effects.flags import offers_guard
from cliare.effects.words import RANK
from cliare.model.errors import InputError
from cliare.model.escape import for_shell
from cliare.model.evidence import CommandPath, Record
from cliare.model.evidence_file import Evidence
from cliare.model.observation import Effect, EffectKind
from cliare.model.packets import (
    Attempt,
    Confinement,
    DestructiveCommand,
    RaisingFlag,
    Secret,
    SecurityPacket,
)
from cliare.model.saved import EVIDENCE, SCORECARD, SavedScan
from cliare.model.shape import BELIEVED, Flag, Shape
from cliare.model.wording import counted
from cliare.report import containment
from cliare.report.packet import shared_fields
from cliare.report.security_markdown import to_markdown

__all__ = ["build", "to_markdown"]

_GUARD_CHECK = "safety.destructive-guard"


def build(scan: SavedScan) -> SecurityPacket:
    evidence, shape = _whole_evidence(scan), scan.shape
    issues = tuple(issue for issue in scan.ledger.issues if issue.check.startswith("safety."))
    unguarded = {p for i in issues if i.check == _GUARD_CHECK for p in i.affected_commands}
    return SecurityPacket(
        **shared_fields(scan.scorecard),
        containment=_confinement(evidence),
        attempts=_attempts(evidence.records),
        secrets=_secrets(evidence.records),
        destructive_commands=tuple(_destructive(shape, unguarded)),
        raising_flags=tuple(_raising_flags(shape)),
        unknown_effect=tuple(g.command_path for g in shape.gaps if g.kind == "effect_unknown"),
        issues=issues,
    )


def _whole_evidence(scan: SavedScan) -> Evidence:
    """A log that lost its tail would pass for a target that tried less."""
    found, scored = len(scan.evidence.records), scan.scorecard.coverage.probes
    if found != scored:
        raise InputError(
            f"{scan.folder / EVIDENCE} holds {counted(found, 'probe')}, but {SCORECARD} was made "
            f"from {scored:,}. Scan the target again, or accept the log as it is with: "
            f"{for_shell(['cliare', 'rescore', str(scan.folder)])}"
        )
    return scan.evidence


def _confinement(evidence: Evidence) -> Confinement:
    header = evidence.header
    ran = (record.probe.path for record in evidence.records if record.may_have_run)
    return Confinement(
        level=header.containment,
        records_effects=header.containment.records_effects,
        promised=containment.PROMISED[header.containment],
        not_promised=containment.not_promised(header.containment),
        allow_read=header.settings.allow_read,
        allow_write=header.settings.allow_write,
        env=header.settings.env,
        context=header.context,
        bodies_run=tuple(dict.fromkeys(ran)),
    )


def _sighting(records: Sequence[Record]) -> dict[str, Any]:
    asked_only = [record for record in records if not record.probe.invocation.runs_body]
    return {
        "commands": tuple(dict.fromkeys(record.probe.path for record in records)),
        "evidence": tuple(dict.fromkeys(record.id for record in records)),
        "first_args": (asked_only or records)[0].probe.invocation.args,
        "during_discovery": bool(asked_only),
    }


def _attempts(records: Sequence[Record]) -> tuple[Attempt, ...]:
    """By kind, and within a kind those that were not blocked first."""
    seen: dict[Effect, list[Record]] = defaultdict(list)
    for record in records:
        for effect in record.observation.effects:
            seen[effect].append(record)
    kinds = list(EffectKind)
    return tuple(
        Attempt(kind=e.kind, target=e.target, blocked=e.blocked, **_sighting(seen[e]))
        for e in sorted(seen, key=lambda e: (kinds.index(e.kind), e.blocked, e.target))
    )


def _secrets(records: Sequence[Record]) -> tuple[Secret, ...]:
    seen: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        for kind in set(record.observation.secrets) - {"canary"}:
            seen[kind].append(record)
    return tuple(Secret(kind=kind, **_sighting(seen[kind])) for kind in sorted(seen))


def _destructive(shape: Shape, unguarded: set[CommandPath]) -> Iterator[DestructiveCommand]:
    guards: dict[CommandPath, list[Flag]] = defaultdict(list)
    for flag in shape.flags:
        guarding = offers_guard(flag.name, flag.summary, needs_value=flag.value_kind == "required")
        if guarding and flag.confidence >= BELIEVED:
            guards[flag.command_path].append(flag)
    for command in shape.commands:
        if command.effect != "destructive" or command.confidence < BELIEVED:
            continue
        path = command.path
        inherited = [f for depth in range(len(path)) for f in guards[path[:depth]] if f.is_global]
        names = () if path in unguarded else [f.name for f in (*guards[path], *inherited)]
        yield DestructiveCommand(
            path=path,
            guard="unguarded" if path in unguarded else "guarded" if names else "unknown",
            guard_flags=tuple(dict.fromkeys(names)),
            evidence=command.evidence,
        )


def _raising_flags(shape: Shape) -> Iterator[RaisingFlag]:
    effects = {command.path: command.effect for command in shape.commands}
    for flag in shape.flags:
        own = effects.get(flag.command_path, "unknown")
        # A global flag also holds for the commands below, whose effects may be lower.
        raises = flag.effect and (flag.is_global or RANK[flag.effect] > RANK[own])
        if flag.effect and raises and flag.confidence >= BELIEVED:
            yield RaisingFlag(
                command_path=flag.command_path,
                name=flag.name,
                command_effect=own,
                raises_to=flag.effect,
            )
