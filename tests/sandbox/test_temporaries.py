"""What a probe may make for itself outside its scratch folder, and that none of it stays."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from cliare.model.observation import Containment, Effect, EffectKind, Exited, Invocation
from cliare.sandbox.client import turns_path
from cliare.sandbox.resolve import resolve_target
from cliare.sandbox.worker.temporaries import MOST_NAMES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the listener needs Linux")

WATCHED = [Containment.FULL, Containment.LISTENER]
#: Each prints `ok` and removes what it made. `$0` is a name in a shared folder that is free.
TIDY = {
    "mktemp": 'f=$(mktemp "$0.XXXXXX"); echo ok > "$f"; cat "$f"; rm "$f"',
    "folder": 'mkdir -p "$0/a/b"; echo ok > "$0/a/b/c"; cat "$0/a/b/c"; rm -r "$0"',
    "rename": 'echo no > "$0"; echo ok > "$0.new"; mv "$0.new" "$0"; cat "$0"; rm "$0"',
    "mode": 'echo ok > "$0"; chmod 600 "$0" && touch "$0" && cat "$0"; rm "$0"',
    "fifo": 'mkfifo "$0"; echo ok > "$0" & cat "$0"; wait; rm "$0"',
    "link": 'echo ok > "$0"; ln "$0" "$0.h"; ln -s "$0.h" "$0.s"; cat "$0.s"; rm "$0" "$0".?',
    "lock": 'flock "$0" echo ok; rm "$0"',
    "again": 'for i in 1 2 3; do echo ok > "$0"; rm "$0"; done; echo ok',
}
TIDY_PYTHON = {
    "nameless": "import tempfile; tempfile.TemporaryFile(dir='/tmp').write(b'x')",
    "pool": "import multiprocessing as m\nwith m.Pool(2) as pool: pool.map(abs, [1, 2])",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as S\n"
    "s = S(create=True, size=4096); s.close(); s.unlink()",
    "socket": "import os, socket; path = f'/tmp/sock{os.getpid()}'\n"
    "server, client = socket.socket(1), socket.socket(1)\n"
    "server.bind(path); server.listen(); client.connect(path); os.unlink(path)",
    "terminal": "import os; master, slave = os.openpty(); os.write(slave, b'x')\n"
    "assert os.read(master, 1) == b'x'; os.open(os.ttyname(slave), os.O_RDWR)",
    "sparse": "import os; fd = os.memfd_create('x'); os.ftruncate(fd, 2 << 40)\n"
    "assert os.fstat(fd).st_size == 2 << 40",
    "upwards": "import os, pathlib; [os.listdir(each) for each in pathlib.Path.cwd().parents]",
}


@pytest.fixture(params=["/tmp", "/dev/shm"])
def name(request):
    name = f"{request.param}/cliare-test-{uuid.uuid4().hex}"
    yield name
    for path in glob.glob(name + "*"):
        (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)


@pytest.mark.parametrize("level", WATCHED)
@pytest.mark.parametrize("kind", TIDY)
def test_a_temporary_file_that_is_removed_again_is_no_effect(run, name, kind, level):
    seen = run("sh", "-c", TIDY[kind], name, level=level)
    assert (seen.stdout, seen.stderr, seen.effects) == ("ok\n", "", ())
    assert not glob.glob(name + "*")


@pytest.mark.slow
@pytest.mark.parametrize("level", WATCHED)
@pytest.mark.parametrize("kind", TIDY_PYTHON)
def test_ordinary_start_up(run_python, kind, level):
    seen = run_python(TIDY_PYTHON[kind], level=level)
    assert (seen.ended, seen.stderr, seen.effects) == (Exited(0), "", ())


@pytest.mark.parametrize("kind", ["mktemp", "folder", "rename"])
def test_with_the_home_in_tmp(run, name, kind, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    seen = run("sh", "-c", TIDY[kind], name)
    assert (seen.stdout, seen.stderr, seen.effects) == ("ok\n", "", ())


def test_what_is_left_is_recorded_and_removed(run, name):
    code = 'mkdir "$0.d"; touch "$0.d/file"; chmod 0 "$0.d"; mktemp "$0.XXXXXX"'
    seen = run("sh", "-c", code, name)
    assert seen.effects == (Effect(EffectKind.SCRATCH_FILE, f"{os.path.dirname(name)}/*", False),)
    assert not glob.glob(name + "*")


def test_a_name_that_another_program_takes_over_is_no_longer_the_probes(start, name, eventually):
    code = 'echo mine > "$0"; until [ -e "$0.go" ]; do sleep 0.01; done; echo >> "$0"; rm -f "$0"'
    future = start("sh", "-c", code, name).submit(Invocation(()))
    eventually(lambda: os.path.exists(name) and Path(name).read_text() == "mine\n")
    Path(name + ".new").write_text("theirs")
    os.replace(name + ".new", name)
    Path(name + ".go").touch()
    assert [(e.kind, e.blocked) for e in future.result().effects] == [(EffectKind.WRITE, True)]
    assert Path(name).read_text() == "theirs"


@pytest.mark.slow
def test_the_number_of_names_is_limited(run_python, name):
    seen = run_python(f"for n in range({MOST_NAMES + 1}): open(f'{name}.{{n}}', 'x'); print(n)")
    assert seen.stdout.split()[-1] == str(MOST_NAMES - 1)
    assert seen.refusals == (
        Effect(EffectKind.SYSTEM, f"more than {MOST_NAMES} temporary files", blocked=True),
    )
    assert not glob.glob(name + "*")


def test_a_terminal_that_the_probe_did_not_open_is_not_its_own(run_python):
    master, slave = os.openpty()
    try:
        path = os.ttyname(slave)
        seen = run_python(f"import os; os.openpty(); os.open({path!r}, os.O_WRONLY)")
    finally:
        os.close(master)
        os.close(slave)
    assert "PermissionError" in seen.stderr


def test_a_file_on_disk_stays_under_the_limit_on_sizes(run_python):
    seen = run_python("open('big', 'w').truncate(2 << 40)")
    assert [effect.target for effect in seen.refusals] == ["a file over 256 MiB"]


@pytest.mark.slow
def test_probes_with_one_fixed_name_do_not_meet(start, name):
    code = 'mkdir "$0" || exit 1; echo "$1" > "$0/n"; sleep 0.02; cat "$0/n"; rm -r "$0"'
    sandboxes = [start("sh", "-c", code, name, jobs=4) for _ in range(2)]
    futures = [sandboxes[n % 2].submit(Invocation((str(n),))) for n in range(16)]
    assert [future.result().stdout for future in futures] == [f"{n}\n" for n in range(16)]


@pytest.mark.slow
def test_waiting_for_a_turn_is_not_the_probes_time(start, name):
    sandbox = start("sh", "-c", 'touch "$0"; sleep 0.4; rm "$0"', name, jobs=8, timeout=2)
    futures = [sandbox.submit(Invocation(())) for _ in range(8)]
    assert {future.result().ended for future in futures} == {Exited(0)}


SCANNER = """
import sys
from cliare.model.observation import Invocation
from cliare.sandbox import Sandbox, SandboxOptions, resolve
with Sandbox(resolve.resolve_target(sys.argv[1:]), SandboxOptions(timeout=60), 1) as sandbox:
    sandbox.submit(Invocation(())).result()
"""
#: Writes its worker, itself and its home to the file $0, and waits. It does so only once.
REPORT = """[ -e "$0.go" ] && exit; mkdir "$0.d"
echo $PPID $$ "$HOME" > "$0.part"; mv "$0.part" "$0"; exec sleep 60"""


@pytest.mark.slow
@pytest.mark.parametrize("killed", ["scanner", "worker", "both"])
def test_nothing_stays_after_a_kill(start, name, killed, eventually):
    start("true")
    words = ["sh", "-c", REPORT, name]
    with subprocess.Popen([sys.executable, "-c", SCANNER, *words]) as scanner:
        eventually(lambda: os.path.exists(name))
        worker, probe, home = Path(name).read_text().split()
        Path(name + ".go").touch()
        if killed == "both":
            os.kill(int(worker), signal.SIGSTOP)
        if killed != "worker":
            scanner.kill()
            scanner.wait()
        if killed != "scanner":
            os.kill(int(worker), signal.SIGKILL)
    if killed == "both":
        os.kill(int(probe), signal.SIGKILL)
    lock = turns_path(resolve_target(words).argv)

    def left():
        if killed == "both":
            start("true").close()
        return [*glob.glob(name + "*"), *glob.glob(os.path.dirname(home) + "*"), *glob.glob(lock)]

    assert eventually(lambda: left() == [name + ".go"])


@pytest.mark.slow
@pytest.mark.parametrize("delay", [0.15, 0.3, 0.44, 0.5, 0.56, 2])
def test_a_child_that_sleeps_is_a_leftover_however_long_it_sleeps(run, delay):
    seen = run("sh", "-c", f'(sleep {delay}; echo > "$HOME/late") > /dev/null 2>&1 &')
    assert {effect.kind for effect in seen.effects} == {EffectKind.LEFTOVER_PROCESS}


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [10, 100_000, 600_000])
def test_a_child_that_works_is_let_finish_however_long_it_works(run, rounds):
    work = f'i=0; while [ $i -lt {rounds} ]; do i=$((i+1)); done; echo > "$HOME/late"'
    seen = run("sh", "-c", f"({work}) > /dev/null 2>&1 &", timeout=60)
    assert seen.effects == (Effect(EffectKind.SCRATCH_FILE, "<HOME>/late", blocked=False),)


def test_another_programs_files_in_a_folder_of_the_probes_are_left_alone(start, name, eventually):
    code = (
        'mkdir "$0"; echo x > "$0/own"; until [ -e "$0/theirs" ]; do sleep 0.01; done; '
        'echo lost > "$0/theirs"; rm -f "$0/theirs"'
    )
    running = start("sh", "-c", code, name).submit(Invocation(()))
    eventually(lambda: os.path.exists(f"{name}/own"))
    Path(name, "theirs").write_text("kept")
    assert running.result().ended == Exited(1)
    assert {path.name: path.read_text() for path in Path(name).iterdir()} == {"theirs": "kept"}


def test_a_folder_that_is_moved_in_is_the_probes_with_all_in_it(run):
    name = f"/tmp/cliare-test-{uuid.uuid4().hex}"
    code = 'mkdir -p a/b; echo no > a/b/c; mv a "$0"; echo ok > "$0/b/c"; cat "$0/b/c"'
    assert run("sh", "-c", code, name).stdout == "ok\n"
    assert not os.path.lexists(name)


def test_a_removed_temporary_file_can_be_opened_through_its_descriptor(run, name):
    seen = run("sh", "-c", 'exec 3>"$0" 4<"$0"; rm "$0"; echo ok > /dev/fd/3; cat <&4', name)
    assert (seen.stdout, seen.effects) == ("ok\n", ())


def test_a_probe_that_holds_a_lock_does_not_wait_for_those_that_want_it(start, name):
    code = 'exec 9</bin/sh; flock 9; sleep 0.05; echo ok > "$0"; cat "$0"; rm "$0"'
    sandbox = start("sh", "-c", code, name, jobs=3)
    running = [sandbox.submit(Invocation((str(number),))) for number in range(6)]
    assert [each.result().stdout for each in running] == ["ok\n"] * 6


def test_a_socket_is_not_taken_for_the_probes_after_its_bind_failed(start, name, eventually):
    code = (
        "import contextlib, os, socket, sys, time; s = socket.socket(1); s.bind('own')\n"
        "with contextlib.suppress(OSError): s.bind(sys.argv[1])\n"
        "os.mkdir(sys.argv[1] + '.tried')\n"
        "while not os.path.exists(sys.argv[1]): time.sleep(0.01)"
    )
    running = start(sys.executable, "-S", "-c", code, name).submit(Invocation(()))
    eventually(lambda: os.path.exists(name + ".tried"))
    with socket.socket(socket.AF_UNIX) as theirs:
        theirs.bind(name)
        assert running.result().ended == Exited(0)
        assert os.path.exists(name)
