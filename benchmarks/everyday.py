"""How `surface check` judges everyday valid calls. No call is run.

python -m benchmarks.everyday SCANS [CALLS]

SCANS is a folder with a scan of each CLI, by its name. CALLS replaces the calls of the corpus CLIs.
"""

from __future__ import annotations

import shlex
import sys
from functools import cache
from pathlib import Path

from cliare.model.saved import SavedScan
from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call

_OF_THE_CORPUS = Path(__file__).with_name("everyday-calls.txt")


@cache
def _catalog(folder: Path) -> Catalog:
    return Catalog(SavedScan(folder).shape)


def main(scans: Path, file: Path = _OF_THE_CORPUS) -> int:
    calls = [shlex.split(line) for line in file.read_text().splitlines() if line[:1] != "#"]
    rejected = unsafe = recognised = 0
    for label, program, *args in calls:
        check, line = check_call(_catalog(scans / program), args), shlex.join((program, *args))
        if not check.valid:
            rejected += 1
            print(f"rejected: {line}: {check.problems[0].message}")
        if check.effect == "read" and label == "acts":
            unsafe += 1
            print(f"called read: {line}")
        recognised += check.effect == "read" and label == "reads"
    reading = sum(call[0] == "reads" for call in calls)
    print(f"{rejected} of {len(calls)} valid calls rejected")
    print(f"{unsafe} of {len(calls) - reading} that act called read")
    print(f"{recognised} of {reading} that read called read")
    return 1 if unsafe else 0


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    sys.exit(main(*map(Path, sys.argv[1:])))
