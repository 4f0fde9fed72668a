"""An exercised scan as a whole: its order, its cost, and the ways to ask for it."""

import json
import shutil

import pytest

import cliare as api
from cliare.model.saved import SavedScan

ARTIFACTS = ("shape.json", "command-index.json", "scorecard.json", "issues.json")
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("strongest_level")]


def probes(saved):
    return [record.probe for record in saved.evidence.records]


def test_it_is_the_same_at_any_number_of_jobs(exercised, scan, orchard, contents):
    again = scan(orchard, "--exercise", "--jobs", "5")
    assert probes(again) == probes(exercised)
    assert contents(again.folder, ARTIFACTS) == contents(exercised.folder, ARTIFACTS)


def test_it_resumes_in_a_world_that_it_builds_again(exercised, orchard, cliare, tmp_path, contents):
    lines = (exercised.folder / "evidence.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "evidence.jsonl").write_text("".join(lines[:-25]))
    outcome = cliare("scan", orchard, "--exercise", "--out", "out")
    assert f"{len(lines) - 26} probes" in outcome.stderr
    assert contents(tmp_path / "out", ARTIFACTS) == contents(exercised.folder, ARTIFACTS)


def test_the_evidence_alone_gives_the_same_artifacts(exercised, cliare, tmp_path, contents):
    shutil.copytree(exercised.folder, tmp_path / "out")
    assert cliare("rescore", "out").code == 0
    assert contents(tmp_path / "out", ARTIFACTS) == contents(exercised.folder, ARTIFACTS)


def test_it_begins_as_a_plain_scan_and_adds_a_bounded_number_of_probes(exercised, scan, orchard):
    plain, everything = probes(scan(orchard)), probes(exercised)
    assert everything[: len(plain)] == plain
    added = everything[len(plain) :]
    assert all(probe.invocation.world is not None for probe in added)
    assert len(added) <= 8 * len(exercised.shape.commands) + len(exercised.shape.flags)


def test_the_settings_turn_it_on_and_an_option_turns_it_off(scan, notes):
    assert scan(notes, settings="exercise = true").scorecard.coverage.exercised
    assert not scan(notes, "--no-exercise", settings="exercise = true").scorecard.coverage.exercised


def test_the_api_takes_it(notes, tmp_path):
    assert SavedScan(
        api.scan(notes, out=tmp_path, exercise=True).folder
    ).scorecard.coverage.exercised


def test_a_fleet_and_the_assistant_take_it(cliare, notes, tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    (tmp_path / "tools.txt").write_text(f"{notes}\n")
    assert cliare("fleet", "tools.txt", "--exercise", "--out", "fleet").code == 0
    assert cliare("assist", "learn", notes, "--exercise").code == 0
    cards = [json.loads(path.read_text()) for path in tmp_path.rglob("scorecard.json")]
    assert [card["coverage"]["exercised"] for card in cards] == [True, True]


def test_a_baseline_remembers_it(exercised, orchard, cliare, tmp_path):
    assert cliare("baseline", exercised.folder, "--out", "base.json").code == 0
    outcome = cliare("guard", orchard, "--baseline", "base.json", "--out", "out")
    assert outcome.code == 0, outcome.stdout
    assert SavedScan(tmp_path / "out").scorecard.coverage.exercised


def test_what_only_one_side_measured_is_no_breaking_change(exercised, scan, orchard):
    changes = api.diff(scan(orchard).folder, exercised.folder).changes
    assert [c.impact for c in changes if c.kind == "effect_raised"] == ["advisory", "advisory"]
    assert "breaking" not in {change.impact for change in changes}


def test_init_turns_it_on(cliare, tmp_path):
    assert "cliare scan --exercise" in cliare("init", "tool").stdout
    assert "\nexercise = true\n" in (tmp_path / "cliare.toml").read_text()
    assert "exercise: true\n" in (tmp_path / ".github/workflows/cliare.yml").read_text()


def test_a_project_in_the_home_is_not_looked_for_in_the_folder(scan, write_cli):
    program = write_cli("""case "$*" in
--help) printf 'Usage: dots <command>\\n\\nCommands:\\n  init  Start\\n  list  List them\\n' ;;
*--help) echo "Usage: dots $1" ;;
init) mkdir -p "$HOME/.local/share/dots" && echo 1 >"$HOME/.local/share/dots/index" ;;
list) cat "$HOME/.local/share/dots/index" ;;
*) echo "error: unknown argument" >&2; exit 2 ;;
esac""")
    worlds = (probe.invocation.world for probe in probes(scan(program, "--exercise")))
    steps = {(step.args, step.unpacks) for world in worlds if world for step in world.steps}
    assert steps == {(("init",), None)}
