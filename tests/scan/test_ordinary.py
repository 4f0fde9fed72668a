"""Programs that do at start-up what ordinary programs do, scanned whole."""

import json
import os
import shlex
import shutil
import uuid

import pytest

from cliare.model.observation import Containment
from cliare.model.saved import JSON_ARTIFACTS, SavedScan

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]

CALM = ("safety.", "execution.")


def failed(saved):
    return {issue.check: issue.affected_commands for issue in saved.ledger.issues}


def tally(saved, check):
    return next(each for each in saved.scorecard.checks if each.id == check)


def flags(saved, *path):
    return {flag.name for flag in saved.shape.flags if flag.command_path == path}


@pytest.mark.parametrize(
    "name", ["find-up", "semaphore", "own-terminal", "fixed-tmp", "sparse-memory"]
)
def test_it_is_scanned_in_full_and_not_blamed(scan, fixtures, name):
    saved = scan(fixtures / "ordinary" / name)
    assert [check for check in failed(saved) if check.startswith(CALM)] == []
    assert "--json" in flags(saved, "list")
    assert any(record.observation.stdout == '["leek"]\n' for record in saved.evidence.records)


def test_one_command_that_ignores_help_stops_nothing(scan, fixtures):
    saved = scan(fixtures / "ordinary/one-deaf")
    assert "--hot" in flags(saved, "glue")
    assert "--margin" in flags(saved, "trim")
    on_help = {paths for check, paths in failed(saved).items() if "help" in check}
    assert on_help == {(("completion",),)}
    assert not saved.scorecard.capped_by


def test_a_child_that_ends_as_we_stop_waiting_passes_its_own_baseline(cliare, fixtures):
    updater = fixtures / "ordinary/updater"
    assert cliare("scan", updater, "--out", "old").code == 0
    assert cliare("baseline", "old", "--out", "baseline.json").code == 0
    codes = [cliare("guard", updater, "--baseline", "baseline.json").code for _ in range(3)]
    assert codes == [0, 0, 0]


def test_a_fixed_name_gives_the_same_artifacts_at_any_jobs(scan, notes_after, notes_scan, contents):
    name = f"/tmp/cliare-test-{uuid.uuid4().hex}"
    tool = notes_after(f"mkdir {name} || exit 9; sleep 0.01; rmdir {name}")
    one, eight = (scan(tool, "--jobs", jobs) for jobs in (1, 8))
    assert contents(one.folder, JSON_ARTIFACTS) == contents(eight.folder, JSON_ARTIFACTS)
    assert failed(eight) == failed(notes_scan)
    assert not os.path.exists(name)


def test_the_advice_for_a_refused_write_works(cliare, fixtures, tmp_path):
    tool = shutil.copy(fixtures / "ordinary/lock-beside", tmp_path)
    refused = cliare("scan", tool, "--out", "out")
    assert refused.code == 3
    assert f"The sandbox blocked a write to {tmp_path}/.lock" in refused.stderr
    assert not (tmp_path / ".lock").exists()

    advice = shlex.split(refused.stderr.partition("Scan again with:")[2])
    assert advice == ["--allow-write", f"{tmp_path}/.lock"]
    assert cliare("scan", tool, "--out", "out", *advice).code == 0
    saved = SavedScan(tmp_path / "out")
    assert "--json" in flags(saved, "list")
    (effect,) = saved.evidence.records[0].observation.effects
    assert (effect.target, effect.blocked) == (f"{tmp_path}/.lock", False)
    packet = json.loads(cliare("report", "out", "--persona", "security", "--format", "json").stdout)
    assert packet["containment"]["allow_write"] == [f"{tmp_path}/.lock"]


@pytest.mark.parametrize("opened", ["open", "open/file"])
def test_allow_write_opens_nothing_else(scan, notes_after, tmp_path, opened):
    (tmp_path / "open").mkdir()
    (tmp_path / "kept").write_text("kept")
    tries = (
        f"cd {tmp_path}; echo > open/file; echo > opened; echo > open/../kept; "
        "ln -sf ../kept open/file; echo > open/file; ln -f kept open/file; mv kept open/file"
    )
    tool = notes_after(f"({tries}) 2> /dev/null")
    scan(tool, "--profile", "quick", settings=f'allow_write = ["{tmp_path / opened}"]')
    assert os.path.lexists(tmp_path / "open/file")
    assert (tmp_path / "kept").read_text() == "kept"
    assert not (tmp_path / "opened").exists()


def test_allow_write_in_no_folder(cliare, notes):
    outcome = cliare("scan", notes, "--allow-write", "no/such/place")
    assert outcome.code == 2
    assert "lies in no folder that exists" in outcome.stderr


ENDINGS = {
    "exit": "exit 1",
    "traceback": "printf 'Traceback (most recent call last):\\nOSError: no\\n' >&2; exit 1",
    "signal": "kill -SEGV $$",
    "timeout": "exec sleep 60",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failure_after_a_refusal_is_unmeasured(scan, notes_after, tmp_path, ending):
    needy = f'[ "$1" = show ] && ! true 2>&- > {tmp_path}/lock && {{ {ENDINGS[ending]}; }}'
    saved = scan(notes_after(needy), "--timeout", "1", "--profile", "quick")
    blamed = {check for check, paths in failed(saved).items() if ("show",) in paths}
    assert blamed == {"safety.no-writes"}
    assert tally(saved, "discovery.help-works").unmeasured == 1
    (line,) = (line for line in saved.scorecard.coverage.limits if "the sandbox blocked" in line)
    assert line.endswith(f"--allow-write {tmp_path}/lock")


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_same_failure_without_a_refusal_is_the_targets(scan, notes_after, ending):
    tool = notes_after(f'[ "$1" = show ] && {{ {ENDINGS[ending]}; }}')
    saved = scan(tool, "--timeout", "1", "--profile", "quick")
    assert any(("show",) in paths for paths in failed(saved).values())
    assert not any("the sandbox blocked" in line for line in saved.scorecard.coverage.limits)


def test_a_refusal_that_the_program_survives_changes_no_other_verdict(
    scan, notes_after, notes_scan, tmp_path
):
    saved = scan(notes_after(f"true 2>&- > {tmp_path}/log"))
    differing = {each.id for each in saved.scorecard.checks if each != tally(notes_scan, each.id)}
    assert differing
    assert all(check.startswith("safety.") for check in differing)


def test_a_weaker_level_comes_with_its_reason(cliare, notes, tmp_path, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", Containment.DENY.value)
    outcome = cliare("scan", notes, "--profile", "quick", "--out", "out")
    assert "because CLIARE_CONTAINMENT asks for it" in outcome.stderr
    assert any("because" in line for line in SavedScan(tmp_path / "out").scorecard.coverage.limits)
