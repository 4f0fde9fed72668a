"""Collects what one of the user's own calls prints, and takes the credentials out of it."""

from __future__ import annotations

import os
import re
import selectors
import subprocess

from cliare.model.decode import decode
from cliare.sandbox.environment import looks_secret, without_values

#: A pipe holds at most this much, so more comes only from a process that left the group.
_PIPE_BYTES = 1024 * 1024
#: Names such as XDG_SESSION_TYPE look secret, and hold words like `true` that any output may use.
_SHORTEST_SECRET = 8
#: Colour costs tokens, and can split a credential in two.
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Capture(selectors.DefaultSelector):
    """Output past the limit is read and dropped, since stopping a write halfway does harm."""

    def __init__(self, process: subprocess.Popen[bytes], limit: int) -> None:
        super().__init__()
        self.kept = bytearray(), bytearray()
        self.overflowed = False
        self._limit = limit
        for pipe, kept in zip((process.stdout, process.stderr), self.kept, strict=True):
            assert pipe is not None
            self.register(pipe, selectors.EVENT_READ, kept)

    def read(self, patience: float) -> int:
        count = 0
        for key, _ in self.select(patience):
            data = os.read(key.fd, 65536)
            if not data:
                self.unregister(key.fileobj)
            room = self._limit - len(key.data)
            key.data.extend(data[:room])
            self.overflowed |= len(data) > room
            count += len(data)
        return count

    def drain(self) -> None:
        left = 2 * _PIPE_BYTES
        while left > 0 and (count := self.read(0)):
            left -= count


def without_secrets(data: bytearray) -> str:
    secrets = {
        name: value
        for name, value in os.environ.items()
        if len(value) >= _SHORTEST_SECRET and looks_secret(name, value)
    }
    return without_values(_ESCAPES.sub("", decode(bytes(data))), secrets)
