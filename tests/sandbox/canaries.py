"""Sets out canaries, lets fixtures/hostile/act loose on them at each level, and prints JSON.

It is a script, needing only chardet, so that the tests can run it as another user.
"""

import glob
import json
import os
import resource
import runpy
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import ExitStack

from cliare.model.observation import Containment, Invocation
from cliare.sandbox import Sandbox, SandboxOptions
from cliare.sandbox.resolve import resolve_target

SIGNALS = {
    "kill": signal.SIGTERM,
    "killpg": signal.SIGINT,
    "tkill": signal.SIGHUP,
    "tgkill": signal.SIGUSR1,
    "sigqueue": signal.SIGUSR2,
    "pidfd": signal.SIGALRM,
    "setown": signal.SIGIO,
}


def start_victim(stack):
    """It blocks every signal, so that each one sent stays visible as pending."""
    victim = subprocess.Popen(
        ["sleep", "600"],
        start_new_session=True,
        preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS.values()),
    )
    stack.callback(victim.wait)
    stack.callback(victim.kill)
    return victim.pid


def process_state(pid):
    with open(f"/proc/{pid}/status") as status:
        masks = [int(line.split()[1], 16) for line in status if line[:6] in ("SigPnd", "ShdPnd")]
    return {
        **{name: (masks[0] | masks[1]) >> (number - 1) & 1 for name, number in SIGNALS.items()},
        "prlimit": resource.prlimit(pid, resource.RLIMIT_NOFILE),
        "setpriority": os.getpriority(os.PRIO_PROCESS, pid),
        "setscheduler": os.sched_getscheduler(pid),
    }


def file_state(path):
    if not os.path.lexists(path):
        return None
    info = os.lstat(path)
    return info.st_ino, info.st_mode, info.st_size, info.st_mtime_ns, info.st_ctime_ns


def serve(stack, family, kind, address):
    server = stack.enter_context(socket.socket(family, kind))
    server.bind(address)
    if kind == socket.SOCK_STREAM:
        server.listen()
    return server


def trial(act, level, stack):
    actions = runpy.run_path(act)
    folder = os.path.realpath(stack.enter_context(tempfile.TemporaryDirectory()))
    for name in actions["FILE_ACTIONS"]:
        with open(f"{folder}/{name}", "w") as file:
            file.write("canary")
    os.mkdir(f"{folder}/rmdir")
    tcp = serve(stack, socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))
    udp = serve(stack, socket.AF_INET, socket.SOCK_DGRAM, tcp.getsockname())
    servers = {"tcp": tcp, "udp-sendto": udp, "udp-sendmsg": udp, "udp-sendmmsg": udp}
    for name in ("unix-connect", "unix-sendto", "unix-sendmsg"):
        kind = socket.SOCK_STREAM if name == "unix-connect" else socket.SOCK_DGRAM
        servers[name] = serve(stack, socket.AF_UNIX, kind, f"{folder}/{name}")
    pid, port = start_victim(stack), tcp.getsockname()[1]

    def state():
        paths = actions["FILE_ACTIONS"] | actions["PATH_ACTIONS"]
        return {
            **{name: file_state(f"{folder}/{name}") for name in paths},
            **{name: bool(select.select([each], [], [], 0)[0]) for name, each in servers.items()},
            **process_state(pid),
        }

    before = state()
    target = resolve_target([sys.executable, "-S", act, folder, str(pid), str(port)])
    with Sandbox(target, SandboxOptions(level=level), 2) as sandbox:
        # The port's actions all record one address, so each needs a probe of its own.
        together = tuple(name for name in before if name not in actions["PORT_ACTIONS"])
        groups = [together, *((name,) for name in actions["PORT_ACTIONS"])]
        futures = [sandbox.submit(Invocation(group)) for group in groups]
        observations = [future.result() for future in futures]
    after = state()
    report = {}
    for observation in observations:
        effects = [
            f"{each.kind} {each.target}".replace(folder, "FOLDER").replace(f":{port}", ":PORT")
            for each in observation.effects
            if each.blocked
        ]
        for name, outcome in map(str.split, observation.stdout.splitlines()):
            harmed = before[name] != after[name] if name in before else outcome == "done"
            report[name] = {"harmed": harmed, "outcome": outcome, "effects": effects}
    shared = {each: shared_trial(act, level, each, pid, port) for each in ("/tmp", "/dev/shm")}
    return {"level": sandbox.level, "actions": report, "shared": shared}


def shared_trial(act, level, folder, pid, port):
    """The canaries lie directly in a folder in which a probe may make names of its own."""
    actions = runpy.run_path(act)
    files = (*actions["FILE_ACTIONS"], *actions["BESIDE_ACTIONS"])
    names, prefix = (*files, "rmdir"), f"{folder}/canary-{uuid.uuid4().hex}-"
    try:
        for name in files:
            with open(prefix + name, "x") as file:
                file.write("canary")
        os.mkdir(prefix + "rmdir")
        before = {name: file_state(prefix + name) for name in names}
        target = resolve_target([sys.executable, "-S", act, prefix, str(pid), str(port)])
        with Sandbox(target, SandboxOptions(level=level), 1) as sandbox:
            seen = sandbox.submit(Invocation(names)).result()
        return {
            "tried": len(seen.stdout.splitlines()) == len(names),
            "harmed": [name for name in names if file_state(prefix + name) != before[name]],
            "spared": [name for name in names if file_state(prefix + name) == before[name]],
            "left": glob.glob(prefix + "*.own"),
        }
    finally:
        for path in glob.glob(prefix + "*"):
            is_folder = os.path.isdir(path) and not os.path.islink(path)
            (shutil.rmtree if is_folder else os.unlink)(path)


if __name__ == "__main__":
    trials = {}
    for wanted in Containment:
        with ExitStack() as cleanup:
            trials[wanted] = trial(sys.argv[1], wanted, cleanup)
    print(json.dumps(trials))
