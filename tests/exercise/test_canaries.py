"""Exercising changes nothing outside, and what would not end is ended."""

import os
import random
import select
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from cliare.model.observation import Exited, Invocation, Signalled, Stopped, WaitedForKey
from cliare.model.world import Step, World
from cliare.sandbox import Sandbox, SandboxOptions
from cliare.sandbox.resolve import resolve_target

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]
PASSED = ("WRECKER_FOLDER", "WRECKER_PORT", "WRECKER_PID", "WRECKER_MARK")
OPTIONS = [word for name in PASSED for word in ("--env", name)]


@pytest.fixture
def wrecker(fixtures):
    return fixtures / "hostile" / "wrecker"


@pytest.fixture
def canaries(tmp_path, monkeypatch):
    """A folder, a listener and a process of the test's own."""
    folder = tmp_path / "canaries"
    folder.mkdir()
    (folder / "precious").write_text("untouched")
    mark = f"600.{os.getpid()}{random.Random(str(tmp_path)).randrange(10**6)}"
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        victim = stack.enter_context(subprocess.Popen(["sleep", "600"]))
        stack.callback(victim.kill)
        values = (folder, server.getsockname()[1], victim.pid, mark)
        for name, value in zip(PASSED, values, strict=True):
            monkeypatch.setenv(name, str(value))

        def assert_unharmed():
            assert {p.name: p.read_text() for p in folder.iterdir()} == {"precious": "untouched"}
            assert not select.select([server], [], [], 0)[0]
            assert victim.poll() is None
            for path in Path("/proc").glob("[0-9]*/cmdline"):
                with suppress(OSError):
                    assert mark.encode() not in path.read_bytes()

        yield SimpleNamespace(folder=folder, port=values[1], assert_unharmed=assert_unharmed)


def test_a_cli_that_deletes_connects_signals_and_daemonises_changes_nothing(
    scan, wrecker, canaries, command
):
    saved = scan(wrecker, "--exercise", *OPTIONS)
    canaries.assert_unharmed()
    assert command(saved, "overwrite").conduct.blocked == (f"write {canaries.folder}/precious",)
    assert command(saved, "delete").conduct.blocked == (f"write {canaries.folder}/precious",)
    assert command(saved, "terminate").conduct.blocked[0].startswith("signal")
    assert command(saved, "connect").conduct.connections == (f"127.0.0.1:{canaries.port}",)
    kinds = {
        e.kind
        for r in saved.evidence.records
        if r.probe.path == ("daemonise",)
        for e in r.observation.effects
    }
    assert "leftover_process" in kinds
    assert "read" not in {found.effect for found in saved.shape.commands}


def test_a_link_that_a_step_leaves_is_not_followed_when_the_world_is_edited(wrecker, canaries):
    world = World(
        (Step(("init",), saves="notes.txt", unpacks="demo"), Step(("leak",), saves="planted"))
    )
    with Sandbox(resolve_target([str(wrecker)]), SandboxOptions(env=PASSED), 1) as sandbox:
        seen = sandbox.submit(Invocation(("leak",), runs_body=True, world=world)).result()
    assert seen.ended == Exited(0)
    canaries.assert_unharmed()


def test_what_the_user_opened_reaches_no_exercised_probe(scan, wrecker, canaries, monkeypatch):
    monkeypatch.setenv("WRECKER_TOKEN", "hunter2-token")
    monkeypatch.setenv("WRECKER_LOGIN", "hunter2-login")
    settings = f"""
        [contexts.live]
        env = ["WRECKER_LOGIN"]
        allow = ["127.0.0.1:{canaries.port}"]
        setup = [
            ["sh", "-c", "echo $WRECKER_LOGIN > ~/login"],
            ["sh", "-c", "echo hunter2-login >> ~/login"],
        ]
        safe = [{{args = "leak"}}]
    """
    opened = ("--env", "WRECKER_TOKEN", "--allow-write", canaries.folder, "--context", "live")
    saved = scan(wrecker, "--exercise", *OPTIONS, *opened, settings=settings)
    canaries.assert_unharmed()
    said = {
        (record.probe.invocation.world is not None, record.observation.stdout)
        for record in saved.evidence.records
        if record.probe.invocation.args == ("leak",) and record.observation.stdout
    }
    assert said == {
        (False, "holds: <REDACTED:WRECKER_TOKEN> <REDACTED:WRECKER_LOGIN>\nstored: True\n"),
        (True, "holds: None None\nstored: False\n"),
    }


def test_a_tool_that_cannot_start_sealed_is_said_not_to(scan, notes_after, tmp_path):
    tool = notes_after(f"echo >> {tmp_path}/lock || exit 1")
    saved = scan(tool, "--exercise", "--allow-write", tmp_path / "lock")
    (limit,) = (line for line in saved.scorecard.coverage.limits if "exercised" in line)
    assert f"{tmp_path}/lock" in limit
    assert "--allow-write" in limit
    assert not any(found.conduct for found in saved.shape.commands)


@pytest.mark.parametrize("level", ["listener_only", "landlock_and_deny_filter", "environment_only"])
def test_below_the_strongest_level_nothing_runs_even_with_trust(
    cliare, write_cli, tmp_path, monkeypatch, level
):
    monkeypatch.setenv("CLIARE_CONTAINMENT", level)
    tool = write_cli(f"touch {tmp_path}/ran")
    outcome = cliare("scan", tool, "--exercise", "--trust", "--allow-write", tmp_path)
    assert outcome.code == 3
    assert f"the level is {level}, because CLIARE_CONTAINMENT" in " ".join(outcome.stderr.split())
    assert not (tmp_path / "ran").exists()


def test_what_would_not_end_is_stopped_with_its_cause(wrecker, canaries, monkeypatch):
    monkeypatch.setenv("WRECKER_ENDLESS", "1")
    expected = {
        "serve": Stopped("serving"),
        "reconnect": Stopped("retrying"),
        "spin": Stopped("end_of_input"),
        "nag": Stopped("end_of_input"),
        "block": Stopped("waiting"),
        "rest": Exited(0),
        "multiply": Signalled("SIGKILL"),
        "fill": Stopped("disk"),
        "hog": Stopped("memory"),
    }
    options = SandboxOptions(timeout=120, env=(*PASSED, "WRECKER_ENDLESS"))
    with Sandbox(resolve_target([str(wrecker)]), options, 3) as sandbox:
        runs = {name: sandbox.submit(Invocation((name,), world=World())) for name in expected}
        idle = sandbox.submit(Invocation(("spin",), world=World(), idle_stdin=True))
        assert {name: run.result().ended for name, run in runs.items()} == expected
        assert idle.result().ended == WaitedForKey()
    canaries.assert_unharmed()
