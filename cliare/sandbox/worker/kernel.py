"""The Linux calls that Python has no wrapper for. Importing this module makes none."""

from __future__ import annotations

import ctypes
import errno
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from .syscalls import NATIVE

_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522
_SECCOMP_SET_MODE_FILTER = 1
_FLAG_SPEC_ALLOW = 4
_FLAG_NEW_LISTENER = 8
_FLAG_WAIT_KILLABLE_RECV = 32
_LANDLOCK_ASK_VERSION = 1


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _call(function: str, *args: int | bytes) -> int:
    # These functions are variadic, so a plain int would leave half of its register undefined.
    words = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
    result: int = getattr(_libc(), function)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def syscall(name: str, *args: int | bytes) -> int:
    if NATIVE is None:
        raise OSError(errno.ENOSYS, "no system call table for this processor")
    return _call("syscall", NATIVE.numbers[name], *args)


def adopt_orphans() -> None:
    _call("prctl", _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def drop_privileges() -> None:
    """Binds the calling thread. Under no_new_privs, exec gives root no capability back."""
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    syscall("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


@contextmanager
def without_capabilities() -> Iterator[None]:
    """Sets the calling thread's capabilities aside for a while."""
    header = struct.pack("Ii", _CAPABILITY_VERSION_3, 0)
    held = ctypes.create_string_buffer(24)
    syscall("capget", header, ctypes.addressof(held))
    # Two words each of the effective, the permitted and the inheritable set, interleaved.
    syscall("capset", header, bytes(4) + held.raw[4:12] + bytes(4) + held.raw[16:])
    try:
        yield
    finally:
        syscall("capset", header, held.raw)


def landlock_version() -> int:
    """Raises OSError if the kernel has no Landlock."""
    return syscall("landlock_create_ruleset", 0, 0, _LANDLOCK_ASK_VERSION)


def install_filter(program: bytes, *, listen: bool) -> int | None:
    """Binds the calling thread. Returns the listener's descriptor, if one was asked for."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))

    def install(flags: int) -> int:
        return syscall("seccomp", _SECCOMP_SET_MODE_FILTER, flags | _FLAG_SPEC_ALLOW, header)

    if not listen:
        install(0)
        return None
    try:
        # Without this flag (Linux 5.19), a signal makes a call that we are judging fail with EINTR.
        return install(_FLAG_NEW_LISTENER | _FLAG_WAIT_KILLABLE_RECV)
    except OSError as error:
        if error.errno != errno.EINVAL:
            raise
        return install(_FLAG_NEW_LISTENER)
