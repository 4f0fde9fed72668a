"""What goes into the sandbox and what comes out of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

Terminal = Literal["pipe", "pty"]

#: Bytes kept of each stream. A target that prints more is stopped.
OUTPUT_LIMIT = 1024 * 1024
#: The width that every probe is given. Wide, so that few pages wrap or cut their rows.
COLUMNS = 200


class Containment(StrEnum):
    """The sandbox levels, strongest first."""

    FULL = "landlock_and_listener"
    LISTENER = "listener_only"
    DENY = "landlock_and_deny_filter"
    ENVIRONMENT = "environment_only"

    @property
    def records_effects(self) -> bool:
        return self in (Containment.FULL, Containment.LISTENER)


class EffectKind(StrEnum):
    WRITE = "write"
    METADATA = "metadata"
    CONNECT = "connect"
    SIGNAL = "signal"
    #: A machine-wide call, such as mount or ptrace.
    SYSTEM = "system"
    LEFTOVER_PROCESS = "leftover_process"
    #: A file left in the probe's own HOME, working folder or TMPDIR, or left in /tmp.
    SCRATCH_FILE = "scratch_file"
    #: Of a hidden path. Reads are not watched, so this is only ever among the `refused`.
    READ = "read"


@dataclass(frozen=True, slots=True)
class Effect:
    """Something a probe did or tried. `target` holds no process id or scratch path."""

    kind: EffectKind
    target: str
    blocked: bool


@dataclass(frozen=True, slots=True)
class Exited:
    code: int


@dataclass(frozen=True, slots=True)
class Signalled:
    #: A name such as SIGSEGV, since the numbers differ between systems.
    signal: str


@dataclass(frozen=True, slots=True)
class TimedOut:
    #: It was seen asleep for most of its time, so no lack of processor or disk held it up. This
    #: decides only whether to try again, and is not logged.
    slept: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Flooded:
    """Stopped for printing more than OUTPUT_LIMIT."""


@dataclass(frozen=True, slots=True)
class WaitedForKey:
    """Stopped while it sat waiting for input from its terminal."""


@dataclass(frozen=True, slots=True)
class NotStarted:
    reason: str


Ending = Exited | Signalled | TimedOut | Flooded | WaitedForKey | NotStarted


@dataclass(frozen=True, slots=True)
class Invocation:
    """One run of the target. `args` follow the target's own argv."""

    args: tuple[str, ...]
    terminal: Terminal = "pipe"
    #: Give the target a stdout whose reader has already gone.
    closed_stdout: bool = False
    #: The command's body is meant to run, so a context's credentials and addresses are given to it.
    runs_body: bool = False
    #: A program of the system to start in place of the target.
    program: str | None = None

    def argv(self, *target: str) -> tuple[str, ...]:
        return (self.program, *self.args) if self.program else (*target, *self.args)


@dataclass(frozen=True, slots=True)
class Observation:
    """What one run did. The text is decoded and redacted, with placeholders for scratch paths.

    Escapes and line ends are as the target printed them. Under a pty all text is in `stdout`.
    """

    ended: Ending
    stdout: str = ""
    stderr: str = ""
    duration_ms: int = 0
    effects: tuple[Effect, ...] = ()
    #: The kind of each credential that was redacted from the text, such as "github-token".
    secrets: tuple[str, ...] = ()
    #: For a run that failed, what it shows that we refused, beyond the blocked effects.
    refused: tuple[Effect, ...] = ()

    @property
    def refusals(self) -> tuple[Effect, ...]:
        """All that the sandbox is known to have denied it while it ran."""
        blocked = (
            e for e in self.effects if e.blocked and e.kind is not EffectKind.LEFTOVER_PROCESS
        )
        return (*blocked, *self.refused)
