import json
import math
import shutil
import sys
from pathlib import Path

import pytest

from benchmarks import accuracy as benchmark
from cliare.accuracy.calibration import calibrate, forecast
from cliare.accuracy.examples import Example, Sample
from cliare.accuracy.fitting import fit, weigh_names
from cliare.accuracy.regression import SPREAD, Row, corrections
from cliare.cli.app import run
from cliare.model.origin import install_command
from cliare.model.printed import CalibrationReport
from cliare.model.score_model import Weight, load_model

BASE = load_model("cliare-score-v0")
CASES = ("stale-help", "crlf-tabs")
Capture = pytest.CaptureFixture[str]


def sample(name: str, signals: str, true: int, false: int) -> Sample:
    outcomes = [True] * true + [False] * false
    examples = (Example("flag", tuple(signals.split()), each, False) for each in outcomes)
    return Sample(name, name, tuple(examples))


def pair(signals: str, true: int, false: int) -> list[Sample]:
    return [sample(name, signals, true, false) for name in "ab"]


def weights(samples: list[Sample]) -> dict[str, Weight]:
    return fit(samples, BASE).file.claims["flag"].signals


def confidence(samples: list[Sample], signals: str) -> float:
    return weigh_names("flag", tuple(signals.split()), fit(samples, BASE)).confidence


def test_the_regression_reaches_the_optimum_with_the_offset_fixed() -> None:
    rows = [Row(-2, frozenset("x"), True, 30), Row(-2, frozenset("x"), False, 10)]
    step = corrections(rows, ["x"])["x"]
    assert 30 - 40 / (1 + math.exp(2 - step)) == pytest.approx(step / SPREAD**2, abs=1e-3)


def test_confidence_follows_the_truth_and_the_prior_stays() -> None:
    samples = pair("loose_row", 160, 40)
    assert confidence(samples, "loose_row") == pytest.approx(0.8, abs=0.01)
    assert fit(samples, BASE).file.claims["flag"].prior == 0.12


def test_only_the_strongest_of_a_group_is_fitted() -> None:
    fitted = weights(pair("option_row mentioned", 90, 10))
    assert [name for name, weight in fitted.items() if weight.fitted] == ["option_row"]


@pytest.mark.parametrize("samples", [pair("loose_row", 4, 0), [sample("a", "loose_row", 99, 0)]])
def test_a_signal_with_little_truth_keeps_its_value(samples: list[Sample]) -> None:
    assert weights(samples) == BASE.file.claims["flag"].signals


def test_a_huge_target_does_not_decide_alone() -> None:
    samples = [sample("huge", "loose_row", 9000, 0), sample("small", "loose_row", 0, 300)]
    assert confidence(samples, "loose_row") == pytest.approx(0.5, abs=0.01)


def test_a_weight_keeps_its_sign() -> None:
    assert weights(pair("mentioned", 0, 300))["mentioned"].log_odds == 0.1


def test_a_refuted_claim_stays_unbelieved_whatever_the_truth_says() -> None:
    signals = "option_row parser_rejected"
    assert confidence(pair(signals, 300, 0), signals) < 0.3


def test_a_flag_is_no_surer_than_its_command() -> None:
    example = Example("flag", ("option_row", "parser_accepted"), True, True, way=((),))
    assert forecast([example], BASE)[0].confidence == 0.08


def test_a_framework_is_scored_by_a_fit_that_never_saw_it() -> None:
    result = calibrate([*pair("loose_row", 100, 0), sample("c", "loose_row", 0, 100)], BASE, "m")
    assert result.frameworks["c"].all.brier > 0.95
    assert result.overall.all.constant_brier == pytest.approx(2 / 9)
    assert not result.beats_constant


@pytest.fixture(scope="module")
def folders(tmp_path_factory: pytest.TempPathFactory) -> list[str]:
    """A corpus of two scanned targets of different frameworks, and its scans."""
    corpus, scans = tmp_path_factory.mktemp("corpus"), tmp_path_factory.mktemp("scans")
    benchmark.main(["dialects", "--only", ",".join(CASES), "--out", str(scans)])
    (corpus / "truth").mkdir()
    for case in CASES:
        truth = benchmark.SUITES["dialects"] / case / "truth.json"
        shutil.copy(truth, corpus / "truth" / f"{case}.json")
    targets = [{"id": name, "binary": name, "framework": name} for name in (*CASES, "absent")]
    (corpus / "corpus.json").write_text(json.dumps({"targets": targets}))
    return [str(corpus), str(scans)]


def test_the_command_writes_the_same_model_each_time(
    folders: list[str], tmp_path: Path, capsys: Capture
) -> None:
    for file in ("one", "two"):
        options = ["--out", str(tmp_path / file), "--name", "mine", "--format", "json"]
        assert run(["calibrate", *folders, *options]) == 0
        printed = capsys.readouterr()
    assert list(json.loads(printed.out)["frameworks"]) == sorted(CASES)
    assert CalibrationReport.model_validate_json(printed.out).model_dump() == json.loads(
        printed.out
    )
    assert ": absent." in printed.err
    one, two = load_model(tmp_path / "one"), load_model(tmp_path / "two")
    assert (one.file.name, one.sha256, one.file.scoring) == ("mine", two.sha256, BASE.file.scoring)


def test_one_framework_is_too_few(folders: list[str], tmp_path: Path, capsys: Capture) -> None:
    cases = str(benchmark.SUITES["dialects"])
    assert run(["calibrate", cases, folders[1], "--out", str(tmp_path / "m")]) == 2
    assert "at least two, and these have dialects" in capsys.readouterr().err


def test_a_missing_extra_is_one_line(monkeypatch: pytest.MonkeyPatch, capsys: Capture) -> None:
    monkeypatch.setitem(sys.modules, "sklearn.linear_model", None)
    assert run(["calibrate", "truth", "scans", "--out", "m.json"]) == 2
    assert capsys.readouterr().err == (
        f"Error: Fitting needs scikit-learn. Install it with: {install_command('calibrate')}\n"
    )
