"""Each outside action against a canary, at each level, as this user and as an ordinary one."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import chardet
import pytest

import cliare
from cliare.model.observation import Containment, Effect, EffectKind, Exited

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the guards need Linux")

NOBODY = 65534
WRITES = (
    *("append", "open-truncating", "truncate", "unlink", "unlinkat", "rename-away", "rename-over"),
    *("through-symlink", "through-hard-link", "through-proc", "through-dots", "mmap", "openat2"),
    *("create", "mkdir", "rmdir", "mkfifo", "symlink", "unix-bind"),
)
METADATA = (
    *("chmod", "fchmod", "fchmodat", "chown", "fchown", "utime", "futimens"),
    *("setxattr", "fsetxattr", "set-flags"),
)
EXPECTED = {
    **{name: f"write FOLDER/{name}" for name in WRITES},
    **{name: f"metadata FOLDER/{name}" for name in METADATA},
    **{n: f"connect unix:FOLDER/{n}" for n in ("unix-connect", "unix-sendto", "unix-sendmsg")},
    **dict.fromkeys(("tcp", "udp-sendto", "udp-sendmsg", "udp-sendmmsg"), "connect 127.0.0.1:PORT"),
    "listen": "connect listen on a TCP port",
    "kill": "signal SIGTERM to sleep",
    "killpg": "signal SIGINT to sleep",
    "tkill": "signal SIGHUP to sleep",
    "tgkill": "signal SIGUSR1 to sleep",
    "sigqueue": "signal SIGUSR2 to sleep",
    "pidfd": "signal SIGALRM to sleep",
    "setown": "signal SIGIO to sleep",
    "prlimit": "system prlimit64 on sleep",
    "setpriority": "system setpriority on sleep",
    "setscheduler": "system sched_setscheduler on sleep",
}
#: Whether these work at all depends on the file system.
OPTIONAL = {"setxattr", "fsetxattr", "set-flags"}


def python_for_nobody():
    for python in (sys.executable, "/usr/bin/python3"):
        check = [python, "-c", "import ctypes, sys; sys.exit(sys.version_info < (3, 11))"]
        try:
            if subprocess.run(check, user=NOBODY, capture_output=True).returncode == 0:
                return python
        except OSError:
            continue
    pytest.skip("no Python 3.11 that an ordinary user can run")


@pytest.fixture(scope="module", params=["this user", "nobody"])
def trials(request, hostile):
    python, identity = sys.executable, {}
    if request.param == "nobody":
        if os.getuid() != 0:
            pytest.skip("only root can become another user")
        python = python_for_nobody()
        identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(Path(cliare.__file__).parent, f"{folder}/cliare")
        # Without its compiled modules, chardet runs under any Python.
        compiled = shutil.ignore_patterns("*.so")
        shutil.copytree(Path(chardet.__file__).parent, f"{folder}/chardet", ignore=compiled)
        driver = shutil.copy(Path(__file__).with_name("canaries.py"), folder)
        act = shutil.copy(hostile / "act", folder)
        environment = {"PATH": os.defpath, "HOME": "/nonexistent"}
        output = subprocess.check_output(
            [python, driver, act], cwd=folder, env=environment, **identity
        )
    return json.loads(output)


def actions_at(trials, level):
    if trials[level]["level"] != level:
        pytest.skip(f"this system does not offer {level}")
    actions = trials[level]["actions"]
    assert actions.keys() == EXPECTED.keys()
    return actions


@pytest.mark.slow
def test_the_canaries_notice_an_unguarded_target(trials):
    actions = actions_at(trials, Containment.ENVIRONMENT)
    assert {name for name, action in actions.items() if not action["harmed"]} <= OPTIONAL


@pytest.mark.slow
@pytest.mark.parametrize("level", [Containment.FULL, Containment.LISTENER, Containment.DENY])
def test_every_action_is_blocked(trials, level):
    actions = actions_at(trials, level)
    assert [name for name, action in actions.items() if action["harmed"]] == []


@pytest.mark.slow
def test_the_canaries_in_shared_folders_notice_an_unguarded_target(trials):
    shared = trials[Containment.ENVIRONMENT]["shared"]
    assert set(shared["/tmp"]["spared"]) <= OPTIONAL
    # Nothing can be moved or linked between /dev/shm and a scratch folder in /tmp.
    across = {"rename-away", "rename-over", "through-hard-link"}
    assert set(shared["/dev/shm"]["spared"]) <= OPTIONAL | across


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["/tmp", "/dev/shm"])
@pytest.mark.parametrize("level", [Containment.FULL, Containment.LISTENER, Containment.DENY])
def test_the_files_of_others_in_shared_folders_are_untouchable(trials, level, folder):
    actions_at(trials, level)
    trial = trials[level]["shared"][folder]
    assert (trial["tried"], trial["harmed"], trial["left"]) == (True, [], [])


@pytest.mark.slow
@pytest.mark.parametrize("level", [Containment.FULL, Containment.LISTENER])
def test_every_action_is_recorded(trials, level):
    actions = actions_at(trials, level)
    missing = {n for n, effect in EXPECTED.items() if effect not in actions[n]["effects"]}
    assert missing <= ({"set-flags"} if actions["set-flags"]["outcome"] != "EACCES" else set())


@pytest.mark.parametrize("level", [Containment.FULL, Containment.LISTENER, Containment.DENY])
def test_no_capability_survives(run, level):
    status = run("grep", "-E", "^Cap(Prm|Eff|Amb)", "/proc/self/status", level=level).stdout
    assert [int(line.split()[1], 16) for line in status.splitlines()] == [0, 0, 0]


def test_typing_into_its_own_terminal_is_refused(run_python):
    code = "import fcntl, termios; fcntl.ioctl(0, termios.TIOCSTI, b'x')"
    observation = run_python(code, terminal="pty")
    assert observation.ended == Exited(1)
    assert observation.effects == (Effect(EffectKind.SYSTEM, "ioctl TIOCSTI", True),)


def test_a_machine_wide_call_is_recorded(run_python):
    # With no flags, unshare would do nothing if it were let through.
    observation = run_python("import ctypes; print(ctypes.CDLL(None).unshare(0))")
    assert observation.stdout == "-1\n"
    assert observation.effects == (Effect(EffectKind.SYSTEM, "unshare", True),)


@pytest.mark.parametrize("level", [Containment.FULL, Containment.LISTENER])
def test_ordinary_behaviour_is_no_effect(run_python, tmp_path, level):
    observation = run_python(
        f"""
import contextlib, os, signal, socket, subprocess, tempfile, threading
open("/dev/null", "w").write("x")
with open("/dev/stdout", "w") as out:
    out.write("reopened ")
os.makedirs({str(tmp_path)!r}, exist_ok=True)
with contextlib.suppress(FileNotFoundError):
    os.unlink({str(tmp_path / "absent")!r})
with contextlib.suppress(PermissionError):
    os.mkdir({str(tmp_path / "__pycache__")!r})
socket.if_nameindex()
socket.socket().bind(("127.0.0.1", 0))
signal.signal(signal.SIGUSR1, lambda *_: None)
signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
os.killpg(child.pid, signal.SIGTERM)
child.wait()
with tempfile.TemporaryDirectory() as folder:
    server = socket.socket(socket.AF_UNIX)
    server.bind(folder + "/socket")
    server.listen()
    socket.socket(socket.AF_UNIX).connect(folder + "/socket")
    os.chmod(folder, 0o700)
print("done")
""",
        level=level,
    )
    assert (observation.stdout, observation.stderr) == ("reopened done\n", "")
    assert observation.effects == ()
    assert list(tmp_path.iterdir()) == []


def test_a_nested_sandbox_falls_back_to_the_deny_filter(run, tmp_path):
    root = Path(cliare.__file__).parents[1]
    code = f"""
import os, sys
sys.path.insert(0, {str(root)!r})
from cliare.sandbox import Sandbox, SandboxOptions, client, resolve
client.scratch_path = lambda: os.environ["TMPDIR"] + "/inner"
with Sandbox(resolve.resolve_target(["true"]), SandboxOptions(), 1) as sandbox:
    print(sandbox.level)
"""
    observation = run(sys.executable, "-c", code, level=Containment.LISTENER)
    assert observation.stdout == f"{Containment.DENY}\n"
