"""Finds, counts and ends the processes of a probe.

On Linux the worker is a subreaper that runs one probe at a time, so those processes are exactly
its descendants, however they detach.
"""

from __future__ import annotations

import os
import signal
import time
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from .protocol import PROCESS_LIMIT

#: A process in uninterruptible sleep cannot be made to exit, so the sweep has to end somewhere.
_SWEEP_SECONDS = 5.0
#: Some container runtimes show a /proc/loadavg whose last process id never moves.
_RECOUNT_SECONDS = 0.5


class Process(NamedTuple):
    pid: int
    name: str
    state: str
    parent: int
    group: int
    session: int


def read_proc(path: str) -> bytes:
    fd = os.open(f"/proc/{path}", os.O_RDONLY)
    try:
        return os.read(fd, 65536)
    finally:
        os.close(fd)


def describe(pid: int) -> Process | None:
    """Also takes a thread's id."""
    try:
        head, _, tail = read_proc(f"{pid}/stat").rpartition(b")")
        state, parent, group, session = tail.split(None, 4)[:4]
    except (OSError, ValueError):
        return None
    name = os.fsdecode(head.partition(b"(")[2])
    return Process(pid, name, state.decode(), int(parent), int(group), int(session))


def all_processes() -> list[Process]:
    found = (describe(int(name)) for name in os.listdir("/proc") if name.isdigit())
    return [process for process in found if process]


def below(ancestors: Iterable[int], processes: list[Process]) -> list[Process]:
    children: dict[int, list[Process]] = {}
    for process in processes:
        children.setdefault(process.parent, []).append(process)
    found: list[Process] = []
    pending = list(ancestors)
    while pending:
        generation = children.pop(pending.pop(), [])
        found += generation
        pending += (process.pid for process in generation)
    return found


def descendants() -> list[Process]:
    return below([os.getpid()], all_processes())


def is_descendant(process: Process) -> bool:
    # An ancestor may exit during the walk, after which the chain is a different one.
    for _ in range(3):
        current = describe(process.pid)
        while current and current.parent not in (0, os.getpid()):
            current = describe(current.parent)
        if current:
            return current.parent != 0
    return False


class Family:
    """The process that a probe started, and everything started by that."""

    def __init__(self, leader: int, *, linux: bool) -> None:
        self._leader = leader
        self._linux = linux
        self._counted = 1
        self._last_pid_counted = leader
        self._next_count = time.monotonic() + _RECOUNT_SECONDS
        #: The leader's wait status, once it has ended.
        self.status: int | None = None

    def reap(self) -> bool:
        """Collects the processes that have ended. Returns whether any remain."""
        try:
            while True:
                pid, status = os.waitpid(-1, os.WNOHANG)
                if pid == 0:
                    return True
                if pid == self._leader:
                    self.status = status
        except ChildProcessError:
            return not self._linux and self._signal_group(0)

    def is_too_large(self) -> bool:
        if not self._linux:
            return False
        # Counting reads all of /proc, so wait until enough ids have been handed out to matter.
        last_pid = int(read_proc("loadavg").split()[-1])
        at_most = self._counted + abs(last_pid - self._last_pid_counted)
        if at_most <= PROCESS_LIMIT and time.monotonic() < self._next_count:
            return False
        self._next_count = time.monotonic() + _RECOUNT_SECONDS
        self._counted, self._last_pid_counted = len(descendants()), last_pid
        return self._counted > PROCESS_LIMIT

    def is_asleep(self) -> bool:
        """No thread is running, or waiting for a processor or a disk."""
        if not self._linux:
            return False
        try:
            ids = [tid for each in descendants() for tid in os.listdir(f"/proc/{each.pid}/task")]
        except OSError:
            return False
        return all(thread and thread.state not in "RD" for thread in map(describe, map(int, ids)))

    def leftovers(self) -> set[str]:
        """Names only the topmost, since a daemon's own children come and go."""
        if not self._linux:
            return {"a child process"}
        return {process.name for process in descendants() if process.parent == os.getpid()}

    def kill(self) -> None:
        deadline = time.monotonic() + _SWEEP_SECONDS
        if self.status is None:
            self._signal_group(signal.SIGKILL)
        while self.reap() and time.monotonic() < deadline:
            if self._linux:
                kill_all(descendants())
            else:
                self._signal_group(signal.SIGKILL)
                if self.status is not None:
                    # The rest of the group is init's to reap.
                    return
            time.sleep(0.001)

    def _signal_group(self, number: int) -> bool:
        try:
            os.killpg(self._leader, number)
        except OSError:
            return False
        return True


def kill_all(processes: list[Process]) -> None:
    """For processes in a probe's sessions, whose groups can hold no outsider."""
    # Unlike a list of ids, a signal to a group cannot be outrun by forking.
    for group in {process.group for process in processes} - {0, 1, os.getpgrp()}:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    for process in processes:
        with suppress(OSError):
            os.kill(process.pid, signal.SIGKILL)
