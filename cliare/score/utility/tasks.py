"""The tasks that the evidence can answer, drawn from the shape."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from cliare.infer.commands import CommandClaims
from cliare.infer.flags import FlagClaim
from cliare.infer.inference import Inference
from cliare.model.evidence import Purpose, Record
from cliare.model.shape import BELIEVED
from cliare.observe.bodies import Result

Kind = Literal["find_command", "build_call", "parse_result", "recover_from_typo"]

#: Of each kind. They are chosen by a hash of the path, so a new command seldom shifts them.
MOST_TASKS = 200


@dataclass(frozen=True, slots=True)
class Task:
    kind: Kind
    claims: CommandClaims
    #: The flag that the call has to use.
    flag: FlagClaim | None = None
    #: The plain run whose result is wanted, or the mistyped call.
    record: Record | None = None


def _lot(*words: str) -> bytes:
    return hashlib.sha256("\0".join(words).encode()).digest()


def draw_tasks(inference: Inference) -> dict[Kind, list[Task]]:
    believed = [c.path for c in inference.shape.commands if c.confidence >= BELIEVED]
    tasks: dict[Kind, list[Task]] = {}
    for path in sorted(believed, key=lambda path: _lot(*path)):
        for task in _tasks_for(inference, inference.commands[path]):
            if len(tasks.setdefault(task.kind, [])) < MOST_TASKS:
                tasks[task.kind].append(task)
    return dict(sorted(tasks.items()))


def _tasks_for(inference: Inference, claims: CommandClaims) -> Iterator[Task]:
    node = claims.node
    for record in node.of(Purpose.NEAR_MISS):
        yield Task("recover_from_typo", claims, record=record)
    if not node.helps or node.is_help_command or inference.facts.grammar(node).is_group:
        return
    if node.path:
        yield Task("find_command", claims)
    # Stale flags are among them: an agent that reads the page cannot tell.
    flags = [
        claim
        for claim in inference.flags.get(node.path, [])
        if claim.listed.advertised and claim.flag.name not in ("--help", "-h")
    ]
    yield Task("build_call", claims, min(flags, key=lambda c: _lot(c.flag.name), default=None))
    ran = [body.record for body in claims.bodies if body.result is Result.RAN]
    if ran and ran[0].observation.stdout.strip():
        yield Task("parse_result", claims, record=ran[0])
