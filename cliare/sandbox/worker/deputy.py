"""Makes a system call for a probe, where Landlock would refuse the probe itself.

Landlock can only open a whole folder that exists. Opening /tmp would leave the listener as the one
guard of other programs' files there. So it stays closed, and the worker makes the few calls that
are allowed, on paths that it has pinned down, with the probe's umask and no capabilities.
"""

from __future__ import annotations

import errno
import fcntl
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from . import kernel
from .call import AT_FDCWD, DONE, NOT_YET, Call, Ruling
from .processes import read_proc

_RENAME_NOREPLACE = 1


class FailedError(Exception):
    """The call failed as it would have for the probe, which is no refusal of ours."""

    def __init__(self, code: int) -> None:
        self.code = code


def open_file(call: Call, path: str, flags: int, mode: int) -> Ruling:
    with _as_caller(call), _pinned(path) as place:
        try:
            # Opening a FIFO may block, which the worker must never do.
            fd = os.open(place, flags | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY, mode & 0o7777)
        except OSError as error:
            awaits_reader = error.errno == errno.ENXIO and not flags & os.O_NONBLOCK
            if awaits_reader and stat.S_ISFIFO(os.lstat(place).st_mode):
                return NOT_YET
            raise
    return _handed_over(fd, flags)


def reopen(call: Call, held: int, flags: int) -> Ruling:
    """Opens the file behind one of the worker's descriptors."""
    with _as_caller(call):
        fd = os.open(f"/proc/self/fd/{held}", flags & ~os.O_CREAT | os.O_NONBLOCK | os.O_NOCTTY)
    return _handed_over(fd, flags)


def _handed_over(fd: int, flags: int) -> Ruling:
    if not flags & os.O_NONBLOCK:
        fcntl.fcntl(fd, fcntl.F_SETFL, fcntl.fcntl(fd, fcntl.F_GETFL) & ~os.O_NONBLOCK)
    return Ruling(0, fd=fd, inheritable=not flags & os.O_CLOEXEC)


def change(call: Call, paths: Mapping[int, str], *, new_name: bool) -> Ruling:
    """Makes the call on `paths`, given by argument. The last of them may be a `new_name`."""
    with _as_caller(call), ExitStack() as stack:
        places = {at: os.fsencode(stack.enter_context(_pinned(path))) for at, path in paths.items()}
        if call.name.startswith("rename"):
            flags = call.integer(4) if call.name == "renameat2" else 0
            # Another program may have taken the name since we looked.
            flags |= _RENAME_NOREPLACE if new_name else 0
            source, destination = places.values()
            kernel.syscall("renameat2", AT_FDCWD, source, AT_FDCWD, destination, flags)
        elif call.name.startswith("link"):
            source, destination = places.values()
            kernel.syscall("linkat", AT_FDCWD, source, AT_FDCWD, destination, 0)
        else:
            if call.name.startswith("symlink"):
                places[0] = os.fsencode(call.text(0))
            kernel.syscall(call.name, *(places.get(at, arg) for at, arg in enumerate(call.args)))
    return DONE


@contextmanager
def _pinned(path: str) -> Iterator[str]:
    """Gives a path to the same place that no change of a link on the way can lead elsewhere."""
    folder, name = os.path.split(path)
    fd = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        if os.readlink(f"/proc/self/fd/{fd}") != folder:
            raise OSError(errno.ENOENT, "the folder has moved")
        yield f"/proc/self/fd/{fd}/{name}"
    finally:
        os.close(fd)


@contextmanager
def _as_caller(call: Call) -> Iterator[None]:
    status = read_proc(f"{call.thread}/status")
    ours = os.umask(int(status.partition(b"\nUmask:")[2].split()[0], 8))
    try:
        with kernel.without_capabilities():
            yield
    except OSError as error:
        raise FailedError(error.errno or errno.EIO) from None
    finally:
        os.umask(ours)
