"""One scan, and one bare replay of it."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from cliare.sandbox.environment import CODE_PLACEHOLDER

#: Runs cliare, then prints its status, which holds the peak memory of the scanner alone in KiB.
#: `ru_maxrss` would start from that of the process that forked it.
_SCANNER = (
    "import atexit; from cliare.cli import main; "
    "atexit.register(lambda: print(open('/proc/self/status').read())); main()"
)
_SCRATCH = "/run/scratch"


@dataclass(frozen=True)
class Scanned:
    seconds: float
    megabytes: float
    probes: int
    commands: int


def scan(program: Path, out: Path, profile: str, jobs: int) -> Scanned:
    options = ["--out", str(out), "--profile", profile, "--jobs", str(jobs), "--refresh"]
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _SCANNER, "scan", str(program), *options],
        capture_output=True,
        text=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"The scan of {program} exited {done.returncode}: {done.stderr[-500:]}")
    coverage = json.loads((out / "scorecard.json").read_text())["coverage"]
    return Scanned(
        seconds,
        int(done.stdout.rpartition("VmHWM:")[2].split()[0]) / 1024,
        coverage["probes"],
        coverage["commands"],
    )


def replay(out: Path, jobs: int) -> float:
    """No network, a read-only system, an empty /run and one scratch HOME for all the probes."""
    with (out / "evidence.jsonl").open() as log:
        run, *lines = map(json.loads, log)
    argvs = [line["argv"] for line in lines if line["kind"] == "probe"]
    # The floor keeps compiled code from run to run, as a scan does.
    given = {
        k: v.replace(CODE_PLACEHOLDER, f"{_SCRATCH}/code") for k, v in run["environment"].items()
    }
    fixed = {name: value for name, value in given.items() if "<" not in value}
    environment = fixed | {"HOME": _SCRATCH, "TMPDIR": _SCRATCH}
    command = [
        "bwrap",
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--proc",
        "/proc",
        "--tmpfs",
        "/run",
    ]
    command += ["--dir", _SCRATCH, "--chdir", _SCRATCH, "--unshare-all", "--die-with-parent"]
    command += ["--new-session", "--cap-drop", "ALL", "--clearenv"]
    command += [word for name, value in environment.items() for word in ("--setenv", name, value)]
    command += [sys.executable, "-I", "-S", str(Path(__file__).with_name("replay.py"))]
    job = {"argvs": argvs, "jobs": jobs, "timeout": run["settings"]["timeout"]}
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"The replay exited {done.returncode}: {done.stderr[-500:]}")
    return float(done.stdout)
