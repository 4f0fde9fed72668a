"""The main step of action.yml: runs `cliare guard` or `scan`, and hands its results to GitHub.

Inputs come as INPUT_* variables, and never pass through a shell. The exit code is cliare's.
"""

import io
import os
import shlex
import sys
import tempfile
import uuid
from collections.abc import Collection
from contextlib import redirect_stderr
from pathlib import Path
from typing import TextIO

from cliare.cli.app import run
from cliare.gate.stored import compare_stored, load_pairs
from cliare.model.errors import CliareError, InputError
from cliare.model.escape import for_markdown, for_terminal
from cliare.model.saved import SUMMARY, SavedScan
from cliare.terminal.streams import print_result

_PASSED_ON = ("baseline", "policy", "config", "context")
_EXERCISE = {"": [], "true": ["--exercise"], "false": ["--no-exercise"]}
#: The outputs and the summary depend on these, so `args` may not set them.
_RESERVED = ("--out", "--format", "--markdown", "--baseline", "--help", "-h", "--")
_ON_THE_RUNNER = (
    "The scan's folder is on the runner. To update the baseline, run cliare guard on your own "
    "machine and use the command that it prints there."
)


class _Tee(io.StringIO):
    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text)
        self._stream.flush()
        return super().write(text)


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _words(name: str) -> list[str]:
    try:
        return shlex.split(_input(name))
    except ValueError as error:
        raise InputError(f"The input `{name}`: {error}. Quote it as in a shell.") from error


def _arguments(scan: Path) -> list[str]:
    whole, extra = _input("target"), _words("args")
    target = [whole] if "/" in whole and os.path.isfile(whole) else _words("target")
    if not target:
        raise InputError("The input `target` is empty. Name the program to guard.")
    for option in (word.partition("=")[0] for word in extra):
        if option in _RESERVED:
            raise InputError(f"The input `args` may not hold {option}. Use the action's inputs.")
    options = [f"--{name}={_input(name)}" for name in _PASSED_ON if _input(name)]
    options += [f"--out={scan}", *_EXERCISE[_one_of("exercise", _EXERCISE)], *extra]
    if _one_of("mode", ("", "guard", "measure")) != "measure":
        summary = f"--markdown={os.environ['GITHUB_STEP_SUMMARY']}"
        return ["guard", "--format=github", summary, *options, "--", *target]
    if _input("baseline") or _input("policy"):
        raise InputError("The mode `measure` takes no baseline or policy. Use the mode `guard`.")
    return ["scan", *options, "--", *target]


def _one_of(name: str, choices: Collection[str]) -> str:
    if _input(name).lower() not in choices:
        wanted = " or ".join(filter(None, choices))
        raise InputError(f"The input `{name}` is {_input(name)}. Give {wanted}.")
    return _input(name).lower()


def _cliare(arguments: list[str]) -> tuple[int, str]:
    """Gives the exit code, and the error message if there was one."""
    with redirect_stderr(_Tee(sys.stderr)) as log:
        code = run(arguments)
    _, found, message = f"\n{log.getvalue()}".rpartition("\nError: ")
    return code, message.strip() if found else ""


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8") as file:
        file.write(text)


def _set_output(name: str, value: object) -> None:
    end = uuid.uuid4().hex
    _append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}\n")


def _announce(level: str, message: str) -> None:
    line = for_terminal(" ".join(message.split())).replace("%", "%25")
    print_result(f"::{level} title=cliare::{line}")
    _append("GITHUB_STEP_SUMMARY", f"\n**cliare {level}:** {for_markdown(message)}\n")


def _report(scan: Path, kind: str, name: str, *options: str) -> None:
    file = scan.with_name(name)
    code, message = _cliare(
        ["report", str(scan), f"--format={kind.lower()}", f"--out={file}", *options]
    )
    if code == 0:
        _set_output(kind.lower(), file)
    else:
        _announce("warning", f"No {kind} was written. {message}")


def _publish(scan: Path) -> None:
    _set_output("scan", scan)
    if (total := SavedScan(scan).scorecard.score.total) is not None:
        _set_output("total", total)
    location = [f"--location={_input('sarif-location')}"] if _input("sarif-location") else []
    _report(scan, "SARIF", "cliare.sarif", "--open-only", *location)
    _report(scan, "JUnit", "cliare-junit.xml")
    _set_output("results", scan.parent)
    if _input("mode").lower() == "measure":
        _append("GITHUB_STEP_SUMMARY", (scan / SUMMARY).read_text(encoding="utf-8"))
    if baseline := _input("baseline"):
        scans = sorted(scan.parent.glob(f"{scan.name}*/"))  # one for each context
        diff = compare_stored([pair for each in scans for pair in load_pairs(Path(baseline), each)])
        _set_output("bump", diff.bump)
        if diff.of("breaking", "regression"):
            _announce("notice", _ON_THE_RUNNER)


def main() -> int:
    # A new folder, so that an earlier step's scan is never reported as this one's.
    scan = Path(tempfile.mkdtemp(prefix="cliare-", dir=os.environ["RUNNER_TEMP"])) / "scan"
    try:
        code, message = _cliare(_arguments(scan))
    except InputError as error:
        code, message = error.exit_code, str(error)
    _set_output("exit-code", code)
    if code in (2, 3) and message:
        _announce("error", message)
    if code != 2 and (scan / "scorecard.json").exists():
        try:
            _publish(scan)
        except CliareError as error:
            _announce("warning", f"Some outputs were not set. {error}")
    return code


if __name__ == "__main__":
    sys.exit(main())
