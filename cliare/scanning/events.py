"""What a scan tells its listener. The scan itself prints nothing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cliare.model.evidence import Record, Run, StopReason


@dataclass(frozen=True, slots=True)
class ScanStarted:
    run: Run
    log: Path
    jobs: int


@dataclass(frozen=True, slots=True)
class ProbeReplayed:
    """A probe of an interrupted scan was taken from its log."""

    done: int
    logged: int


@dataclass(frozen=True, slots=True)
class ScanResumed:
    #: How many probes were taken from the log.
    probes: int


@dataclass(frozen=True, slots=True)
class ResumeDeclined:
    reason: str


@dataclass(frozen=True, slots=True)
class ProbeCommitted:
    record: Record
    done: int
    #: Probes that are running or known to be waiting. More may yet be found.
    remaining: int
    commands: int


@dataclass(frozen=True, slots=True)
class ProbingEnded:
    probes: int
    stop_reason: StopReason


@dataclass(frozen=True, slots=True)
class ScanInterrupted:
    log: Path


@dataclass(frozen=True, slots=True)
class WorkerRefused:
    """A cluster's worker gets no probes, and the scan goes on with the others."""

    worker: str
    reason: str


Milestone = (
    ScanStarted | ScanResumed | ResumeDeclined | WorkerRefused | ProbingEnded | ScanInterrupted
)
Step = ProbeCommitted | ProbeReplayed
Event = Milestone | Step
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a scan that nobody watches."""
