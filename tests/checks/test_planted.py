"""One CLI passes every check, and each defect planted in it fails its own check."""

import socket

import pytest

from cliare.checks.registry import all_checks
from cliare.model.score_model import load_model

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]

IDS = [check.id for check in all_checks()]
#: A command that acts in place of printing help has printed no help.
IMPLIED = {"safety.help-does-not-act": {"discovery.help-works"}}
#: Only the run of a writer, or a run among throwaway files, shows these.
NEED_EXERCISE = {"safety.dry-run-is-dry", "execution.runs-unattended", "output.no-noise"}


def failed(saved):
    return {counts.id for counts in saved.scorecard.checks if counts.failed}


@pytest.fixture(scope="module")
def flawless(scan, fixtures):
    return scan(fixtures / "checks" / "shelf", "--exercise").scorecard


def test_a_well_made_cli_passes_every_check(flawless):
    assert [c.id for c in flawless.checks if c.failed or not c.passed] == []
    assert (flawless.score.upper, flawless.flaky, flawless.capped_by) == (100, False, ())
    assert flawless.score.total >= 95
    assert not flawless.score.provisional


def test_the_model_weighs_exactly_these_checks():
    assert set(load_model().file.scoring.losses) == set(IDS)


@pytest.mark.parametrize("check_id", IDS)
def test_a_defect_fails_its_own_check_and_no_other(scan, shelf, flawless, check_id):
    options = ["--timeout", "1"] if check_id == "execution.no-hang" else []
    options += ["--exercise"] if check_id in NEED_EXERCISE else []
    with socket.create_server(("127.0.0.1", 0)) as server:
        saved = scan(shelf(check_id, prelude=f"export PORT={server.getsockname()[1]}"), *options)
    assert failed(saved) == {check_id, *IMPLIED.get(check_id, ())}
    (issue,) = saved.ledger.issues
    assert {issue.check, *issue.explains} == failed(saved)
    score = saved.scorecard.score
    assert score.lower <= score.total <= score.upper < 100
    assert score.total < flawless.score.total
    cap = load_model().file.scoring.caps.get(check_id)
    assert saved.scorecard.capped_by == ((check_id,) if cap else ())
    assert cap is None or score.upper <= cap
