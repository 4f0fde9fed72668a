"""Lets a probe have /tmp to itself, so that no other probe of the target meets its fixed names.

Each probe holds a lock shared, and needs it exclusively before it makes such a name. The lock is
in a file, since the target's probes may belong to several scans or cluster workers. A probe never
waits once it has started: it may hold a lock that the others want, and its own clocks would run on.
"""

from __future__ import annotations

import errno
import fcntl
import os
import select
from contextlib import suppress

#: Bytes of the file. Each worker holds the first while it lives. Whoever waits to be alone holds
#: the second, so that new probes do not starve it. Each running probe holds the third.
_PRESENT, _TURNSTILE, _RUNNING = range(3)
_POLL_SECONDS = 0.002


class CrowdedError(Exception):
    """The probe must be alone and is not. It has to be stopped, and run again from its start."""


class Turns:
    """`scanner` becomes readable once the scanner has gone, which ends a wait with EOFError."""

    def __init__(self, path: str, scanner: int) -> None:
        self._scanner = scanner
        #: The last probe had to be alone, so the next one starts that way.
        self._expects_alone = False
        while True:
            self._fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            self._take(fcntl.LOCK_SH, _PRESENT)
            # The last worker of another scan may have removed the file meanwhile.
            if os.fstat(self._fd).st_nlink:
                return
            os.close(self._fd)

    def enter(self) -> None:
        kind = fcntl.LOCK_EX if self._expects_alone else fcntl.LOCK_SH
        self._take(kind, _TURNSTILE)
        self._take(kind, _RUNNING)
        fcntl.lockf(self._fd, fcntl.LOCK_UN, 1, _TURNSTILE)
        self._expects_alone = False

    def go_alone(self) -> None:
        """Keeps other probes from starting. Raises CrowdedError if one is running."""
        self._expects_alone = True
        if not self._try(fcntl.LOCK_EX, _RUNNING):
            raise CrowdedError

    def leave(self) -> None:
        fcntl.lockf(self._fd, fcntl.LOCK_UN, 2, _TURNSTILE)

    def close(self) -> None:
        os.close(self._fd)

    def _take(self, kind: int, byte: int) -> None:
        while not self._try(kind, byte):
            if select.select([self._scanner], [], [], _POLL_SECONDS)[0]:
                raise EOFError

    def _try(self, kind: int, byte: int) -> bool:
        try:
            fcntl.lockf(self._fd, kind | fcntl.LOCK_NB, 1, byte)
        except OSError as error:
            if error.errno not in (errno.EAGAIN, errno.EACCES):
                raise
            return False
        return True


def remove_if_unused(path: str) -> None:
    """Call it from a process that does not itself hold the lock."""
    with suppress(OSError), open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "rb") as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _PRESENT)
        if os.fstat(file.fileno()).st_nlink:
            os.unlink(path)
