"""Starting, closing, and the death of either side."""

import os
import pickle
import signal
import subprocess
import sys
from concurrent.futures import CancelledError
from pathlib import Path

import pytest

from cliare.model.errors import InputError
from cliare.model.observation import Containment, EffectKind, Exited, Invocation
from cliare.sandbox import Sandbox, SandboxOptions
from cliare.sandbox.resolve import resolve_target

pytestmark = pytest.mark.slow

#: Leaves a detached child, reports itself in the file $0, and waits. Needs to be unconfined.
LINGER = """[ -e "$0" ] && exit 7
setsid sleep 600 & echo $PPID $$ $! "$HOME" > "$0.part"; mv "$0.part" "$0"; wait"""

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a subreaper and /proc")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def read_report(path, eventually):
    eventually(path.exists)
    *pids, home = path.read_text().split()
    return [int(pid) for pid in pids], Path(home).parent


@linux_only
def test_close_ends_everything(start, tmp_path, eventually):
    sandbox = start("sh", "-c", LINGER, level=Containment.ENVIRONMENT, timeout=600)
    running, queued = (sandbox.submit(Invocation((str(tmp_path / name),))) for name in "ab")
    pids, scratch = read_report(tmp_path / "a", eventually)
    sandbox.close()
    assert queued.cancelled()
    with pytest.raises(CancelledError):
        running.result()
    assert not any(map(is_running, pids))
    assert not scratch.exists()


@linux_only
def test_the_scanner_sweeps_for_a_dead_worker(start, tmp_path, eventually):
    sandbox = start("sh", "-c", LINGER, level=Containment.ENVIRONMENT, timeout=600)
    future = sandbox.submit(Invocation((str(tmp_path / "report"),)))
    pids, scratch = read_report(tmp_path / "report", eventually)
    os.kill(pids[0], signal.SIGKILL)
    assert future.result().ended == Exited(7)
    assert not any(map(is_running, pids))
    assert not scratch.exists()


@linux_only
def test_the_worker_sweeps_for_a_dead_scanner(tmp_path, eventually):
    code = """
import sys
from cliare.model.observation import Invocation
from cliare.sandbox import Sandbox, SandboxOptions, resolve
sandbox = Sandbox(resolve.resolve_target(["sh"]), SandboxOptions(timeout=60), 1)
sandbox.submit(Invocation(("-c", *sys.argv[1:]))).result()
"""
    environment = os.environ | {"CLIARE_CONTAINMENT": Containment.ENVIRONMENT}
    argv = [sys.executable, "-c", code, LINGER, tmp_path / "report"]
    with subprocess.Popen(argv, env=environment) as scanner:
        try:
            pids, scratch = read_report(tmp_path / "report", eventually)
        finally:
            scanner.kill()
    eventually(lambda: not any(map(is_running, pids)))
    assert not scratch.exists()


def test_workers_start_only_when_needed(start):
    sandbox = start("sh", "-c", "echo $PPID", jobs=3)
    assert len({sandbox.submit(Invocation(())).result().stdout for _ in range(5)}) == 1
    futures = [sandbox.submit(Invocation(())) for _ in range(30)]
    assert len({future.result().stdout for future in futures}) <= 3


def test_a_system_other_than_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Sandbox(resolve_target(["sh", "-c"]), SandboxOptions(), 1) as sandbox:
        assert sandbox.level is Containment.ENVIRONMENT
        assert sandbox.submit(Invocation(("[ -t 1 ] && echo y",), "pty")).result().stdout == "y\n"
        (effect,) = sandbox.submit(Invocation(("sleep 600 &",))).result().effects
        assert effect.kind is EffectKind.LEFTOVER_PROCESS


def test_an_unknown_level(monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", "total")
    with pytest.raises(InputError, match="environment_only"):
        Sandbox(resolve_target(["sh"]), SandboxOptions(), 1)


def test_options_can_be_pickled():
    options = SandboxOptions(level=Containment.DENY, setup=(("git", "init"),))
    assert pickle.loads(pickle.dumps(options)) == options


def test_externals(start, script, tmp_path):
    for name in ("tool", "tool-lfs", "tool-flow"):
        script(tmp_path / name, "#!/bin/sh\n")
    (tmp_path / "tool-notes").touch()
    sandbox = start(tmp_path / "tool")
    assert sandbox.externals() == ("flow", "lfs")
    assert sandbox.is_external("lfs")
    assert not sandbox.is_external("notes")
