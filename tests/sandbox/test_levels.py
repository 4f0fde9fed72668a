"""The reason that is given for a weaker level."""

import errno
import os
import sys

import pytest

from cliare.model.observation import Containment
from cliare.sandbox import levels

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the reasons are about Linux")


def failing(code):
    def call():
        if code:
            raise OSError(code, os.strerror(code))

    return call


@pytest.mark.parametrize(
    ("release", "landlock", "listener", "reason"),
    [
        ("6.6.87.2-microsoft-standard-WSL2", 0, errno.EBUSY, "networkingMode=mirrored"),
        ("6.8.0", 0, errno.EBUSY, "an enclosing sandbox"),
        ("4.19.0-gvisor", errno.ENOSYS, errno.EINVAL, "gVisor"),
        ("5.10.0", errno.ENOSYS, 0, "Landlock needs Linux 5.13, and this is 5.10.0"),
        ("4.18.0", errno.ENOSYS, errno.EINVAL, "listener needs Linux 5.5"),
        ("6.1.0", errno.EOPNOTSUPP, 0, "lsm="),
        ("6.1.0", errno.EPERM, 0, "container's profile"),
    ],
)
def test_reasons(monkeypatch, release, landlock, listener, reason):
    system = os.uname_result(("Linux", "host", release, "#1 SMP", "x86_64"))
    monkeypatch.setattr(os, "uname", lambda: system)
    monkeypatch.setattr(levels.kernel, "landlock_version", failing(landlock))
    monkeypatch.setattr(levels, "_try_listener", failing(listener))
    assert reason in levels.why_weaker(Containment.ENVIRONMENT)


def test_the_strongest_level_needs_no_reason():
    assert levels.why_weaker(Containment.FULL) is None


def test_a_scan_inside_a_probe_finds_the_enclosing_listener(run):
    code = "from cliare.sandbox.levels import *; print(why_weaker(Containment.DENY))"
    assert "an enclosing sandbox" in run(sys.executable, "-c", code).stdout
