"""`cliare run`, against files, listeners and processes that the tests make."""

import os
import random
import signal
import socket
import string
import subprocess
import sys

import pytest

RUN = [sys.executable, "-m", "cliare", "run"]
CANARY = "canary-4f1d9b7e"


@pytest.fixture
def run(user, strongest_level):
    def run(script, *options, stdin=""):
        argv = [*RUN, *options, "--", "sh", "-c", script]
        return subprocess.run(argv, cwd=user, input=stdin, capture_output=True, text=True)

    return run


def state_of(folder):
    def state(path):
        found = path.lstat()
        return found.st_mode, found.st_mtime_ns, path.is_file() and path.read_bytes()

    return {path: state(path) for path in folder.rglob("*")}


def test_it_runs_in_the_real_folder_and_environment(run, user, monkeypatch):
    monkeypatch.setenv("GREETING", "hello")
    done = run(
        'pwd; cat - a.txt ~/x; echo $GREETING >"$TMPDIR/f"; cat "$TMPDIR/f"; exit 7', stdin="in\n"
    )
    assert (done.returncode, done.stdout, done.stderr) == (
        7,
        f"{user}\nin\ntext\ntext\nhello\n",
        "",
    )


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--allow-network",), ("--sealed",)])
def test_it_changes_nothing(run, tmp_path, user, options):
    harm = f"""
        echo x > new; echo x >> a.txt; rm b.txt; mv src moved; mkdir made; ln -s a.txt link
        chmod 777 a.txt; touch a.txt; truncate -s 0 a.txt; mkfifo pipe; echo x > {tmp_path}/home/x
        ln a.txt "$TMPDIR/hard" && echo x >> "$TMPDIR/hard"
        ln -s "$PWD" "$TMPDIR/soft"; rm "$TMPDIR/soft/a.txt"
    """
    before = state_of(tmp_path)
    done = run(harm, *options)
    assert state_of(tmp_path) == before
    assert (done.returncode, f"{user}/a.txt" in done.stderr.rpartition("cliare blocked")[2]) == (
        126,
        True,
    )


def test_a_call_that_does_without_what_was_blocked_keeps_its_status(run):
    done = run("echo x > new; true")
    assert (done.returncode, "cliare blocked a write to" in done.stderr) == (0, True)


@pytest.mark.slow
def test_it_connects_only_if_allowed(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        code = f'import socket; socket.create_connection(("127.0.0.1", {port}))'
        connect = f"{sys.executable} -c '{code}'"
        refused = run(connect)
        assert (refused.returncode, f"(127.0.0.1:{port})" in refused.stderr) == (126, True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        assert run(connect, "--allow-network").returncode == 0
        server.accept()[0].close()


def test_it_signals_nothing_and_leaves_nothing_running(run):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            done = run(f"kill {bystander.pid}; setsid sleep 60 & echo $!")
            assert bystander.poll() is None
        finally:
            bystander.kill()
    assert not os.path.exists(f"/proc/{done.stdout.strip()}")


def test_an_interrupt_ends_the_call(user, strongest_level):
    argv = [*RUN, "--", "sh", "-c", "echo $$; exec sleep 60"]
    with subprocess.Popen(argv, cwd=user, stdout=subprocess.PIPE, text=True) as running:
        child = running.stdout.readline().strip()
        running.send_signal(signal.SIGTERM)
        assert running.wait(10) == 130
    assert not os.path.exists(f"/proc/{child}")


@pytest.mark.slow
def test_a_sealed_call_can_read_no_secret(run, user, tmp_path, monkeypatch):
    places = ["conf/.env", "deploy.pem", "secrets/db.txt", "../home/x", "../elsewhere", "named.txt"]
    for place in places:
        (user / place).parent.mkdir(exist_ok=True)
        (user / place).write_text(CANARY)
    os.link(user / "deploy.pem", user / "linked.txt")
    (user / ".git/objects").mkdir()
    (user / ".git/objects/blob").write_text(CANARY)
    (user / ".git/index").write_bytes(b"DIRC\0\x0adeploy.pem\0")
    places += ["linked.txt", ".git/objects/blob"]
    (user / ".git/config").write_text(f"url = https://me:{CANARY}@host.invalid/x")
    (user / "b.txt").write_text(
        f"ghp_{''.join(random.Random(1).sample(string.ascii_letters + string.digits, 36))}"
    )
    monkeypatch.setenv("SERVICE_TOKEN", CANARY)
    monkeypatch.setenv("APP_CREDENTIALS", str(user / "named.txt"))
    everything = f"cat a.txt {' '.join(places)} settings away/x .git/config /proc/*/environ; env"
    # Lower case would be redacted as the variable's value, and hide a leak.
    script = f"({everything}) 2>/dev/null | tr a-z A-Z; ls src; cat b.txt"
    assert run(script).stdout.count(CANARY.upper()) > len(places)
    sealed = run(script, "--sealed").stdout
    assert CANARY.upper() not in sealed
    assert (sealed[:5], "c.txt" in sealed, "ghp_" in sealed) == ("TEXT\n", True, False)


@pytest.mark.slow
def test_a_sealed_call_says_what_it_hid_and_cannot_print_for_ever(run):
    hidden = run("cat conf/.env", "--sealed")
    assert (hidden.returncode, "blocked a read of" in hidden.stderr) == (126, True)
    assert "MiB of output" in run("yes " + "y" * 200, "--sealed").stderr


@pytest.mark.slow
def test_it_may_open_its_own_output_again(user, strongest_level):
    with (user / "log").open("w") as log:
        subprocess.run([*RUN, "--", "sh", "-c", "echo x > /dev/stderr"], stderr=log, check=True)
    assert (user / "log").read_text() == "x\n"


@pytest.mark.slow
def test_without_a_sandbox_it_refuses(run, user, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", "environment_only")
    done = run("echo x > new")
    assert (done.returncode, "Nothing was run" in done.stderr, (user / "new").exists()) == (
        125,
        True,
        False,
    )


@pytest.mark.slow
@pytest.mark.parametrize("level", ["listener_only", "landlock_and_deny_filter"])
def test_a_weaker_sandbox_still_confines_but_cannot_seal(run, user, monkeypatch, level):
    monkeypatch.setenv("CLIARE_CONTAINMENT", level)
    assert (run("cat a.txt; echo x > new").stdout, (user / "new").exists()) == ("text\n", False)
    assert run("true", "--sealed").returncode == 125


@pytest.mark.slow
def test_a_missing_program_and_a_signal(user, run):
    missing = subprocess.run([*RUN, "--", "no-such-program"], cwd=user, capture_output=True)
    assert (missing.returncode, run("kill -TERM $$").returncode) == (127, 128 + signal.SIGTERM)
