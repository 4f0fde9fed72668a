"""How much the hook delays a command, and how soon a fix appears, in real shells on ptys.

The mistyped lines really run, so all of it happens in bubblewrap.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.pty_shell import Shell
from benchmarks.typos.contained import (
    contained,
    install_thefuck,
    search_path,
    thefuck_fix,
)
from benchmarks.typos.lines import Generator
from cliare.assist import State
from cliare.assist.programs import BUILTINS, programs_on_path
from cliare.assist.shell import client
from cliare.assist.shell.hook import SHELLS, script
from cliare.library import store as library

MOST_DELAY, LEAST_SOONER, SEED = 0.5, 5, 100
ROOT = Path(__file__).parents[1]
BARE_PYTHON = (sys.executable, "-I", "-S", "-c", "pass")
_QUESTION = r"\[Tab\] edit: "
#: Printed when a command has ended, ahead of the hook's work.
_MARK_END = {
    "bash": "PROMPT_COMMAND='printf @ended@'",
    "zsh": "mark() { printf @ended@ }; precmd_functions=(mark)",
}


def open_shell(name: str, rc: str = "", *, hooked: bool = True) -> Shell:
    """At its first prompt, with the daemon's skills loaded. It uses this process's XDG folders."""
    folder = Path(tempfile.mkdtemp())
    shell = Shell(name, f"{rc}\n{script(name) if hooked else ''}", folder, os.environ)
    shell.prompt()
    if hooked:
        client.start()
        client.attach(shell.process.pid)
        while not (client.status() or {}).get("ready"):
            time.sleep(0.05)
    return shell


def _press_enter(shell: Shell, line: str) -> float:
    """Types the line first, so that its echo is not timed. Returns when Enter was pressed."""
    shell.send(line)
    time.sleep(0.02)
    shell.discard()
    pressed = time.perf_counter()
    shell.send("\r")
    return pressed


def _until_prompt(shell: Shell) -> tuple[float, str]:
    """When the next prompt or a question came, and the text up to it. A question is refused."""
    text = shell.expect(rf"<{shell.prompts + 1}> |{_QUESTION}")
    came = time.perf_counter()
    if text.endswith("> "):
        shell.prompts += 1
    else:
        time.sleep(0.05)
        shell.send("\x03")
        shell.prompt()
    return came, text


def time_fix(shell: Shell, line: str) -> tuple[float, float] | None:
    """Seconds until a fix is offered, from Enter and from the command's end. None without a fix.

    The shell's rc must have `_MARK_END`.
    """
    pressed = _press_enter(shell, line)
    if not shell.expect(f"@ended@|{_QUESTION}").endswith("@"):
        shell.send("\x03")
        shell.prompt()
        return None
    ended = time.perf_counter()
    came, text = _until_prompt(shell)
    return (came - pressed, came - ended) if re.search(r"fixit \(.*\n.*\nRun it", text) else None


def _seconds(argv: Sequence[str]) -> float:
    started = time.perf_counter()
    subprocess.run(argv, check=True)
    return time.perf_counter() - started


def delays(name: str, lines: Sequence[str]) -> dict[str, list[float]]:
    """Each line in a hooked and a plain shell, and then the yardstick, to meet one load."""
    # The programs are functions that do nothing, or their own time would drown the hook's.
    rc = "\n".join(f"function {program} {{ :; }}" for program in library.names())
    hooked, plain = open_shell(name, rc), open_shell(name, rc, hooked=False)
    found: dict[str, list[float]] = {"delay": [], "python": []}
    for line in lines:
        spent, quiet = [], True
        for shell in (hooked, plain):
            pressed = _press_enter(shell, line)
            came, text = _until_prompt(shell)
            spent.append(came - pressed)
            quiet &= text.count("\n") == 1
        if quiet:
            found["delay"].append(spent[0] - spent[1])
            found["python"].append(_seconds(BARE_PYTHON))
    hooked.close()
    plain.close()
    return found


def _inside(work: dict[str, list[str]]) -> dict[str, Any]:
    results = {}
    for name in SHELLS:
        found: dict[str, Any] = delays(name, work["valid"])
        shell = open_shell(name, _MARK_END[name])
        found["fixes"] = [time_fix(shell, line) for line in work["typos"]]
        shell.close()
        results[name] = found
    client.stop()
    return results


def _measure(work: dict[str, list[str]], scans: Path, corpus: Path) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch, "home/.local/share/cliare")
        library.mkdir(parents=True)
        (library / "shapes").symlink_to(scans.resolve())
        environment = {"PATH": search_path(corpus), "PYTHONPATH": str(ROOT), "PAGER": "cat"}
        argv = contained([ROOT, Path(sys.prefix), scans, corpus], environment, Path(scratch))
        argv += [sys.executable, "-m", "benchmarks.hook", "--inside", str(scans), str(corpus)]
        done = subprocess.run(argv, input=json.dumps(work).encode(), stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit(done.returncode)
    return json.loads(done.stdout)


def _report_delay(name: str, found: dict[str, Any]) -> bool:
    delay, python = found["delay"], median(found["python"])
    high = quantiles(delay, n=20)[-1]
    print(
        f"{name:<4}  delay over {len(delay)} commands: median {median(delay) * 1000:.1f} ms, "
        f"p95 {high * 1000:.1f} ms = {high / python:.2f} of a Python start "
        f"({python * 1000:.1f} ms); the limit is {MOST_DELAY}"
    )
    return high <= MOST_DELAY * python


def _report_fixes(name: str, fixes: Sequence[Any], theirs: Sequence[float | None]) -> bool:
    ours = [fix for fix in fixes if fix]
    print(
        f"{name:<4}  {len(ours)} fixes of {len(fixes)} typos: median "
        f"{median(fix[1] for fix in ours) * 1000:.1f} ms after the command's end, "
        f"{median(fix[0] for fix in ours) * 1000:.1f} ms after Enter"
    )
    if not theirs:
        return True
    both = [(fix, other) for fix, other in zip(fixes, theirs, strict=True) if fix and other]
    other = median(other for _, other in both)
    from_enter, sooner = (other / median(fix[clock] for fix, _ in both) for clock in (0, 1))
    print(
        f"{name:<4}  on the {len(both)} that both fix, thefuck takes {other * 1000:.0f} ms: ours "
        f"comes {sooner:.1f} times sooner (at least {LEAST_SOONER} is wanted), or "
        f"{from_enter:.1f} times if the command's own run counts against ours alone"
    )
    return sooner >= LEAST_SOONER


def _thefuck_seconds(lines: Sequence[str], venv: Path, corpus: Path) -> list[float | None]:
    """Without the start of bubblewrap, which its users would not pay."""
    install_thefuck(venv)
    wrapping = median(_seconds([*contained([venv, corpus], {}), "/bin/true"]) for _ in range(5))
    timed = [thefuck_fix(line, venv, corpus) for line in lines]
    return [seconds - wrapping if fix else None for fix, seconds in timed]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.hook", description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder that holds TARGET/shape.json")
    parser.add_argument("corpus", type=Path, help="the installed corpus, which holds bin/")
    parser.add_argument("--commands", type=int, default=300)
    parser.add_argument("--typos", type=int, default=30)
    parser.add_argument(
        "--thefuck", type=Path, metavar="VENV", help="also run thefuck, installed there if missing"
    )
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.inside:
        json.dump(_inside(json.load(sys.stdin)), sys.stdout)
        return 0
    on_path = programs_on_path(State("after", "", system={"PATH": search_path(arguments.corpus)}))
    generator = Generator(SEED, on_path | BUILTINS)

    def simple(cases: Sequence[Any], count: int) -> list[str]:
        # A pipe or a pattern has the shell fork or fail, which is noise here.
        return [case.typed for case in cases if not re.search("[|&<>*]", case.typed)][:count]

    work = {
        "valid": simple(generator.valid(4 * arguments.commands), arguments.commands),
        "typos": simple(generator.typos(4 * arguments.typos), arguments.typos),
    }
    results = _measure(work, arguments.scans, arguments.corpus)
    venv = arguments.thefuck
    theirs = _thefuck_seconds(work["typos"], venv, arguments.corpus) if venv else []
    verdicts = [_report_delay(name, found) for name, found in results.items()]
    verdicts += [_report_fixes(name, found["fixes"], theirs) for name, found in results.items()]
    return int(not all(verdicts))


if __name__ == "__main__":
    raise SystemExit(main())
