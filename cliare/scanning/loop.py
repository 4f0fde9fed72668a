"""Runs what the planner admits, and commits the answers in the order of admission."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence, Set
from concurrent.futures import Future, wait
from dataclasses import replace

from cliare.infer.reach import strayed
from cliare.model.evidence import Probe, Record
from cliare.model.evidence_file import TextPool
from cliare.model.observation import EffectKind, Invocation, Observation, TimedOut
from cliare.plan.planner import Planner
from cliare.scanning.events import Listener, ProbeCommitted, ProbingEnded
from cliare.scanning.log import EvidenceLog
from cliare.scanning.runner import Runner

#: After this many retries that also timed out, the target is at fault and not the machine's load.
FUTILE_RETRIES = 3


class ProbeLoop:
    def __init__(self, planner: Planner, runner: Runner, listener: Listener) -> None:
        self._planner = planner
        self._runner = runner
        self._listener = listener
        self._admitted = deque(planner.admit())
        self._running: deque[tuple[Probe, Future[Observation]]] = deque()
        self._texts = TextPool()
        self._done = 0
        self._futile_retries = 0

    def replay(self, records: Sequence[Record], retried: Set[str]) -> int:
        """Commits logged records for as long as they are what the planner asks for."""
        for record in records:
            if not self._admitted or self._admitted[0] != record.probe:
                break
            self._admitted.popleft()
            if record.id in retried and isinstance(record.observation.ended, TimedOut):
                self._futile_retries += 1
            self._commit(record)
        return self._done

    def run(self, log: EvidenceLog) -> None:
        try:
            while self._admitted or self._running:
                while self._admitted:
                    probe = self._admitted.popleft()
                    self._running.append((probe, self._runner.submit(probe.invocation)))
                self._settle_oldest(log)
        finally:
            for _, future in self._running:
                future.cancel()
        self._listener(ProbingEnded(self._done, self._planner.stop_reason))

    def _settle_oldest(self, log: EvidenceLog) -> None:
        probe, future = self._running.popleft()
        seen, attempts = future.result(), 1
        starved = isinstance(seen.ended, TimedOut) and not seen.ended.slept
        if starved and self._futile_retries < FUTILE_RETRIES and self._planner.may_run_twice(probe):
            seen, attempts = self._retry_alone(probe.invocation, seen), 2
        record = Record(f"p{self._done + 1}", probe, self._texts.share(seen))
        self._commit(record)
        log.append(replace(record, strayed=strayed(self._planner.knowledge, record)), attempts)
        remaining = len(self._admitted) + len(self._running) + self._planner.pending
        commands = self._planner.knowledge.command_count
        self._listener(ProbeCommitted(record, self._done, remaining, commands))

    def _retry_alone(self, invocation: Invocation, first: Observation) -> Observation:
        """The other probes may have starved this one, so they are let finish first."""
        wait([future for _, future in self._running])
        second = self._runner.submit(invocation).result()
        if isinstance(second.ended, TimedOut):
            self._futile_retries += 1
        # What the first try attempted still happened. What it left behind, we caused by ending it.
        ours = (EffectKind.LEFTOVER_PROCESS, EffectKind.SCRATCH_FILE)
        attempted = [e for e in first.effects if e.kind not in ours and e not in second.effects]
        return replace(second, effects=(*second.effects, *attempted))

    def _commit(self, record: Record) -> None:
        self._planner.commit(record)
        self._done += 1
        self._admitted.extend(self._planner.admit())
