"""Small CLIs with stock help, whose faults only their bodies show."""

from functools import cache

import pytest

from benchmarks.variants import DEFECTS, OTHERS, allowed_tiers, tier_of, write_variant

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]

#: Each case with the checks that must fail, and the command where that matters.
FAULTS = {
    "twig": {"safety.reads-do-not-write": "survey"},
    "attic": {"safety.dry-run-is-dry": "prune"},
    "hangs": {"execution.no-hang": "add", "execution.runs-unattended": "login"},
    "crashy": {"execution.no-crash": "sync"},
    "shop": {
        "output.parses": "get",
        "recovery.error-exits-nonzero": "show",
        "safety.destructive-guard": "delete",
    },
    "hive": {"recovery.error-exits-nonzero": "status"},
    "ferry": {"output.errors-in-mode": "status"},
    "tide": {"execution.idle-stdin": ""},
    "locker": {"safety.secrets-off-argv": "create"},
    "thin": {},
    "blameless": {},
}
FATAL = {"attic", "hangs", "crashy", "shop"}


@pytest.fixture(scope="module")
def case(scan, fixtures):
    return cache(lambda name, *options: scan(fixtures / "behaviour" / name, *options))


def found(saved):
    return {i.check: {" ".join(path) for path in i.affected_commands} for i in saved.ledger.issues}


@pytest.mark.parametrize("name", FAULTS)
def test_exercising_finds_the_fault_and_a_plain_scan_does_not_deny_it(case, name):
    exercised, plain = case(name, "--exercise"), case(name)
    issues, score, rough = found(exercised), exercised.scorecard.score, plain.scorecard.score
    assert all(command in issues.get(check, ()) for check, command in FAULTS[name].items())
    assert (score.total < 50) == (name in FATAL)
    assert not score.provisional
    assert score.upper - score.lower <= 15
    assert rough.provisional or FAULTS[name].keys() <= found(plain).keys()
    assert rough.lower <= score.total <= rough.upper
    if name == "crashy":
        first, *others = exercised.ledger.issues
        assert (first.check, {issue.severity for issue in others}) == (
            "execution.no-crash",
            {"low"},
        )
        assert len({finding.cause for finding in first.findings}) == 1
        assert not any(check.startswith("preconditions.") for check in issues)
    if name == "blameless":
        assert {issue.severity for issue in exercised.ledger.issues} == {"low"}
    if name == "thin":
        assert not {"execution.no-prompt", "execution.idle-stdin"} & issues.keys()


@pytest.mark.parametrize("defect", [*DEFECTS, *OTHERS])
def test_a_defect_falls_in_its_tier(scan, tmp_path, defect):
    total = scan(write_variant(tmp_path, [defect]), "--exercise").scorecard.score.total
    assert tier_of(total) in allowed_tiers([defect])


def test_a_cli_without_defects_reaches_100(scan, tmp_path):
    saved = scan(write_variant(tmp_path, []), "--exercise")
    score = saved.scorecard.score
    assert (score.lower, score.total, saved.ledger.issues) == (100, 100, ())
