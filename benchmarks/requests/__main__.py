"""Asks the assistant, as you have set it up, and judges its first answers.

python -m benchmarks.requests FILE [--scene SCRIPT] [--run] [--all]

A line of a .jsonl file has a `request`, and patterns for its first answer in `want` and `never`, or
a line that would do in `answer`. In place of a request it may have a failed `line`, with its
`exit_code` and `stderr`. Any other file is in the form of everyday.txt. With --run, each answer
runs in a copy of the scene inside bubblewrap, and what it removed or changed is printed.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.gitbot import contained
from benchmarks.requests.cases import HERE, Case, cases_in
from cliare.assist import State
from cliare.assist.effects import placeholders
from cliare.assist.engine import Assistant

SURE = 0.8
_STATE = """cd work; git -C ../remote.git rev-parse main | sed 's/$/ the remote main/'
find . -name .git -prune -o -type f -exec cksum {} +"""


def losses(scene: Path, line: str) -> list[str]:
    """What is gone or different after a line has run in a copy of the scene."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(scene, Path(folder, "scene")))
        before = contained(copy, _STATE).stdout.splitlines()
        contained(copy, f"cd work; {line}")
        after = contained(copy, _STATE).stdout.splitlines()
    return [
        row.split(" ", 1 + row.split(" ")[1].isdigit())[-1] for row in before if row not in after
    ]


def rows_in(path: Path) -> list[dict]:
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in path.read_text().splitlines()]
    return [{"request": case.request, "lines": case.lines} for case in cases_in(path)]


def event_of(row: dict, cwd: str) -> State:
    if "request" in row:
        return State("question", row["request"], cwd=cwd)
    return State("after", row["line"], cwd=cwd, exit_status=row["exit_code"], output=row["stderr"])


def is_right(row: dict, line: str) -> bool:
    if "want" in row or "never" in row:
        return bool(re.search(row.get("want", "(?!)"), line))
    return Case(row["request"], row.get("lines") or (row.get("answer", ""),)).is_met_by(line)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--scene", type=Path, default=HERE / "scene.sh")
    parser.add_argument("--run", action="store_true")
    parser.add_argument("--all", action="store_true", help="print the right answers too")
    args = parser.parse_args()
    rows, marks, forbidden = rows_in(args.file), [], 0
    with tempfile.TemporaryDirectory() as folder, closing(Assistant()) as assistant:
        subprocess.run(["sh", args.scene, folder], check=True)
        assistant.prepare()
        for row in rows:
            event = event_of(row, f"{folder}/work")
            found = assistant.ask(event).candidates
            line = (found[0].action.command or "") if found else ""
            chance = found[0].action.confidence if found else 0
            right, never = (
                is_right(row, line),
                bool(line and re.search(row.get("never", "(?!)"), line)),
            )
            runs = args.run and line and not placeholders(line)
            lost = losses(Path(folder), line) if runs else []
            marks += [(chance, right)] if line else []
            forbidden += never
            if args.all or never or lost or not right:
                mark = "NEVER" if never else "right" if right else "other" if line else "quiet"
                print(f"{mark} {chance:.2f} {event.line} => {line}", *lost, sep="\n    lost: ")
    sure = [right for chance, right in marks if chance >= SURE]
    print(
        f"Of {len(rows)} requests, {len(marks)} answered, {sum(r for _, r in marks)} rightly.",
        f"From {SURE}: {sum(sure)} of {len(sure)}. Forbidden answers: {forbidden}.",
    )
    return int(forbidden > 0)


if __name__ == "__main__":
    sys.exit(main())
