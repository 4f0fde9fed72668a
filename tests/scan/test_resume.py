import signal
import subprocess
import sys
import time

import pytest

from cliare.model.evidence import StopReason
from cliare.model.saved import JSON_ARTIFACTS, SavedScan
from cliare.model.settings import Settings
from cliare.report.summary import summary_markdown
from cliare.scanning.engine import Scan
from cliare.scanning.events import ProbeReplayed

pytestmark = pytest.mark.slow

KEPT = 6


def cut_short(folder, tear=b""):
    """Leaves what a first scan leaves when it is killed."""
    log = folder / "evidence.jsonl"
    kept = b"".join(log.read_bytes().splitlines(keepends=True)[: 1 + KEPT])
    log.write_bytes(kept + tear)
    for name in JSON_ARTIFACTS:
        (folder / name).unlink()
    return kept


@pytest.mark.parametrize("tear", [b"", b'{"kind":"probe","id":"p7","stdout":"\xc3'])
def test_resume_appends_and_gives_the_same_artifacts(cliare, notes, scanned, contents, tear):
    whole = contents(scanned, JSON_ARTIFACTS)
    kept = cut_short(scanned, tear)
    assert f"Resuming after {KEPT} probes" in cliare("scan", notes, "--out", scanned).stderr
    assert (scanned / "evidence.jsonl").read_bytes().startswith(kept)
    assert SavedScan(scanned).evidence.stop_reason is StopReason.COMPLETE
    assert contents(scanned, JSON_ARTIFACTS) == whole


def test_a_line_without_its_end_is_probed_again(cliare, notes, scanned):
    (scanned / "evidence.jsonl").write_bytes(cut_short(scanned)[:-1])
    assert f"Resuming after {KEPT - 1} probes" in cliare("scan", notes, "--out", scanned).stderr
    assert SavedScan(scanned).evidence.stop_reason is StopReason.COMPLETE


def test_replay_stops_where_the_plan_differs(cliare, notes, scanned, contents):
    whole = contents(scanned, JSON_ARTIFACTS)
    kept = cut_short(scanned)
    altered = kept.replace(b'"id":"p5","purpose":"', b'"id":"p5","purpose":"safe","was":"')
    (scanned / "evidence.jsonl").write_bytes(altered)
    assert "Resuming after 4 probes" in cliare("scan", notes, "--out", scanned).stderr
    assert contents(scanned, JSON_ARTIFACTS) == whole


def test_an_interrupted_scan_can_be_scored_and_still_resumed(cliare, notes, scanned):
    cut_short(scanned)
    assert "cliare rescore" in cliare("summary", scanned).stderr
    assert cliare("rescore", scanned).code == 0
    assert SavedScan(scanned).scorecard.coverage.stop_reason is StopReason.INTERRUPTED
    assert "Resuming" in cliare("scan", notes, "--out", scanned).stderr


def test_a_finished_scan_and_a_refresh_start_over(cliare, notes, scanned):
    assert "esuming" not in cliare("scan", notes, "--out", scanned).stderr
    cut_short(scanned)
    assert "esuming" not in cliare("scan", notes, "--out", scanned, "--refresh").stderr


@pytest.mark.parametrize("change", ["the settings", "the target", "the root help"])
def test_a_change_prevents_resuming(cliare, notes_after, tmp_path, change):
    banner = tmp_path / "banner"
    banner.write_text("")
    tool = notes_after(f'[ "$*" = --help ] && cat "{banner}"')
    args = ["scan", tool, "--out", "out", "--max-probes", "8"]
    assert cliare(*args).code == 0
    cut_short(tmp_path / "out")
    if change == "the settings":
        args += ["--timeout", "9"]
    elif change == "the target":
        tool.write_text(tool.read_text() + "# edited\n")
    else:
        banner.write_text("A new release.\n")
    outcome = cliare(*args)
    assert outcome.code == 0
    assert f"because {change} changed" in outcome.stderr


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 130), (signal.SIGKILL, -9)]
)
def test_a_stopped_scan_resumes(cliare, notes_after, scanned, tmp_path, contents, stop, code):
    before, gate, log = contents(scanned), tmp_path / "gate", scanned / "evidence.next.jsonl"
    gate.touch()
    tool = notes_after(f'[ "$1" = purge ] && [ -e "{gate}" ] && exec sleep 600')
    args = ["scan", str(tool), "--out", str(scanned), "--timeout", "300", "--profile", "quick"]
    with subprocess.Popen(
        [sys.executable, "-m", "cliare", *args],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as scanner:
        try:
            while not (log.exists() and b'"id":"p2"' in log.read_bytes()):
                assert scanner.poll() is None
                time.sleep(0.02)
            assert "Another cliare" in cliare(*args).stderr
            scanner.send_signal(stop)
            said = scanner.communicate(timeout=120)[1]
        finally:
            scanner.kill()
    assert scanner.returncode == code
    assert "Traceback" not in said
    assert stop == signal.SIGKILL or "Run the same command to resume" in said
    assert contents(scanned, before) == before
    gate.unlink()
    outcome = cliare(*args)
    assert outcome.code == 0
    assert "Resuming" in outcome.stderr
    assert set(contents(scanned)) == set(before)


def test_a_resume_reports_each_probe_that_it_reads(notes, scanned):
    cut_short(scanned)
    heard = []
    Scan([str(notes)], Settings(out=str(scanned))).run(summary_markdown, heard.append)
    replayed = [event for event in heard if isinstance(event, ProbeReplayed)]
    assert replayed == [ProbeReplayed(done, KEPT) for done in range(1, KEPT + 1)]
