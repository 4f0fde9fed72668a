import json
import shutil
from typing import get_args

import pytest

from cliare.model import observation
from cliare.model.errors import InputError
from cliare.model.evidence import Probe, Purpose, Record, StopReason
from cliare.model.evidence_lines import ProbeLine
from cliare.model.saved import SavedScan
from cliare.model.settings import load_settings

ENDINGS = [
    observation.Exited(2),
    observation.Signalled("SIGSEGV"),
    observation.TimedOut(),
    observation.Flooded(),
    observation.Stopped("memory"),
    observation.WaitedForKey(),
    observation.NotStarted("no such file"),
]


@pytest.fixture
def folder(fixtures, tmp_path):
    return shutil.copytree(fixtures / "formats" / "v1", tmp_path / "v1")


def test_version_1_still_opens_and_rescores(cliare, folder):
    saved = SavedScan(folder)
    paths = [command.path for command in saved.shape.commands]
    assert ("list",) in paths
    assert len(saved.index.commands) == len(paths)
    assert saved.ledger.issues
    assert saved.scorecard.coverage.probes == len(saved.evidence.records)
    assert load_settings(folder / "cliare.toml").plan == saved.evidence.header.settings.plan
    assert cliare("rescore", folder).code == 0
    assert [command.path for command in SavedScan(folder).shape.commands] == paths


@pytest.mark.parametrize(
    ("line", "verdict"),
    [("list --json", "valid"), ("list --jsno", "invalid"), ("list a b", "unsure")],
)
def test_a_shape_without_forms_still_checks_calls(cliare, folder, line, verdict):
    outcome = cliare("surface", "check", folder, "--format", "json", "--", *line.split())
    assert json.loads(outcome.stdout)["verdict"] == verdict


def test_every_ending_survives_the_log():
    assert {type(ending) for ending in ENDINGS} == set(get_args(observation.Ending))
    probe = Probe(
        Purpose.SAFE, ("a",), observation.Invocation(("a", "é"), "pty", True, True), ("s",)
    )
    effect = observation.Effect(observation.EffectKind.WRITE, "/x", blocked=True)
    for ending in ENDINGS:
        seen = observation.Observation(ending, "o\r\n\0\u2028", "e", 5, (effect,), ("token",))
        record, program = Record("p1", probe, seen), ("python", "cli.py")
        line = ProbeLine.of(record, program).model_dump_json()
        assert ProbeLine.model_validate_json(line).to_record(program) == record


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_that_went_through_windows(fixtures, folder, encoding):
    for path in folder.iterdir():
        path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    resaved, original = SavedScan(folder), SavedScan(fixtures / "formats" / "v1")
    assert (resaved.shape, resaved.evidence) == (original.shape, original.evidence)


@pytest.mark.parametrize(
    ("name", "part", "damage", "said"),
    [
        ("shape.json", "shape", lambda text: text[:99], "shape.json is damaged.*cliare rescore"),
        ("shape.json", "shape", lambda text: "[]", "shape.json is damaged"),
        (
            "issues.json",
            "ledger",
            lambda text: text.replace('"title"', '"t"'),
            r"issues\[0\].title",
        ),
        (
            "scorecard.json",
            "scorecard",
            lambda t: t.replace("card.v1", "card.v2"),
            "Upgrade cliare",
        ),
        ("evidence.jsonl", "evidence", lambda t: t.replace("nce.v1", "nce.v2"), "Upgrade cliare"),
        ("evidence.jsonl", "evidence", lambda t: t.replace('"p2"', "p2"), "line 3 is damaged"),
        ("evidence.jsonl", "evidence", lambda t: t.replace('"p2"', '"p9"'), "out of order"),
        ("evidence.jsonl", "evidence", lambda text: "", "line 1 is damaged"),
    ],
)
def test_damage_is_named(folder, name, part, damage, said):
    (folder / name).write_text(damage((folder / name).read_text()))
    with pytest.raises(InputError, match=said):
        getattr(SavedScan(folder), part)


def test_a_torn_last_line_is_dropped(folder):
    probes = len(SavedScan(folder).evidence.records)
    log = folder / "evidence.jsonl"
    log.write_bytes(log.read_bytes()[:-5])
    evidence = SavedScan(folder).evidence
    assert (len(evidence.records), evidence.stop_reason) == (probes, StopReason.INTERRUPTED)


def test_a_near_miss_of_the_folder_is_pointed_out(folder):
    with pytest.raises(InputError, match=r"Did you mean .*v1"):
        SavedScan(folder.parent)
    with pytest.raises(InputError, match="is a file"):
        SavedScan(folder / "shape.json")


@pytest.mark.parametrize("command", ["summary", "rescore", "scan"])
def test_a_folder_of_the_rust_cliare_is_named_and_kept(cliare, notes, contents, tmp_path, command):
    (theirs := tmp_path / "theirs").mkdir()
    event = {"schema_version": "cliare.evidence.v1", "event_id": "e_1", "kind": "run_started"}
    (theirs / "evidence.jsonl").write_text(json.dumps(event) + "\n")
    (theirs / "scorecard.json").write_text('{"schema_version": "cliare.scorecard.v1"}')
    before = contents(theirs)
    done = cliare(command, *([str(notes), "--out"] if command == "scan" else []), "theirs")
    assert done.code == 2
    assert "written by the Rust CLIARE" in done.stderr
    assert contents(theirs) == before
