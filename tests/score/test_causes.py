"""One cause is one issue, and what the user says of it holds for all its signs."""

import json

import pytest

from cliare.model.saved import SavedScan

pytestmark = pytest.mark.slow

TRACEBACK = r"printf 'Traceback (most recent call last):\n  File x\nKeyError: 1\n' >&2; exit 1"
FALSE = '[[dispositions]]\ncheck = "{}"\nstatus = "false-positive"\nreason = "It is not so"\n'


@pytest.fixture
def shelf(write_cli, fixtures):
    real = fixtures / "checks" / "shelf"
    return lambda prelude: write_cli(f'{prelude}\nexec "{real}" "$@"', "shelf")


def alerts(cliare, folder):
    log = json.loads(cliare("report", folder, "--format", "sarif").stdout)
    return [result["ruleId"] for result in log["runs"][0]["results"]]


def test_a_write_at_start_up_is_one_finding_and_counts_for_every_command(scan, shelf, cliare):
    everywhere = scan(shelf('mkdir -p "$HOME/.shelf"'))
    (issue,) = everywhere.ledger.issues
    assert (issue.affected_commands, len(issue.findings[0].also_in)) == (((),), 5)
    assert alerts(cliare, everywhere.folder) == ["safety.no-writes"]
    once = scan(shelf('[ "$1" = add ] && mkdir -p "$HOME/.shelf"'))
    assert issue.points > 3 * once.ledger.issues[0].points > 0


def test_a_traceback_is_one_issue_and_one_alert(scan, shelf, cliare):
    saved = scan(shelf(f'case "$*" in *--help) ;; *zqxv*) {TRACEBACK} ;; esac'))
    (issue,) = saved.ledger.issues
    assert issue.check == "execution.no-crash"
    assert "recovery.rejects-unknown-flag" in issue.explains
    assert len(issue.findings) > 1
    assert alerts(cliare, saved.folder) == ["execution.no-crash"]


def test_a_required_check_fails_although_another_issue_explains_it(shelf, cliare, tmp_path):
    target = shelf(f'case "$*" in *--help) ;; *--zqxv*) {TRACEBACK} ;; esac')
    policy = '[policy]\nrequired_checks = ["recovery.rejects-unknown-flag"]\n'
    (tmp_path / "cliare.toml").write_text(policy)
    assert cliare("guard", target).code == 1
    (tmp_path / "cliare.toml").write_text(policy + FALSE.format("execution.no-crash"))
    assert "required_checks" not in cliare("guard", target).stdout.partition("Notes")[0]


def test_a_false_positive_leaves_the_score_and_is_counted(scan, shelf, cliare):
    clean, faulty = scan(shelf("")), scan(shelf("export DEFECTS=grammar.listed-flags-exist"))
    gate = ("summary", faulty.folder, "--model", "cliare-score-v2", "--fail-under", 85)
    mark = ("issues", "mark", faulty.folder, "grammar.listed-flags-exist", "--reason", "No")
    assert cliare(*mark, "--status", "accepted-risk").code == 0
    assert cliare(*gate).code == 1
    assert cliare(*mark, "--status", "false-positive").code == 0
    card = SavedScan(faulty.folder).scorecard
    assert (card.false_positives, card.score.upper) == (1, 100)
    assert card.earlier.total == clean.scorecard.earlier.total
    outcome = cliare(*gate)
    assert outcome.code == 0
    assert "1 finding marked false-positive left the score" in outcome.stdout


def test_no_snippet_is_shown_for_a_parser_that_we_do_not_know(scan, shelf):
    (issue,) = scan(shelf("export DEFECTS=discovery.version")).ledger.issues
    assert issue.snippets == {}
