"""Scan the corpus or the dialects at the deep profile and grade the shapes.

Exits 1 when a corpus figure passes its limit in accuracy-floors.toml, or a dialect has a miss.
The corpus is installed in $CLIARE_CORPUS, by default under the user's cache folder.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path

from cliare.accuracy.grading import Grade, figures, grade_shape
from cliare.accuracy.suite import Member, read_suite
from cliare.accuracy.tables import suite_rows, table
from cliare.model.errors import CannotMeasureError, CliareError, InputError
from cliare.model.escape import for_terminal
from cliare.model.saved import SHAPE, SavedScan
from cliare.model.settings import Settings
from cliare.model.truth import load_truth
from cliare.report.summary import summary_markdown
from cliare.scanning.engine import Scan
from cliare.terminal.streams import print_error, print_note, print_result

_HERE = Path(__file__).resolve().parent
SUITES = {"corpus": _HERE / "corpus", "dialects": _HERE.parent / "fixtures" / "dialects"}
FLOORS = _HERE / "accuracy-floors.toml"


def shortfalls(means: Mapping[str, float], floors: Path = FLOORS) -> list[str]:
    """A metric that the chosen targets do not have is not held against them."""
    limits = tomllib.loads(floors.read_text())
    low, high = limits["at_least"], limits["at_most"]
    return [
        *(f"{k} {v:.4f} is under {low[k]}" for k, v in means.items() if v < low.get(k, v)),
        *(f"{k} {v:.4f} is over {high[k]}" for k, v in means.items() if v > high.get(k, v)),
    ]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cliare"


def _installed(members: Sequence[Member], update: bool) -> Path:
    """The folder of the corpus's programs."""
    folder = Path(os.environ.get("CLIARE_CORPUS") or cache_folder() / "corpus").absolute()
    if update or not all((folder / "bin" / member.program).exists() for member in members):
        print_note(f"Installing the corpus in {folder}.")
        if subprocess.run([SUITES["corpus"] / "install", folder], stdout=sys.stderr).returncode:
            raise CannotMeasureError("The corpus did not install. It needs micromamba on linux-64.")
    return folder / "bin"


def corpus_programs() -> dict[str, Path]:
    """Each corpus CLI by its name, installed if need be."""
    members = _chosen(argparse.Namespace(suite="corpus", only=[], skip=[]))
    folder = _installed(members, update=False)
    return {member.id: folder / member.program for member in members}


def _scan(program: Path, folder: Path) -> None:
    print_note(f"Scanning {folder.name}.")
    # A scan that fails must not be graded by the shape of the one before.
    (folder / SHAPE).unlink(missing_ok=True)
    try:
        settings = Settings(profile="deep", out=str(folder))
        Scan([str(program)], settings, refresh=True).run(summary_markdown)
    except CliareError as error:
        print_error(str(error))


def _grade(member: Member, folder: Path) -> Grade:
    shape = SavedScan(folder).shape if (folder / SHAPE).exists() else None
    if shape is None:
        print_note(f"{folder} has no shape, and counts as a scan that found nothing.")
    return grade_shape(shape, load_truth(member.truth))


def _chosen(args: argparse.Namespace) -> list[Member]:
    members = read_suite(SUITES[args.suite])
    ids = [member.id for member in members]
    if unknown := sorted({*args.only, *args.skip} - {*ids}):
        raise InputError(f"No target is called {unknown[0]}. Choose from: {', '.join(ids)}.")
    wanted = {*(args.only or ids)} - {*args.skip}
    if not wanted:
        raise InputError("--skip leaves no target to grade.")
    return [member for member in members if member.id in wanted]


def _run(args: argparse.Namespace) -> int:
    members = _chosen(args)
    scans = args.out or cache_folder() / "scans" / args.suite
    if not args.no_scan:
        programs = _installed(members, args.install) if args.suite == "corpus" else Path()
        for member in members:
            _scan(programs / member.program, scans / member.id)
    grades = {member.id: _grade(member, scans / member.id) for member in members}
    print_result(table(suite_rows(grades), args.markdown))
    for name, grade in grades.items():
        for miss in grade.misses[: args.misses]:
            print_result(for_terminal(f"{name}: {miss}"))
    if args.suite == "corpus":
        failures = shortfalls(figures(list(grades.values())))
    else:
        failures = [f"{name} has a miss" for name, grade in grades.items() if grade.misses]
    for failure in failures:
        print_note(f"Failed: {failure}.")
    return 1 if failures else 0


def _ids(text: str) -> list[str]:
    return text.split(",")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    add = parser.add_argument
    add("suite", nargs="?", choices=list(SUITES), default="corpus")
    add("--out", type=Path, metavar="DIR", help="the folder of scans (default: in the cache)")
    add("--no-scan", action="store_true", help="grade the scans that are already there")
    add("--install", action="store_true", help="bring an installed corpus up to the pins")
    add("--only", type=_ids, default=[], metavar="A,B", help="only these targets")
    add("--skip", type=_ids, default=[], metavar="A,B", help="all targets but these")
    add("--misses", type=int, default=0, metavar="N", help="list up to N misses a target")
    add("--markdown", action="store_true", help="print the table as Markdown")
    try:
        return _run(parser.parse_args(argv))
    except CliareError as error:
        print_error(str(error))
        return error.exit_code


if __name__ == "__main__":
    sys.exit(main())
