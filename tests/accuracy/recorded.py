"""The log of a deep scan of each dialect, so that the quick tests can grade it without a process.

Record them again after adding a dialect, or after changing which probes are sent:
`python -m tests.accuracy.recorded`.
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

ROOT = Path(__file__).parents[2]
CASES = read_suite(ROOT / "fixtures" / "dialects")
LOGS = ROOT / "fixtures" / "recorded" / "dialects.json.xz"


def scan_deeply(case, folder):
    settings = Settings(profile="deep", out=str(folder), jobs=2)
    Scan([str(case.program)], settings).run(summary_markdown)


@cache
def recorded():
    return json.loads(lzma.decompress(LOGS.read_bytes()))


def record():
    logs = {}
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            scan_deeply(case, folder)
            log = Path(folder, EVIDENCE).read_text()
        logs[case.id] = log.replace(sys.prefix, "/opt/python").replace(str(ROOT), "/opt/cliare")
    LOGS.write_bytes(lzma.compress(json.dumps(logs).encode()))


if __name__ == "__main__":
    record()
