import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from cliare.cli.app import run
from cliare.cli.starter import write_starter
from cliare.model.origin import Origin
from cliare.model.settings import Settings, load_settings

WORKFLOW = ".github/workflows/cliare.yml"
AWKWARD = ["./my tools/é: #1", "it's", "${{ github.sha }}"]


@pytest.fixture(autouse=True)
def repository(tmp_path):
    (tmp_path / ".git").mkdir()


def guard_step(root):
    return yaml.safe_load((root / WORKFLOW).read_text())["jobs"]["guard"]["steps"][-1]


def test_the_settings_only_exercise_until_examples_are_switched_on(cliare, tmp_path):
    assert cliare("init").code == 0
    path = tmp_path / "cliare.toml"
    assert load_settings(path) == Settings(exercise=True, model="cliare-score-v2")
    path.write_text(re.sub(r"(?m)^#(?=\S)", "", path.read_text()))
    settings = load_settings(path)
    tables = {"policy", "contexts", "safe", "effects", "dispositions"}
    assert all(getattr(settings, name) != getattr(Settings(), name) for name in tables)


@pytest.mark.slow
def test_the_printed_commands_work(cliare, notes, strongest_level):
    commands = json.loads(cliare("init", notes, "--format", "json").stdout)["commands"]
    assert [cliare(*shlex.split(line)[1:]).code for line in commands] == [0, 0, 0]


def test_it_says_what_is_left_to_fill_in(cliare):
    said = cliare("init").stdout
    assert "Replace ./mytool" in said
    assert "Put cliare's source in ./.github/actions/cliare" in said


def test_the_target_stays_text(cliare, tmp_path):
    assert cliare("init", "--action", "owner/copy@v1", "--", *AWKWARD).code == 0
    step = guard_step(tmp_path)
    assert step["uses"] == "owner/copy@v1"
    assert "${{ github" not in step["with"]["target"]
    assert shlex.split(step["with"]["target"].replace("${{ '${{' }}", "${{")) == AWKWARD


def test_existing_files_and_links_are_kept(cliare, tmp_path):
    settings = tmp_path / "cliare.toml"
    settings.symlink_to("nowhere")
    assert json.loads(cliare("init", "one", "--format", "json").stdout)["written"] == [WORKFLOW]
    again = cliare("init", "two")
    assert (again.code, again.stdout.count("Kept ")) == (0, 2)
    assert guard_step(tmp_path)["with"]["target"] == "one"
    assert settings.readlink() == Path("nowhere")


def test_in_a_subfolder_the_workflow_goes_to_the_top(tmp_path, monkeypatch):
    (tmp_path / "cli").mkdir()
    monkeypatch.chdir(tmp_path / "cli")
    assert run(["init", "./tool"]) == 0
    assert guard_step(tmp_path)["with"]["working-directory"] == "cli"
    assert (tmp_path / "cli/cliare.toml").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [(["--action", "owner/copy"], "@REF"), ([""], "empty"), (["a\nb"], "control"), ([], ".github")],
)
def test_bad_input_writes_nothing(cliare, tmp_path, args, cause):
    (tmp_path / ".github").write_text("in the way")
    outcome = cliare("init", *args)
    assert (outcome.code, cause in outcome.stderr) == (2, True)
    assert not (tmp_path / "cliare.toml").exists()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
@pytest.mark.parametrize("args", [[], AWKWARD, ["tool", "--action", "owner/copy@v1"]])
def test_the_workflow_passes_actionlint(cliare, tmp_path, args):
    (tmp_path / ".github/actions/cliare").mkdir(parents=True)
    shutil.copy(Path(__file__).parents[2] / "action.yml", tmp_path / ".github/actions/cliare")
    assert cliare("init", *args).code == 0
    done = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("origin", "uses"),
    [
        (Origin("https://github.com/acme/cliare.git", "0a1b2c"), "acme/cliare@0a1b2c"),
        (Origin("ssh://git@github.com/acme/all", "0a1b2c", "cliare"), "acme/all/cliare@0a1b2c"),
        (Origin("https://git.example/acme/cliare", "0a1b2c"), None),
        (Origin("file:///src/cliare"), None),
    ],
)
def test_the_workflow_uses_the_repository_of_the_install(tmp_path, monkeypatch, origin, uses):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cliare.cli.starter.installed_origin", lambda: origin)
    steps = write_starter(["./tool"], None).steps
    text = (tmp_path / ".github/workflows/cliare.yml").read_text()
    assert f'uses: "{uses or "./.github/actions/cliare"}"' in text
    assert any("OWNER/REPOSITORY@REF" in step for step in steps) == (uses is None)
    assert text.count("EDIT") == (1 if uses else 2)
