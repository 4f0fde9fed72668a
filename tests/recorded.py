"""Logs of real scans of our fixtures, so that the quick tests can use them without a process.

The slow tests make the same scans afresh. Record them again after changing one of these fixtures,
or which probes are sent: `python -m tests.recorded`.
"""

import json
import lzma
import sys
import tempfile
from functools import cache
from pathlib import Path

from cliare.accuracy.suite import read_suite
from cliare.model.saved import EVIDENCE
from cliare.model.settings import Settings
from cliare.report.summary import summary_markdown
from cliare.scanning.engine import Scan

FIXTURES = Path(__file__).parents[1] / "fixtures"
DIALECTS = read_suite(FIXTURES / "dialects")
EXERCISED = [
    FIXTURES / name
    for name in ("exercised/orchard", "vetting/peek", "vetting/sizes", "vetting/sieve")
]
#: How each set is scanned, and its programs by name.
SETS = {
    "dialects": ({"profile": "deep"}, {case.id: case.program for case in DIALECTS}),
    "exercised": ({"exercise": True}, {program.name: program for program in EXERCISED}),
}
AGAIN = "run: python -m tests.recorded"
#: Stands in a log for the folder of its program.
_FOLDER = "/opt/fixture"


def scan_afresh(kind, name, folder):
    options, programs = SETS[kind]
    Scan([str(programs[name])], Settings(out=str(folder), jobs=2, **options)).run(summary_markdown)


@cache
def _logs(kind):
    return json.loads(lzma.decompress((FIXTURES / f"recorded/{kind}.json.xz").read_bytes()))


def write_log(kind, name, program, folder):
    """Puts a recorded log in the folder, as if `program` had been scanned where it now is."""
    assert name in _logs(kind), AGAIN
    folder.mkdir(parents=True, exist_ok=True)
    (folder / EVIDENCE).write_text(_logs(kind)[name].replace(_FOLDER, str(program.parent)))


def record(kind):
    logs = {}
    for name, program in SETS[kind][1].items():
        with tempfile.TemporaryDirectory() as folder:
            scan_afresh(kind, name, folder)
            log = Path(folder, EVIDENCE).read_text()
        logs[name] = log.replace(str(program.parent), _FOLDER).replace(sys.prefix, "/opt/python")
    (FIXTURES / f"recorded/{kind}.json.xz").write_bytes(lzma.compress(json.dumps(logs).encode()))


if __name__ == "__main__":
    for kind in sys.argv[1:] or SETS:
        record(kind)
