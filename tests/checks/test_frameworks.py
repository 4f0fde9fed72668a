"""Plain CLIs in real frameworks."""

import sys

import pytest

pytestmark = pytest.mark.slow

#: True of any CLI that leaves its help to a framework.
OMISSIONS = {"discovery.examples", "recovery.exits-documented"}


@pytest.mark.parametrize("framework", ["argparse", "click", "typer"])
def test_a_plain_cli_scores_well_with_no_false_issue(scan, fixtures, framework):
    saved = scan("--", sys.executable, fixtures / "frameworks" / f"tasks_{framework}.py")
    bare_operands = {"discovery.described"} if framework == "argparse" else set()
    assert {issue.check for issue in saved.ledger.issues} == OMISSIONS | bare_operands
    assert saved.scorecard.score.total >= 90
    assert saved.scorecard.coverage.commands == 5


def test_six_defects_in_one_cli_are_all_caught(scan, fixtures):
    saved = scan("--", sys.executable, fixtures / "frameworks" / "six_defects.py")
    found = {issue.check: set(issue.affected_commands) for issue in saved.ledger.issues}
    assert {name for issue in saved.ledger.issues for name in issue.snippets} == {"click"}
    assert found == {check: {()} for check in OMISSIONS} | {
        "safety.no-writes": {()},
        "output.parses": {("list",)},
        "execution.no-crash": {("stats",)},
        "output.machine-mode": {("status",)},
        "recovery.error-exits-nonzero": {("status",)},
        "safety.destructive-guard": {("purge",)},
    }
