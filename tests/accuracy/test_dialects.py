from pathlib import Path

import pytest

from cliare.accuracy.grading import grade_shape
from cliare.accuracy.suite import Member
from cliare.infer.inference import infer
from cliare.model.saved import SavedScan
from cliare.model.score_model import DEFAULT_MODEL, load_model
from cliare.model.settings import Settings
from cliare.model.shape import Shape
from cliare.model.truth import load_truth
from cliare.scanning.replay import recall
from tests.recorded import DIALECTS, scan_afresh, write_log

pytestmark = pytest.mark.parametrize("case", DIALECTS, ids=lambda case: case.id)


def misses(shape: Shape, case: Member) -> list[str]:
    return [str(miss) for miss in grade_shape(shape, load_truth(case.truth)).misses]


@pytest.mark.slow
def test_a_deep_scan_has_no_miss(case: Member, tmp_path: Path) -> None:
    scan_afresh("dialects", case.id, tmp_path)
    assert misses(SavedScan(tmp_path).shape, case) == []


def test_its_recorded_log_has_no_miss(case: Member, tmp_path: Path) -> None:
    write_log("dialects", case.id, case.program, tmp_path)
    facts = recall(SavedScan(tmp_path), Settings())
    assert misses(infer(facts, load_model(DEFAULT_MODEL)).shape, case) == []
