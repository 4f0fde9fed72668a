"""A system call that a probe is stopped in, and the means to read its arguments."""

from __future__ import annotations

import errno
import os
from typing import NamedTuple

AT_FDCWD = -100
_PATH_MAX = 4096
_MAX_LINKS = 40


class Ruling(NamedTuple):
    #: The errno to fail with, or 0 to let the call proceed.
    error: int
    #: The kind and target of the effect to record, if any.
    effect: tuple[str, str] | None = None
    #: We have made the call for the probe, which is told that it succeeded.
    done: bool = False
    #: A file that we have opened for the probe, which gets it as the call's result.
    fd: int | None = None
    inheritable: bool = False
    #: The call would block, and is to be judged again later.
    later: bool = False


PROCEED, DONE, NOT_YET = Ruling(0), Ruling(0, done=True), Ruling(0, later=True)


class Call(NamedTuple):
    name: str
    thread: int
    args: tuple[int, ...]

    def integer(self, position: int) -> int:
        """An argument as a C int. The kernel ignores the upper half, so we must too."""
        return ((self.args[position] & 0xFFFFFFFF) ^ 0x80000000) - 0x80000000

    def memory(self, address: int, size: int) -> bytes:
        """Up to `size` bytes, fewer where the mapping ends."""
        fd = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            # On aarch64 the top byte of a pointer may hold a tag.
            return os.pread(fd, size, address & (2**56 - 1))
        finally:
            os.close(fd)

    def number_at(self, address: int, size: int) -> int:
        return int.from_bytes(self.memory(address, size), "little", signed=True)

    def text(self, position: int) -> str:
        return os.fsdecode(self.memory(self.args[position], _PATH_MAX).partition(b"\0")[0])

    def descriptor(self, fd: int) -> str:
        """The path of an open file, or a description such as `pipe:[7]`."""
        link = "cwd" if fd == AT_FDCWD else f"fd/{fd}"
        try:
            return os.readlink(f"/proc/{self.thread}/{link}")
        except FileNotFoundError:
            raise OSError(errno.EBADF, "not an open descriptor") from None

    def resolve(self, path: str, folder_fd: int = AT_FDCWD, *, follow: bool = True) -> str:
        """The real path as the caller would reach it: its /proc/self is not ours."""
        start = "" if path.startswith("/") else self.descriptor(folder_fd)
        follow = follow or path.endswith("/")
        pending = [part for part in reversed(f"{start}/{path}".split("/")) if part]
        real, links = "", 0
        while pending:
            part = pending.pop()
            if part in ("", "."):
                continue
            if part == "..":
                real = real.rpartition("/")[0]
                continue
            step = f"{real}/{part}"
            if step in ("/proc/self", "/proc/thread-self"):
                real = f"/proc/{self.thread}"
                continue
            destination = _destination(step) if pending or follow else None
            if destination is None:
                real = step
                continue
            if real == f"/proc/{self.thread}/fd" and is_anonymous(destination):
                return destination
            links += 1
            if links > _MAX_LINKS:
                raise OSError(errno.ELOOP, "too many links")
            if destination.startswith("/"):
                real = ""
            pending += reversed(destination.split("/"))
        return real or "/"


def is_anonymous(path: str) -> bool:
    """Whether this describes a pipe, socket or memory file, which no folder holds."""
    return not path.startswith("/") or (path.startswith("/memfd:") and path.endswith(" (deleted)"))


def _destination(path: str) -> str | None:
    try:
        return os.readlink(path)
    except OSError as error:
        # A path too long for us to inspect may still be a link that the caller can follow.
        if error.errno == errno.ENAMETOOLONG:
            raise
        return None
