"""The daemon's life, and the shell's when the daemon or a skill fails."""

import fcntl
import os
import shutil
import signal
import socket
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import cliare
from cliare.assist import State, notices
from cliare.assist.shell import client, daemon, place

pytestmark = pytest.mark.slow

ASKS = r"\[Tab\] edit: "


def started(world, name, folder, **rc):
    shell = world.spawn(name, folder, **rc)
    shell.prompt()
    world.ready(shell)
    return shell


def is_unlocked(lock):
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def kill(world):
    os.kill(client.status()["pid"], signal.SIGKILL)
    with open(Path(place.folder(), place.LOCK)) as lock:
        world.until(lambda: is_unlocked(lock))


def test_the_shell_outlives_its_daemon_and_gets_a_new_one(own_world, name, tmp_path):
    shell = started(own_world, name, tmp_path, after="CLIARE_ASSIST_PATIENCE=3")
    shell.send("danger\r")
    shell.expect(ASKS)
    first = client.status()["pid"]
    kill(own_world)
    shell.send("n")
    shell.expect("the daemon went away(?s:.*)> danger")
    assert "DONE" not in shell.raw
    shell.send("\x15SECONDS=100\recho is=$((1+1))\r")
    shell.expect("=2\n")
    own_world.ready(shell)
    assert client.status()["pid"] != first
    shell.send("oops -- true\r")
    shell.expect(ASKS)
    shell.send("n\r")
    shell.prompt()
    assert client.stop()
    shell.send("clai hello\r")
    shell.expect("asked<hello")


def test_a_stalled_daemon_is_passed_by_and_its_late_reply_dropped(own_world, name, tmp_path):
    shell = started(own_world, name, tmp_path, after="unset CLIARE_ASSIST_PATIENCE")
    pid = client.status()["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert "TYPED" in shell.run("swap -- 'echo NEW'")
        assert "DONE" in shell.run("CLIARE_ASSIST_PATIENCE=600") + shell.run("danger")
    finally:
        os.kill(pid, signal.SIGCONT)
    own_world.until(lambda: shell.run("true") and "true" in own_world.lines("after"))
    assert "try this" not in shell.raw


def test_a_skill_that_raises_or_hangs_stops_no_command(own_world, tmp_path):
    shells = [started(own_world, name, tmp_path) for name in ("bash", "zsh")]
    said = shells[0].run("raises")
    assert "RAN" in said
    assert "cliare: " in said
    own_world.configure(deadline=0.2)
    for shell in shells:
        assert "RAN" in shell.run("hangs")
    assert client.stop()


def test_shells_that_start_at_once_share_a_daemon(own_world, tmp_path):
    (tmp_path / "cliare.py").write_text("raise SystemExit('imported from the working folder')")
    shells = []
    for name in ("bash", "zsh"):
        shells.append(own_world.spawn(name, tmp_path, before="export PYTHONPATH=$PYTHONPATH:."))
    with ThreadPoolExecutor() as pool:
        pids = set(pool.map(lambda _: client.start() or client.status()["pid"], range(3)))
    for shell in shells:
        assert shell.prompt().strip() == "<1>"
        own_world.ready(shell)
        shell.run("true")
    assert {client.status()["pid"]} == pids
    assert client.status()["shells"] == 2
    assert stat.S_IMODE(os.stat(place.folder()).st_mode) == 0o700


def test_the_client_asks_and_the_daemon_ends_with_its_folder(own_world):
    assert (client.status(), client.stop()) == (None, False)
    answers = client.ask(State("question", "plan -- a \udcff ;; b"), "fake")
    action = answers.candidates[0].action
    assert (action.command, action.then[0].command) == ("a \udcff", "b")
    assert "no skill" in client.ask(State("question", "x"), "absent").unavailable[0]
    client.ask(State("after", "raises", exit_status=1), None)
    assert any("fake" in message for message in notices.take())
    with open(Path(place.folder(), place.LOCK)) as lock:
        shutil.rmtree(place.folder())
        own_world.until(lambda: is_unlocked(lock))


@pytest.mark.parametrize("fault", ["mode", "link"])
def test_a_folder_that_is_not_private_is_refused(tmp_path, fault):
    folder = Path(place.folder())
    if fault == "link":
        tmp_path.chmod(0o700)
        folder.symlink_to(tmp_path)
    else:
        folder.mkdir()
        folder.chmod(0o755)
    assert client.ask(State("question", "x"), None) is None
    assert "mode 700" in notices.take()[0]
    assert not list(folder.iterdir())


def test_each_version_and_set_of_folders_has_its_own_place(monkeypatch, xdg):
    places = {place.folder()}
    monkeypatch.setattr(cliare, "__version__", "99")
    places.add(place.folder())
    monkeypatch.setenv("XDG_DATA_HOME", str(xdg / "other"))
    places.add(place.folder())
    assert len(places) == 3
    long = xdg / ("x" * 100)
    long.mkdir(mode=0o700)
    (xdg / "runtime").chmod(0o777)
    for unfit in (long, xdg / "runtime", xdg / "absent", "relative"):
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(unfit))
        assert place.folder().startswith(f"/tmp/cliare-{os.geteuid()}-")


def test_another_user_gets_no_reply_and_an_idle_daemon_exits(own_world, monkeypatch):
    with socket.socket(socket.AF_UNIX) as listener:
        place.make(place.folder())
        listener.bind(os.path.join(place.folder(), place.SOCKET))
        listener.listen()
        monkeypatch.setattr(daemon, "_TICK", 0.02)
        monkeypatch.setattr(daemon.Daemon, "_load", lambda self: None)
        serving = threading.Thread(target=daemon.Daemon(place.folder(), listener).run, daemon=True)
        serving.start()
        assert client.status()["pid"] == os.getpid()
        monkeypatch.setattr(daemon, "peer_user", lambda _: os.geteuid() + 1)
        assert client.status() is None
        monkeypatch.setattr(daemon, "IDLE", 0)
        serving.join(30)
    assert not Path(place.folder(), place.SOCKET).exists()
