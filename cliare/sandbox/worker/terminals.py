"""The terminals that a probe opens for itself. The rest of /dev/pts is the user's."""

from __future__ import annotations

import errno
import fcntl
import os
import struct

from . import deputy
from .call import Call, Ruling
from .temporaries import is_same_file

MULTIPLEXERS = ("/dev/ptmx", "/dev/pts/ptmx")
_TIOCGPTN = 0x80045430
_MOST_TERMINALS = 64


class Terminals:
    def __init__(self) -> None:
        #: By path: a descriptor that shows whether the path is still the same terminal.
        self._held: dict[str, int] = {}

    def open(self, call: Call, path: str, flags: int) -> Ruling:
        """Makes a new terminal, and gives the probe its master."""
        for gone in [path for path in self._held if not self.owns(path)]:
            os.close(self._held.pop(gone))
        if len(self._held) >= _MOST_TERMINALS:
            return Ruling(errno.ENOSPC, ("system", f"more than {_MOST_TERMINALS} terminals"))
        ruling = deputy.open_file(call, path, flags, 0)
        assert ruling.fd is not None
        (number,) = struct.unpack("I", fcntl.ioctl(ruling.fd, _TIOCGPTN, bytes(4)))
        self._held[f"/dev/pts/{number}"] = os.open(f"/dev/pts/{number}", os.O_PATH)
        return ruling

    def owns(self, path: str) -> bool:
        return path in self._held and is_same_file(self._held[path], path)

    def close(self) -> None:
        while self._held:
            os.close(self._held.popitem()[1])
