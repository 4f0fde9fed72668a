import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from cliare.model.saved import SavedScan

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}


@pytest.fixture
def action(tmp_path, cliare, notes_scan):
    """Runs the guard step as a runner does, with the `env` and `run` of action.yml."""
    assert cliare("baseline", notes_scan.folder, "--out", "base line.json").code == 0

    def action(**given):
        inputs = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()}
        inputs |= {"baseline": "base line.json"}
        inputs |= {name.replace("_", "-"): str(value) for name, value in given.items()}
        values = {f"${{{{ inputs.{name} }}}}": value for name, value in inputs.items()}
        values["${{ steps.install.outputs.python }}"] = sys.executable
        values["${{ steps.install.outputs.libraries }}"] = str(tmp_path / "lib")
        output, summary = tmp_path / "output", tmp_path / "summary"
        output.write_text("")
        summary.write_text("Earlier text\n")
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", STEPS["guard"]["run"]],
            cwd=tmp_path,
            env={name: values[value] for name, value in STEPS["guard"]["env"].items()}
            | {
                "PATH": os.environ["PATH"],
                "RUNNER_TEMP": str(tmp_path),
                "GITHUB_ACTION_PATH": str(ROOT),
                "GITHUB_OUTPUT": str(output),
                "GITHUB_STEP_SUMMARY": str(summary),
            },
            capture_output=True,
            text=True,
        )
        found = re.findall(r"^([\w-]+)<<(\w+)\n(.*)\n\2$", output.read_text(), re.MULTILINE)
        outputs = {name: value for name, _, value in found}
        assert outputs.get("exit-code") == str(done.returncode), done.stderr
        assert summary.read_text().startswith("Earlier text\n")
        return SimpleNamespace(
            code=done.returncode,
            outputs=outputs,
            summary=summary.read_text(),
            errors=[line for line in done.stdout.splitlines() if line.startswith("::error")],
        )

    return action


def test_an_unchanged_tool_passes_and_sets_every_output(action, notes, notes_scan):
    run = action(target=notes)
    assert (run.code, run.errors, run.outputs["bump"]) == (0, [], "none")
    assert run.outputs.keys() == ACTION["outputs"].keys() - {"artifact-url"}
    assert Path(run.outputs["junit"]).read_text().startswith("<?xml")
    assert Path(run.outputs["junit"]).parent == Path(run.outputs["results"])
    assert float(run.outputs["total"]) == notes_scan.scorecard.score.total
    assert json.loads(Path(run.outputs["sarif"]).read_text())["runs"][0]["results"]
    assert "notes" in run.summary


def test_measuring_needs_nothing_to_guard(action, notes, strongest_level):
    run = action(target=notes, mode="measure", baseline="", exercise="true")
    assert (run.code, run.errors, "bump" in run.outputs) == (0, [], False)
    assert SavedScan(Path(run.outputs["scan"])).evidence.header.settings.plan.exercise
    assert "# notes" in run.summary


@pytest.mark.parametrize("inputs", [{"mode": "measure"}, {"mode": "scan"}, {"exercise": "yes"}])
def test_a_mode_that_cannot_be_meant_is_refused(action, notes, inputs):
    run = action(target=notes, **inputs)
    assert run.code == 2
    assert next(iter(inputs)) in run.errors[0]


def test_the_python_of_the_action_is_given_its_libraries(tmp_path):
    python = tmp_path / "python/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH"; exit 1')
    python.chmod(0o755)
    env = {"PATH": os.environ["PATH"], "CLIARE_PYTHON": str(python), "LD_LIBRARY_PATH": "/job"}
    env |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(tmp_path / "output")}
    env |= {"CLIARE_LIBRARIES": str(tmp_path / "python/lib")}
    for step in ("install", "guard"):
        done = subprocess.run(["bash", "-ec", STEPS[step]["run"]], env=env, capture_output=True)
        assert done.stdout.decode() == f"{tmp_path}/python/lib:/job\n"
    assert (tmp_path / "output").read_text() == f"libraries={tmp_path}/python/lib\n"


def test_a_break_fails_and_still_gives_sarif(action, notes, write_cli):
    run = action(target=write_cli(notes.read_text().replace("--limit", "--most"), "notes"))
    assert (run.code, run.outputs["bump"]) == (1, "major")
    assert any("--limit" in line for line in run.errors)
    assert "limit" in run.summary
    assert "on your own machine" in run.summary
    assert Path(run.outputs["sarif"]).is_file()


@pytest.mark.parametrize("target", ["./my tools/notes", "sh './my tools/notes'"])
def test_a_target_with_spaces(action, notes, tmp_path, target):
    (tmp_path / "my tools").mkdir()
    shutil.copy(notes, tmp_path / "my tools")
    run = action(target=target)
    assert (run.code, run.outputs["bump"]) == (0, "none")


@pytest.mark.parametrize(
    ("inputs", "code", "cause"),
    [
        ({"baseline": "gone%0A.json"}, 2, "gone%250A.json"),
        ({"target": " "}, 2, "`target` is empty"),
        ({"target": "'open"}, 2, "No closing quotation"),
        ({"args": "--out=elsewhere"}, 2, "may not hold --out"),
        ({"args": "--zqxv"}, 2, "--zqxv"),
        ({"target": "$(touch ran)"}, 3, "not found"),
    ],
)
def test_bad_input_is_annotated_and_gives_no_results(action, notes, tmp_path, inputs, code, cause):
    run = action(**{"target": notes} | inputs)
    assert run.outputs == {"exit-code": str(code)}
    assert [cause in line for line in run.errors] == [True]
    assert "cliare error" in run.summary
    assert not (tmp_path / "ran").exists()


def test_a_failed_report_leaves_the_exit_code_alone(action, notes):
    run = action(target=notes, sarif_location="missing.py")
    assert (run.code, "sarif" in run.outputs) == (0, False)
    assert "No SARIF was written" in run.summary


def test_no_expression_is_pasted_into_a_script():
    assert not [step for step in STEPS.values() if "${{" in step.get("run", "")]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_holds_the_sample_workflow_to_the_action(tmp_path):
    for folder in (".git", ".github/workflows", ".github/actions/cliare"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path / ".github/actions/cliare")
    sample = (ROOT / "examples/github-workflow.yml").read_text()

    def complaints(text):
        (tmp_path / ".github/workflows/cliare.yml").write_text(text)
        done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
        return done.stdout + done.stderr

    assert complaints(sample) == ""
    assert 'input "basline" is not defined' in complaints(sample.replace("baseline:", "basline:"))


def test_the_gitlab_job_writes_its_artifacts(cliare, notes, notes_scan, tmp_path):
    job = yaml.safe_load((ROOT / "examples/gitlab-ci.yml").read_text())["cliare"]
    assert cliare("baseline", notes_scan.folder, "--out", "cliare-baseline.json").code == 0
    for line in job["script"] + job["after_script"]:
        outcome = cliare(*(notes if word == "./mytool" else word for word in line.split()[1:]))
        assert outcome.code == 0, outcome.stderr
    for path in (*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]):
        assert (tmp_path / path).exists()
