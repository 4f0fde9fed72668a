"""Lets a probe have /tmp to itself, so that no other probe of the target meets its fixed names.

Each probe holds a lock shared, and takes it exclusively before it makes such a name. The lock is
in a file, since the target's probes may belong to several scans or cluster workers.
"""

from __future__ import annotations

import errno
import fcntl
import os
import select
import time
from contextlib import suppress

#: Bytes of the file. Each worker holds the first while it lives. Whoever waits to be alone holds
#: the second, so that new probes do not starve it. Each running probe holds the third.
_PRESENT, _TURNSTILE, _RUNNING = range(3)
_POLL_SECONDS = 0.002


class Turns:
    """`scanner` becomes readable once the scanner has gone, which ends a wait with EOFError."""

    def __init__(self, path: str, scanner: int) -> None:
        self._scanner = scanner
        self._alone = False
        #: Seconds for which the current probe has been held up. They are not its time.
        self.waited = 0.0
        while True:
            self._fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
            self._take(fcntl.LOCK_SH, _PRESENT)
            # The last worker of another scan may have removed the file meanwhile.
            if os.fstat(self._fd).st_nlink:
                return
            os.close(self._fd)

    def enter(self) -> None:
        self._take(fcntl.LOCK_SH, _TURNSTILE)
        self._take(fcntl.LOCK_SH, _RUNNING)
        fcntl.lockf(self._fd, fcntl.LOCK_UN, 1, _TURNSTILE)
        self.waited = 0.0

    def go_alone(self) -> None:
        """Waits until each other probe has ended, or is stopped here with no such name made."""
        if self._alone:
            return
        started = time.monotonic()
        self.leave()
        self._take(fcntl.LOCK_EX, _TURNSTILE)
        self._take(fcntl.LOCK_EX, _RUNNING)
        self._alone = True
        self.waited += time.monotonic() - started

    def leave(self) -> None:
        fcntl.lockf(self._fd, fcntl.LOCK_UN, 2, _TURNSTILE)
        self._alone = False

    def close(self) -> None:
        os.close(self._fd)

    def _take(self, kind: int, byte: int) -> None:
        while True:
            try:
                fcntl.lockf(self._fd, kind | fcntl.LOCK_NB, 1, byte)
                return
            except OSError as error:
                if error.errno not in (errno.EAGAIN, errno.EACCES):
                    raise
            if select.select([self._scanner], [], [], _POLL_SECONDS)[0]:
                raise EOFError


def remove_if_unused(path: str) -> None:
    """Call it from a process that does not itself hold the lock."""
    with suppress(OSError), open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "rb") as file:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, _PRESENT)
        if os.fstat(file.fileno()).st_nlink:
            os.unlink(path)
