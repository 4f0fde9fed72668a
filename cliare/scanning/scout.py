"""Keeps the jobs busy while the scan waits for one slow probe.

The planner takes answers in order, so one probe that sleeps holds up all that it would admit next.
A scout is a second planner, which assumes that the slow probe will time out and runs ahead. The
real planner never hears of that guess. It only finds some of its probes already answered, so the
plan is the same with a scout as without.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from cliare.model.evidence import CommandPath, Probe, Purpose, Record, Run
from cliare.model.observation import Invocation, Observation, TimedOut
from cliare.plan.planner import Planner
from cliare.scanning.runner import Runner

Running = tuple[Probe, Future[Observation]]


class Scout:
    def __init__(self, run: Run, runner: Runner) -> None:
        self._run = run
        self._runner = runner
        #: Probes that were started ahead, and that the real planner has not yet asked for.
        self._ahead: defaultdict[Invocation, deque[Future[Observation]]] = defaultdict(deque)

    def submit(self, invocation: Invocation) -> Future[Observation]:
        """For the real planner: the run that was started ahead, or else a new one."""
        ahead = self._ahead.get(invocation)
        return ahead.popleft() if ahead else self._runner.submit(invocation)

    def halt(self) -> list[Future[Observation]]:
        """Cancels what has not started. Returns the rest."""
        for invocation, futures in self._ahead.items():
            self._ahead[invocation] = deque(future for future in futures if not future.cancel())
        return [future for futures in self._ahead.values() for future in futures]

    def explore(self, records: Iterable[Record], running: list[Running], patience: float) -> None:
        """Runs ahead until the first of the running probes ends, or nothing is left to run.

        A probe that takes `patience` seconds is taken to time out.
        """
        slow = running[0][1]
        planner, count = Planner(self._run), 0
        planner.admit()
        for record in records:
            if slow.done():
                return
            planner.commit(record)
            planner.admit()
            count += 1
        start = self._starter()
        flying: deque[tuple[Probe, Future[Observation] | None]] = deque(running)
        unread: list[CommandPath] = []
        while flying and not slow.done():
            probe, future = flying.popleft()
            if future and future is not slow:
                wait([future, slow], patience, FIRST_COMPLETED)
            answered = future and future.done() and not future.exception()
            if not answered and probe.purpose is Purpose.HELP:
                unread.append(probe.path)
            count += 1
            seen = future.result() if future and answered else Observation(TimedOut())
            planner.commit(Record(f"p{count}", probe, seen))
            for each in planner.admit():
                flying.append((each, start(each.invocation) if _is_safe(each, unread) else None))

    def _starter(self) -> Callable[[Invocation], Future[Observation]]:
        """Gives a function that starts a probe, unless an earlier exploration has."""
        earlier = {invocation: deque(futures) for invocation, futures in self._ahead.items()}

        def start(invocation: Invocation) -> Future[Observation]:
            if earlier.get(invocation):
                return earlier[invocation].popleft()
            self._ahead[invocation].append(self._runner.submit(invocation))
            return self._ahead[invocation][-1]

        return start


def _is_safe(probe: Probe, unread: list[CommandPath]) -> bool:
    """A page that is still to come may say that its command writes, so that command waits."""
    return not any(probe.path[: len(path)] == path for path in unread)
