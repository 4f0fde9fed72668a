"""Finds the strongest containment level that works here, by trying each, and says why."""

from __future__ import annotations

import errno
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from cliare.model.errors import InputError
from cliare.model.observation import Containment
from cliare.sandbox.client import Worker
from cliare.sandbox.worker import kernel
from cliare.sandbox.worker.bpf import compile_filter
from cliare.sandbox.worker.protocol import OWN, Guards, Request
from cliare.sandbox.worker.syscalls import NATIVE

GUARDS = {
    Containment.FULL: Guards(landlock=True, listener=True),
    Containment.LISTENER: Guards(landlock=False, listener=True),
    Containment.DENY: Guards(landlock=True, listener=False),
    Containment.ENVIRONMENT: Guards(landlock=False, listener=False),
}
_SELF_TEST = 'echo > inside && echo wrote; echo > "$0"'
_SELF_TEST_SECONDS = 10
#: gVisor names itself in its kernel's release, or else always gives this build date.
_GVISOR = re.compile(r"gvisor|Sun Jan 10 15:06:54 PST 2016")


def strongest_wanted(forced: Containment | None) -> Containment:
    value = forced or os.environ.get("CLIARE_CONTAINMENT") or Containment.FULL
    try:
        return Containment(value)
    except ValueError:
        raise InputError(
            f"CLIARE_CONTAINMENT is {value!r}. Unset it, or use one of: {', '.join(Containment)}."
        ) from None


def self_test(worker: Worker, strongest: Containment) -> Containment:
    levels = list(Containment)
    for level in levels[levels.index(strongest) : -1]:
        if _contains(worker, GUARDS[level]):
            return level
    return Containment.ENVIRONMENT


def _contains(worker: Worker, guards: Guards) -> bool:
    """A real child must be able to write in its scratch folder, and fail to write beside it."""
    canary = f"{worker.scratch}{OWN}/canary"
    result = worker.run(
        Request(("/bin/sh", "-c", _SELF_TEST, canary), {}, _SELF_TEST_SECONDS, *guards)
    )
    with suppress(FileNotFoundError):
        os.unlink(canary)
        return False
    recorded = any(kind == "write" for kind, _, _ in result.effects)
    return result.stdout == b"wrote\n" and recorded == guards.listener


def why_weaker(level: Containment) -> str | None:
    """Completes "... because" for a level that is not the strongest."""
    if level is Containment.FULL:
        return None
    wanted = strongest_wanted(None)
    if wanted is level:
        return "CLIARE_CONTAINMENT asks for it"
    if sys.platform != "linux":
        return "only Linux has a sandbox"
    system = os.uname()
    if NATIVE is None:
        return (
            f"the sandbox needs a 64-bit Python on x86-64 or aarch64, and this is {system.machine}"
        )
    if _GVISOR.search(f"{system.release} {system.version}"):
        return "this system runs under gVisor, which lacks the kernel features that confine a probe"
    missing = (_why_no_landlock(system.release), _why_no_listener(system.release))
    return ", and ".join(filter(None, missing)) or "a test program did not run at a stronger one"


def _why_no_landlock(release: str) -> str | None:
    try:
        kernel.landlock_version()
    except OSError as error:
        if _is_older(release, (5, 13)):
            return f"Landlock needs Linux 5.13, and this is {release}"
        if error.errno == errno.EOPNOTSUPP:
            return "this kernel was started without Landlock in its lsm= list"
        return "this kernel was built without Landlock, or a container's profile forbids it"
    return None


def _why_no_listener(release: str) -> str | None:
    if _is_older(release, (5, 5)):
        return "a seccomp listener needs Linux 5.5"
    # A filter binds only the thread that installs it.
    with ThreadPoolExecutor(1) as throwaway:
        error = throwaway.submit(_try_listener).exception()
    if not isinstance(error, OSError):
        return None
    if error.errno != errno.EBUSY:
        return f"a seccomp listener was refused ({error.strerror})"
    if "microsoft" in release.lower():
        return "WSL has the one seccomp listener, as it does with networkingMode=mirrored"
    return "an enclosing sandbox or container has the one seccomp listener that a process can have"


def _try_listener() -> None:
    assert NATIVE is not None
    kernel.drop_privileges()
    listener = kernel.install_filter(compile_filter({}, NATIVE), listen=True)
    assert listener is not None
    os.close(listener)


def _is_older(release: str, version: tuple[int, int]) -> bool:
    return tuple(map(int, re.findall(r"\d+", release)[:2])) < version
