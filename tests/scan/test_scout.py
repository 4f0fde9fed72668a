"""A probe that sleeps holds up nothing else, and changes nothing else."""

import threading
from concurrent.futures import Future
from contextlib import nullcontext

import pytest

from cliare.model.observation import Containment, Observation, TimedOut
from cliare.model.saved import JSON_ARTIFACTS, SavedScan
from cliare.model.settings import Settings
from cliare.report.summary import summary_markdown
from cliare.scanning.engine import Scan

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]

NAMES = [f"show-{first}{second}" for first in "abcdefghij" for second in "klmnopqr"]
SLEEPER = (NAMES[0], "--help")
WIDE = f"""
case "$*" in
--help) printf 'Usage: wide COMMAND\\n\\nCommands:\\n'
    printf '  %s  Show it\\n' {" ".join(NAMES)};;
"{" ".join(SLEEPER)}") exec sleep 60;;
"{NAMES[1]} --help") sleep 0.6; printf 'Usage: wide %s\\n\\nDelete all of it.\\n' "$1";;
show-??\\ --help) printf 'Usage: wide %s [--all]\\n\\nOptions:\\n  --all  All of it\\n' "$1";;
show-??) echo shown;;
*) echo "unknown argument: $*" >&2; exit 2;;
esac
"""


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    path = tmp_path_factory.mktemp("bin") / "wide"
    path.write_text(f"#!/bin/sh{WIDE}")
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def alone(scan, wide):
    return scan(wide, "--jobs", "1", "--timeout", "2")


class SleepingRunner:
    """Repeats a scan's answers at once, but the sleeper's only when `wanted` others were asked."""

    def __init__(self, evidence, level, wanted, patience):
        self.level, self.environment = level, {}
        self._answers = {r.probe.invocation: r.observation for r in evidence.records}
        self._wanted, self._sleeper = wanted, Future()
        self._alarm = threading.Timer(patience, self._wake)
        self.asked, self.asked_meanwhile = [], None

    def submit(self, invocation):
        self.asked.append(invocation)
        if invocation.args == SLEEPER:
            self._alarm.start()
            return self._sleeper
        if len(self.asked) == self._wanted:
            self._alarm.cancel()
            self._wake()
        future = Future()
        future.set_result(self._answers.get(invocation, Observation(TimedOut(slept=True))))
        return future

    def _wake(self):
        if not self._sleeper.done():
            self.asked_meanwhile = len(self.asked)
            self._sleeper.set_result(Observation(TimedOut(slept=True)))

    def externals(self):
        return ()


def asked_meanwhile(wide, alone, tmp_path, patience, **settings):
    wanted = len(alone.evidence.records) * 3 // 4
    runner = SleepingRunner(alone.evidence, Containment.FULL, wanted, patience)
    job = Scan([str(wide)], Settings(out=str(tmp_path / "out"), jobs=2, timeout=2, **settings))
    job.run(summary_markdown, open_runner=lambda *_: nullcontext(runner))
    assert SavedScan(job.folder).evidence.records
    return runner.asked_meanwhile, wanted


def test_most_of_the_scan_runs_while_one_probe_sleeps(wide, alone, tmp_path):
    asked, wanted = asked_meanwhile(wide, alone, tmp_path, patience=60)
    assert asked == wanted


def test_nothing_runs_ahead_where_a_probe_can_leave_a_trace(wide, alone, tmp_path):
    asked, wanted = asked_meanwhile(wide, alone, tmp_path, 1, allow_write=(str(tmp_path),))
    assert asked < wanted / 2


def test_the_artifacts_are_those_of_one_job(scan, wide, alone, contents):
    together = scan(wide, "--jobs", "8", "--timeout", "2")
    assert contents(together.folder, JSON_ARTIFACTS) == contents(alone.folder, JSON_ARTIFACTS)
    probes = [[record.probe for record in each.evidence.records] for each in (together, alone)]
    assert probes[0] == probes[1]
