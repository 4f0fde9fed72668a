"""The default model changed, and a user's thresholds must not notice."""

import shutil

import pytest

from cliare.model.saved import SavedScan
from cliare.model.score_model import load_model

V1, V2 = "cliare-score-v1", "cliare-score-v2"


@pytest.fixture
def stale(write_cli, fixtures):
    """Nearly flawless under v1, and fatally flawed under v2."""
    real = fixtures / "checks" / "shelf"
    return write_cli(f'DEFECTS=grammar.listed-flags-exist exec "{real}" "$@"', "shelf")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["scan", "guard"])
def test_a_threshold_meets_v1_until_a_model_is_named(cliare, stale, tmp_path, command):
    unnamed = cliare(command, stale, "--fail-under", 90)
    assert unnamed.code == 0
    assert f"compared with {V1}" in " ".join((unnamed.stdout + unnamed.stderr).split())
    assert cliare(command, stale, "--fail-under", 90, "--model", V2).code == 1
    (tmp_path / "cliare.toml").write_text(f'model = "{V2}"\n')
    assert cliare(command, stale, "--fail-under", 90).code == 1


@pytest.mark.slow
def test_a_policy_meets_v1_also_with_a_baseline_that_v2_scored(cliare, stale, tmp_path):
    cliare("scan", stale, "--out", "first")
    cliare("baseline", "first", "--out", "base.json")
    (tmp_path / "cliare.toml").write_text(
        "[policy]\nmin_total_score = 90\nmin_subscores = { grammar = 80 }\nmin_coverage = 85\n"
    )
    assert cliare("guard", stale, "--baseline", "base.json").code == 0
    assert cliare("guard", stale, "--baseline", "base.json", "--model", V2).code == 1


@pytest.mark.slow
def test_the_total_beside_v2_is_the_one_that_v1_gives(scan, stale):
    default, old = scan(stale).scorecard, scan(stale, "--model", V1).scorecard
    assert (default.model.name, default.earlier.model) == (V2, old.model)
    assert (default.earlier.total, default.earlier.subscores) == (old.score.total, old.subscores)
    assert old.earlier is None
    assert load_model(V1).file.claims == load_model(V2).file.claims


@pytest.mark.slow
def test_a_released_scan_keeps_its_model_and_its_total(cliare, fixtures, tmp_path):
    folder = shutil.copytree(fixtures / "formats" / "v1", tmp_path / "v1")
    before = SavedScan(folder).scorecard
    assert cliare("rescore", folder).code == 0
    after = SavedScan(folder).scorecard
    assert (after.model.name, after.score.total) == (before.model.name, before.score.total)


@pytest.mark.slow
def test_summary_refuses_a_model_that_did_not_score_the_scan(cliare, scanned):
    outcome = cliare("summary", scanned, "--model", "cliare-score-v0", "--fail-under", 1)
    assert (outcome.code, "cliare rescore" in outcome.stderr) == (2, True)


@pytest.mark.slow
def test_a_fleet_compares_with_v1_and_marks_what_is_provisional(cliare, notes, tmp_path):
    card = SavedScan(tmp_path / "one") if cliare("scan", notes, "--out", "one").code == 0 else None
    minimum = card.scorecard.earlier.total
    (tmp_path / "fleet.toml").write_text(
        f'[[targets]]\ncommand = "{notes}"\nfail_under = {minimum}'
    )
    outcome = cliare("fleet", "fleet.toml")
    assert outcome.code == 0, outcome.stderr
    assert "* Provisional" in outcome.stdout
    assert f"compared with {V1}" in outcome.stdout


@pytest.mark.slow
@pytest.mark.parametrize("output", ["markdown", "html", "badge", "sarif"])
def test_every_report_says_that_a_score_is_provisional(cliare, notes_scan, output):
    assert notes_scan.scorecard.score.provisional
    shown = cliare("report", notes_scan.folder, "--format", output).stdout
    assert any(words in shown for words in ("Provisional", ", provisional"))


@pytest.mark.slow
def test_a_scan_is_compared_with_an_older_baseline_by_that_baseline_s_model(
    cliare, write_cli, fixtures
):
    real = fixtures / "checks" / "shelf"
    # Only v1 takes -f for a guard.
    tool = write_cli(
        f"""case "$*" in
        'delete --help') "{real}" "$@" | sed 's/--dry-run .*/-f <FILE>      Settings/'; exit ;;
        'delete -f'*) shift 2; set -- delete "$@" ;;
        esac
        exec "{real}" "$@"
        """,
        "shelf",
    )
    cliare("scan", tool, "--model", V1, "--out", "old")
    cliare("scan", tool, "--out", "new")
    assert "safety.destructive-guard" in cliare("issues", "list", "new").stdout
    outcome = cliare("diff", "old", "new")
    assert (outcome.code, "models differ" in outcome.stderr) == (0, False)


@pytest.mark.slow
def test_a_model_with_a_loss_for_no_check_is_refused(cliare, scanned, fixtures, tmp_path):
    text = (fixtures.parent / "score-models" / f"{V2}.json").read_text()
    (tmp_path / "mine.json").write_text(text.replace("execution.no-hang", "execution.no-hung"))
    outcome = cliare("rescore", scanned, "--model", "mine.json")
    assert (outcome.code, "Did you mean execution.no-hang?" in outcome.stderr) == (2, True)
