"""What must hold of any score."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cliare.checks.base import PASS, Verdict
from cliare.model.saved import SavedScan
from cliare.model.score_model import load_model
from cliare.score.readiness import total_score
from cliare.score.tally import Tally

SCORINGS = [load_model(f"cliare-score-v{number}").file.scoring for number in (1, 2)]
TRACEBACK = r"""printf 'Traceback (most recent call last):\n  File "x", line 1\n' >&2"""
#: With these, the page of `list` offers a flag that does not work.
MISLEADING = {"grammar.listed-flags-exist", "output.parses", "execution.no-crash"}
VERDICTS = st.sampled_from(
    [
        PASS,
        Verdict("fail"),
        Verdict("fail", extent=0.25),
        Verdict("unmeasured"),
        Verdict("unmeasured", withheld=True),
    ]
)
PATHS = st.sampled_from([(), ("a",), ("b",), ("c",), ("d",)])
CHECKS = st.dictionaries(
    st.sampled_from(sorted(SCORINGS[1].losses)), st.dictionaries(PATHS, VERDICTS), max_size=8
)


@pytest.fixture
def shelf(write_cli, fixtures):
    def shelf(prelude="", defects="", name="shelf"):
        real = fixtures / "checks" / "shelf"
        return write_cli(f'export DEFECTS="{defects}"\n{prelude}\nexec "{real}" "$@"', name)

    return shelf


def failed(card):
    return {counts.id for counts in card.checks if counts.failed}


def test_a_flat_cli_reaches_100(scan, fixtures, strongest_level):
    card = scan(fixtures / "checks" / "tally", "--exercise").scorecard
    assert (card.score.total, card.coverage.commands) == (100, 1)


def test_a_traceback_is_not_a_rejection(scan, shelf):
    crash = f'{TRACEBACK}; echo "ValueError: unknown option $*; see --help" >&2; exit 2'
    card = scan(shelf(f'case "$*" in *zqxv*) {crash} ;; esac')).scorecard
    rejections = [counts for counts in card.checks if counts.id.startswith("recovery.rejects")]
    assert [(counts.passed, counts.failed > 0) for counts in rejections] == [(0, True)] * 2
    assert "execution.no-crash" in failed(card)


@pytest.mark.slow
def test_renaming_the_file_or_repeating_a_page_changes_nothing(scan, shelf, fixtures):
    defects = "output.parses grammar.listed-flags-exist safety.destructive-guard"
    twice = f'case "$*" in *zqxv*) ;; *--help) "{fixtures}/checks/shelf" "$@" && echo ;; esac'
    targets = (shelf("", defects), shelf("", defects, "delete-all.sh"), shelf(twice, defects))
    plain, *others = (scan(target).scorecard for target in targets)
    assert failed(plain) == set(defects.split())
    for card in others:
        assert (card.score, card.checks) == (plain.score, plain.checks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "defects"),
    [
        ("list", "output.machine-mode output.bounded-lists grammar.listed-flags-exist"),
        ("list", "output.machine-mode output.bounded-lists recovery.rejects-unknown-flag"),
        ("add", "discovery.described safety.secrets-off-argv"),
        ("list", "output.parses grammar.examples-valid grammar.values-shown"),
        ("list", "execution.no-crash recovery.rejects-unknown-flag"),
        ("add", "grammar.usage-line discovery.help-size output.no-escapes execution.repeatable"),
        ("add", "discovery.help-works execution.no-prompt"),
        ("delete", "safety.destructive-guard"),
    ],
)
def test_removing_help_never_raises_the_score(scan, shelf, command, defects):
    refuse = "echo \"error: unknown option '$2'\" >&2; exit 2"
    hide = f'case "$*" in "{command} --help" | "{command} -h") {refuse} ;; esac'
    share = hide.replace(refuse, "set -- --help")
    shown, *without = (scan(shelf(prelude, defects)).scorecard for prelude in ("", hide, share))
    for card in without:
        assert card.coverage.commands == shown.coverage.commands
        assert card.earlier.total <= shown.earlier.total
        # An agent does fare better with no page than with one that leads it astray.
        if not MISLEADING.intersection(defects.split()):
            assert card.score.total <= shown.score.total


def test_a_cli_that_answers_nothing_gets_no_score(cliare, write_cli, tmp_path):
    outcome = cliare("scan", write_cli("exit 3"), "--out", "out")
    assert (outcome.code, outcome.stdout) == (3, "")
    assert not (tmp_path / "out" / "scorecard.json").exists()


def totals(checks, scoring):
    tallies = {check: Tally.of(found) for check, found in checks.items()}
    return [total_score(tallies, scoring, bound) for bound in ("lower", "measured", "upper")]


@pytest.mark.slow
@settings(max_examples=60, deadline=None, derandomize=True)
@given(CHECKS, st.sampled_from(SCORINGS))
def test_the_bounds_hold_the_total(checks, scoring):
    lower, total, upper = totals(checks, scoring)
    if total is not None:
        assert all(a <= b + 1e-9 for a, b in itertools.pairwise((0, lower, total, upper, 100)))


@pytest.mark.slow
@settings(max_examples=60, deadline=None, derandomize=True)
@given(CHECKS, st.randoms(use_true_random=False))
def test_the_bounds_hold_the_total_of_a_scan_that_measures_more(checks, random):
    def settled(check, verdict):
        severe = SCORINGS[1].losses[check].severe is not None
        outcomes = [verdict, PASS, Verdict("fail"), Verdict("fail", severe=severe)]
        return random.choice(outcomes) if verdict == Verdict("unmeasured") else verdict

    fuller = {c: {p: settled(c, v) for p, v in found.items()} for c, found in checks.items()}
    (lower, _, upper), (_, total, _) = totals(checks, SCORINGS[1]), totals(fuller, SCORINGS[1])
    assert total is None or lower - 1e-9 <= total <= upper + 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("scoring", SCORINGS)
def test_a_cap_holds_the_bounds(scoring):
    for check, cap in scoring.caps.items():
        found = {(str(n),): PASS for n in range(99)} | {("x",): Verdict("fail", severe=True)}
        assert max(totals({check: found}, scoring)) <= cap


#: True on about half of all runs. A probe has no state, so chance is the only way to vary.
COIN = "[ $(($(od -An -N1 -tu1 /dev/urandom) % 2)) = 0 ]"


@pytest.mark.slow
def test_a_flaky_target_gets_no_score_and_passes_no_gate(cliare, shelf, tmp_path):
    target = shelf(f'{COIN} && [ "$*" != -h ] && echo "error: try again" >&2 && exit 1')
    outcome = cliare("scan", target, "--out", "out", "--profile", "deep", "--fail-under", "1")
    card = SavedScan(tmp_path / "out").scorecard
    assert (card.flaky, card.utility) == (True, None)
    assert (card.score.total, card.score.lower, card.score.upper) == (None, None, None)
    assert {subscore.score for subscore in card.subscores.values()} == {None}
    assert "flaky" in card.coverage.limits[0]
    assert "execution.repeatable" in failed(card)
    assert outcome.code == 3


@pytest.mark.slow
def test_data_that_changes_is_not_flakiness(scan, shelf):
    card = scan(shelf('[ "$*" = "list --json" ] && echo "[$$]" && exit')).scorecard
    assert (card.flaky, card.score.upper) == (False, 100)


@pytest.mark.slow
@pytest.mark.parametrize("removed", ["discovery.described", "output.machine-mode"])
def test_removing_a_description_or_an_output_mode_lowers_the_score(scan, shelf, removed):
    whole, less = (scan(shelf("", defects)).scorecard.score for defects in ("", removed))
    assert less.total < whole.total
