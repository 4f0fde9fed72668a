import json
import shutil
import sys

import jsonschema
import pytest

from cliare.model.data import data_folder
from cliare.model.evidence import StopReason
from cliare.model.saved import JSON_ARTIFACTS, SavedScan


def validator(stem):
    schema = json.loads((data_folder("schemas") / f"{stem}.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def command(saved, *path):
    return next(each for each in saved.shape.commands if each.path == path)


def arguments(saved):
    return [record.probe.invocation.args for record in saved.evidence.records]


def test_a_scan_maps_the_target(notes_scan):
    paths = {each.path for each in notes_scan.shape.commands}
    assert paths == {(), ("list",), ("show",), ("frob",), ("purge",)}
    assert notes_scan.evidence.stop_reason is StopReason.COMPLETE
    assert notes_scan.scorecard.coverage.probes == len(notes_scan.evidence.records)
    assert "Provisional readiness" in (notes_scan.folder / "summary.md").read_text()


@pytest.mark.parametrize("name", JSON_ARTIFACTS)
def test_artifacts_match_their_schemas_and_hold_no_time(notes_scan, name):
    text = (notes_scan.folder / name).read_text()
    assert not list(validator(name.removesuffix(".json")).iter_errors(json.loads(text)))
    assert '_ms"' not in text


def test_evidence_and_the_model_match_their_schemas(notes_scan, notes):
    lines = (notes_scan.folder / "evidence.jsonl").read_text().splitlines()
    first, *probes, last = lines = [json.loads(line) for line in lines]
    evidence = validator("evidence")
    assert all(map(evidence.is_valid, lines))
    assert (first["kind"], last["kind"]) == ("run", "end")
    assert all(probe["argv"][0] == str(notes) for probe in probes)
    for model in data_folder("score-models").glob("*.json"):
        validator("score-model").validate(json.loads(model.read_text()))


@pytest.mark.slow
def test_artifacts_do_not_depend_on_jobs(scan, notes, notes_scan, contents):
    parallel = scan(notes, "--jobs", "8")
    assert contents(parallel.folder, JSON_ARTIFACTS) == contents(notes_scan.folder, JSON_ARTIFACTS)


def test_rescore_rebuilds_every_file_from_the_log_alone(cliare, scanned, contents):
    before = contents(scanned)
    for name in (*JSON_ARTIFACTS, "summary.md"):
        (scanned / name).unlink()
    assert cliare("rescore", scanned).code == 0
    assert contents(scanned) == before


def test_the_body_of_a_destructive_command_never_runs(scan, notes):
    saved = scan(notes, "--profile", "deep")
    assert ("list", "--json") in arguments(saved)
    assert ("purge", "--json") not in arguments(saved)
    assert "PURGE-RAN" not in (saved.folder / "evidence.jsonl").read_text()


def test_safe_invocations_run(scan, notes, notes_scan):
    saved = scan(notes, settings='[[safe]]\nargs = "show 1 --json"')
    assert ("show", "1", "--json") in arguments(saved)
    assert ("show", "1", "--json") not in arguments(notes_scan)


def test_rescore_applies_the_current_effects(cliare, scanned, tmp_path):
    assert command(SavedScan(scanned), "frob").effect == "unknown"
    (tmp_path / "cliare.toml").write_text('[effects]\nfrob = "destructive"')
    assert "cliare.toml" in cliare("rescore", scanned).stderr
    assert command(SavedScan(scanned), "frob").effect == "destructive"


def test_rescore_keeps_the_logged_effects_without_a_table(cliare, scan, notes):
    folder = scan(notes, "--profile", "quick", settings='[effects]\nfrob = "write"').folder
    assert cliare("rescore", folder).code == 0
    assert command(SavedScan(folder), "frob").effect == "write"


def test_a_model_of_ones_own_outlives_its_file(cliare, notes, tmp_path, contents):
    model = json.loads((data_folder("score-models") / "cliare-score-v1.json").read_text())
    (tmp_path / "mine.json").write_text(json.dumps(model | {"name": "mine"}))
    assert cliare("scan", notes, "--model", "mine.json", "--profile", "quick").code == 0
    (tmp_path / "mine.json").unlink()
    folder = tmp_path / ".cliare" / "notes"
    before = contents(folder)
    assert cliare("rescore", folder).code == 0
    assert contents(folder) == before
    assert SavedScan(folder).scorecard.model.name == "mine"
    next(folder.glob("score-model-*")).unlink()
    assert "--model" in cliare("rescore", folder).stderr


def test_limits_reach_the_planner(scan, notes):
    capped = scan(notes, "--max-probes", "4")
    assert len(capped.evidence.records) == 4
    assert capped.scorecard.coverage.stop_reason is StopReason.MAX_PROBES
    only = scan(notes, "--only", "list")
    assert {record.probe.path for record in only.evidence.records} == {(), ("list",)}


@pytest.mark.parametrize("words", [["cli.py"], ["-S", "-m", "demo"]])
def test_multi_word_targets(cliare, tmp_path, monkeypatch, words):
    for name in ("cli.py", "demo.py"):
        (tmp_path / name).write_text("print('Usage: demo [OPTIONS]\\n\\nOptions:\\n  --all  All')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    options = ["--max-probes", "2", "--env", "PYTHONPATH"]
    if len(words) == 1:
        outcome = cliare("scan", sys.executable, *words, *options)
    else:
        outcome = cliare("scan", *options, "--", sys.executable, *words)
    assert outcome.code == 0, outcome.stderr
    assert SavedScan(tmp_path / ".cliare" / words[-1]).shape.target.name == words[-1]


def test_spaces_in_paths_and_slashes_in_names(cliare, notes, tmp_path):
    (tmp_path / "my tools").mkdir()
    shutil.copy(notes, tmp_path / "my tools" / "my notes")
    outcome = cliare("scan", "my tools/my notes", "--name", "../a b", "--max-probes", "3")
    assert outcome.code == 0
    assert SavedScan(tmp_path / ".cliare" / "a-b").shape.target.requested == "'my tools/my notes'"
