import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import cliare.assist
from cliare.assist import Action, Skill, UnavailableError, registry
from cliare.assist.commands import shortcut
from cliare.assist.library import catalog_for
from cliare.assist.settings import Settings, load_settings, settings_file
from cliare.library import store as library
from cliare.library.store import shapes_folder
from cliare.model.folders import config_folder, made

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/skill-package"


class Echo(Skill):
    def sense(self, state):
        if state.line == "nothing":
            return []
        told = f"{state.event} {state.exit_status} {state.output}"
        then = (Action(command="pwd", description="Next.", confidence=1),) * (state.line == "two")
        return [Action(command=state.line, description=told, confidence=0.75, then=then)]


class Lacking(Skill):
    def sense(self, state):
        raise UnavailableError("No index. Run: make one")


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setitem(sys.modules, "made_up", SimpleNamespace(Echo=Echo, Lacking=Lacking))
    places = {"echo": "made_up:Echo", "lacking": "made_up:Lacking"}
    monkeypatch.setattr(registry, "SKILLS", places)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip would."""

    def install(groups):
        info = tmp_path / "site/cliare_example_skill-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Name: cliare-example-skill\nVersion: 1.0\n")
        with (info / "entry_points.txt").open("w") as file:
            for group, entries in groups.items():
                print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
        shutil.copy(EXAMPLE / "cliare_example_skill.py", info.parent)
        monkeypatch.syspath_prepend(info.parent)

    return install


def write_settings(content):
    made(settings_file().parent)
    settings_file().write_bytes(content if isinstance(content, bytes) else content.encode())


def test_the_public_names():
    assert dir(cliare.assist) == [
        *("Action", "Candidate", "Environment", "Orchestrator", "Outcome"),
        *("Ran", "Skill", "State", "UnavailableError"),
    ]
    manual = (ROOT / "docs/assist/skills.md").read_text()
    for name in dir(cliare.assist):
        assert getattr(cliare.assist, name).__name__ == name
        assert f"`{name}" in manual
    example = (EXAMPLE / "cliare_example_skill.py").read_text()
    assert example.partition("\n\n\nclass NotesOnly")[0] in manual


def loaded_by(program, *args):
    script = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {program}"
    done = subprocess.run([sys.executable, "-c", script, *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1].split()


@pytest.mark.slow
def test_a_scan_loads_nothing_of_the_assistant(notes, tmp_path):
    program = "from cliare import *; from cliare.cli import main; main()"
    loaded = loaded_by(program, "scan", notes, "--profile", "quick", "--out", tmp_path / "out")
    assert "cliare.scanning.engine" in loaded
    assert [name for name in loaded if "assist" in name or "tree_sitter" in name] == []


def test_an_answer_from_the_daemon_loads_nothing_heavy(monkeypatch):
    monkeypatch.delenv("CLIARE_ASSIST_DAEMON", raising=False)
    program = (
        "from cliare.assist import answers; from cliare.assist.shell import client; "
        "client.ask = lambda *_: answers.Answers(); from cliare.cli import main; main()"
    )
    loaded = loaded_by(program, "assist", "ask", "anything", "--format", "json")
    assert "cliare.assist.commands.answering" in loaded
    assert not {"typer", "pydantic", "rich", "cliare.assist.engine"} & set(loaded)


@pytest.mark.parametrize(
    ("line", "taken"),
    [
        ("ask a b --format json", True),
        ("ask --skill echo -- -a --format", True),
        ("ask a --skill absent", True),
        ("fix a", True),
        ("fix --stderr --help a --exit-code 127", True),
        ("ask", False),
        ("ask a --help", False),
        ("ask a --skill", False),
        ("ask a --stderr b", False),
        ("ask a --format xml", False),
        ("fix a b", False),
        ("fix a --exit-code 256", False),
    ],
)
def test_the_shortcut_agrees_with_typer(assist, echo, capsys, monkeypatch, line, taken):
    monkeypatch.setenv("CLIARE_ASSIST_DAEMON", "0")
    usual = assist(*line.split())
    expected = (usual.code, usual.stdout, usual.stderr) if taken else (None, "", "")
    assert (shortcut.run(line.split()), *capsys.readouterr()) == expected


def test_the_example_package_works_once_installed(install, assist, fix, echo):
    install(tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"])
    assert "mkdir -p new && cd new" in [action["command"] for action in fix("cd new")]
    assert fix("cd site", "--skill", "mkcd") == []
    assert assist("orchestrate", "notes-only").code == 0
    assert load_settings().orchestrator == "notes-only"


def test_bad_entry_points_are_reported_and_skipped(install, assist, echo):
    install({"cliare.skills": {"gone": "absent:Skill", "echo": "other:Echo", "a/b": "x:Y"}})
    outcome = assist("ask", "ls")
    assert outcome.stdout.startswith("$ ls\n")
    assert len(outcome.stderr.splitlines()) == 3
    assert "gone     broken  ModuleNotFoundError" in assist("skills").stdout


def test_json_is_the_contract(fix, ask, echo):
    assert fix("lls", "--exit-code", "127", "--stderr", "not found") == [
        {
            "skill": "echo",
            "command": "lls",
            "confidence": 0.75,
            "description": "after 127 not found",
            "explanation": "",
        }
    ]
    assert ask("nothing") == []
    assert ask("two")[0]["then"][0]["command"] == "pwd"


def test_text_is_inert_and_nothing_runs(assist, echo, tmp_path):
    outcome = assist("ask", "touch", "made\x1b[2J")
    assert outcome.stdout == "$ touch made\\x1b[2J\n  question None None (echo, 75%)\n"
    assert outcome.stderr == ""
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("args", [["nothing"], ["ls", "--skill", "lacking"]])
def test_no_answer_says_what_is_missing(assist, echo, args):
    outcome = assist("ask", *args)
    assert (outcome.code, outcome.stdout) == (0, "no answer\n")
    assert outcome.stderr == "No index. Run: make one\n"


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["ask", " "], "empty"),
        (["fix", "x" * 20_000], "16,384"),
        (["ask", "x", "--skill", "ecko"], "There are: echo, lacking."),
        (["deactivate", "echo", "ecko"], "no skill 'ecko'"),
        (["orchestrate", "best"], "There are: max,"),
        (["orchestrate", "--option", "threshold"], "KEY=VALUE"),
        (["orchestrate", "--auto", "--option", "threshold=7"], "from 0 to 1"),
        (["ask", "what", "is", "ls", "-l"], "quote the whole text"),
        (["init", "fish"], "bash"),
    ],
)
def test_bad_usage_changes_nothing(assist, echo, args, said):
    outcome = assist(*args)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert said in outcome.stderr
    assert not settings_file().exists()


def test_no_fix_points_to_learn(assist, echo, learn, notes, monkeypatch):
    monkeypatch.setenv("PATH", str(notes.parent), prepend=":")
    assist("deactivate", "echo", "lacking")
    line = "env notes lsit | absent; echo"
    said = "notes has not been learned. Run: cliare assist learn notes\n"
    assert assist("fix", line).stderr == said
    learn(notes)
    assert assist("fix", line).stderr == ""


@pytest.mark.parametrize("command", ["status", "orchestrate", "skills"])
def test_unknown_names_in_the_settings_are_pointed_out(assist, echo, command):
    write_settings('inactive = ["Echo"]\norchestrator = "MAX"')
    outcome = assist(command)
    assert outcome.code == 0
    assert "'Echo', but there is no such skill" in outcome.stderr
    assert "'MAX', but there is no such orchestrator" in outcome.stderr


def test_an_unknown_exit_status_stays_unknown(fix, echo):
    assert fix("lls")[0]["description"] == "after None None"


def test_learn_goes_on_after_a_failure_and_reads_no_project_settings(assist, notes, tmp_path):
    (tmp_path / "cliare.toml").write_text("not even TOML")
    outcome = assist("learn", "no-such-tool", notes, "--profile", "quick")
    assert (outcome.code, outcome.stdout) == (3, "Learned notes: 5 commands.\n")
    assert "no-such-tool was not found" in outcome.stderr
    assert library.names() == ["notes"]
    assert catalog_for("notes").name == "notes"


def write_program_settings(name, text):
    path = made(config_folder() / "programs") / f"{name}.toml"
    path.write_text(text)
    return path


def test_learn_takes_effects_but_no_folder_from_a_programs_settings(assist, notes, tmp_path):
    text = f'out = "{tmp_path}/away"\nprofile = "deep"\n[effects]\nlist = "destructive"\n'
    path = write_program_settings("notes", text)
    outcome = assist("learn", notes, "--profile", "quick")
    assert outcome.code == 0
    assert f"Using the settings in {path}." in outcome.stderr
    assert catalog_for("notes").commands[("list",)].effect == "destructive"
    assert '"profile":"quick"' in (shapes_folder() / "notes/evidence.jsonl").read_text()
    assert not (tmp_path / "away").exists()


def test_bad_settings_of_one_program_stop_no_other(assist, notes, tmp_path):
    other = shutil.copy(notes, tmp_path / "jot")
    write_program_settings("jot", "[efects]\n")
    outcome = assist("learn", other, notes, "--profile", "quick")
    assert (outcome.code, library.names()) == (2, ["notes"])
    assert "jot.toml, line 1: unknown key efects. Did you mean effects?" in outcome.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_settings_open(fixtures, encoding):
    text = (fixtures / "formats/assist-v1/assist.toml").read_text()
    write_settings(text.replace("\n", "\r\n").encode(encoding))
    assert load_settings() == Settings(
        ("tips",),
        True,
        "threshold",
        {"threshold": {"threshold": 0.6}},
        {"command": 0.1, "failure": 2, "question": 30},
    )


@pytest.mark.parametrize(
    "start",
    [
        "# mine\n",
        "# mine\n[deadlines]\nfailure = 1.0\n",
        "options = {threshold = {threshold = 0.6}} # mine\n",
        "options.threshold.threshold = 0.6 # mine\n",
        "inactive = [\n  'gone', # mine\n]\n[options.threshold]\n[deadlines]\n[options.bandit]\n",
    ],
)
def test_edits_keep_comments_and_links(assist, tmp_path, start):
    real = tmp_path / "dotfiles.toml"
    real.write_text(start)
    made(settings_file().parent)
    settings_file().symlink_to(real)
    for line in (
        "orchestrate max --option threshold=0.8 --auto",
        "deactivate tips fixit tips",
        "activate fixit",
    ):
        assert assist(*line.split()).code == 0
    settings = load_settings()
    assert [name for name in settings.inactive if name != "gone"] == ["tips"]
    assert (settings.auto, settings.options["max"]) == (True, {"threshold": 0.8})
    assert "# mine" in real.read_text()
    assert settings_file().is_symlink()
    outcome = assist("orchestrate", "--option", "threshold=", "--no-auto", "--format", "json")
    shown = json.loads(outcome.stdout)
    assert (shown["orchestrator"], shown["options"], shown["auto"]) == ("max", {}, False)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("auto = yes", "line 1"),
        ('auto = "false"', "true or false"),
        ("version = 2\nnew = 1", "newer cliare"),
        ("inactve = []", "inactve is not a setting"),
        ('inactive = "tips"', "list of names"),
        ("[options]\nthreshold = 1", "[options.max]"),
        ("deadlines.failure = nan", "deadlines.failure"),
        ("deadlines.before = 1", "there are command, failure, question"),
        (b"# caf\xe9", "UTF-8"),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
        pytest.param("#" * 70_000, "65,536", id="large"),
    ],
)
def test_bad_settings_are_named_and_left_alone(assist, echo, content, said):
    write_settings(content)
    before = settings_file().read_bytes()
    refused, answered = assist("deactivate", "echo"), assist("ask", "ls")
    assert (refused.code, answered.code) == (2, 0)
    assert answered.stdout.startswith("$ ls")
    for outcome in (refused, answered):
        (line,) = outcome.stderr.splitlines()
        assert "assist.toml" in line
        assert said in line
    assert settings_file().read_bytes() == before
