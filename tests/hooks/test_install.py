import json
import os
import subprocess

import pytest

from cliare.hooks.launcher import hook_line

FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
}
THEIRS = {"type": "command", "command": "audit --all"}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / FILES["claude"]


def grouped(event, matcher, harness, timeout):
    hook = {"type": "command", "command": hook_line(harness, False), "timeout": timeout}
    return {"hooks": {event: [{"matcher": matcher, "hooks": [hook]}]}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harness", "expected"),
    [
        ("claude", grouped("PreToolUse", "Bash", "claude", 15)),
        ("codex", grouped("PreToolUse", "^Bash$", "codex", 15)),
        ("gemini", grouped("BeforeTool", "^run_shell_command$", "gemini", 15_000)),
        (
            "cursor",
            {
                "version": 1,
                "hooks": {
                    "beforeShellExecution": [
                        {"type": "command", "command": hook_line("cursor", False), "timeout": 15}
                    ]
                },
            },
        ),
    ],
)
def test_installing_and_uninstalling_twice_changes_once(cliare, home, harness, expected):
    def changed(action):
        result = json.loads(cliare("hook", action, harness, "--format", "json").stdout)
        assert result["settings"] == str(home / FILES[harness])
        return result["changed"]

    assert [changed("install"), changed("install")] == [True, False]
    assert json.loads((home / FILES[harness]).read_text()) == expected
    assert [changed("uninstall"), changed("uninstall")] == [True, False]
    assert "cliare" not in (home / FILES[harness]).read_text()


def test_uninstalling_from_nothing_makes_no_file(cliare, home):
    assert cliare("hook", "uninstall", "claude").code == 0
    assert list(home.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("harness", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
    ],
)
def test_where_the_settings_are(cliare, tmp_path, monkeypatch, harness, variable, file):
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    cliare("hook", "install", harness)
    assert (tmp_path / "elsewhere" / file).is_file()
    cliare("hook", "install", harness, "--project")
    assert (tmp_path / FILES[harness]).is_file()


def test_all_else_survives_a_round_trip(cliare, settings):
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIRS]}, {"hooks": []}], "Stop": []}
    before = json.dumps({"z": "né", "hooks": hooks, "a": [1.5]}, indent=4, ensure_ascii=False)
    settings.write_text(before + "\n")
    cliare("hook", "install", "claude")
    assert len(json.loads(settings.read_text())["hooks"]["PreToolUse"]) == 3
    cliare("hook", "uninstall", "claude")
    assert settings.read_text() == before + "\n"


def test_an_earlier_hook_is_replaced_and_its_neighbours_stay(cliare, settings):
    old = {"type": "command", "command": "/old/bin/cliare hook claude"}
    wrapped = {"type": "command", "command": "log-it && cliare hook claude"}
    settings.write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [old, THEIRS, wrapped]}]}}))
    cliare("hook", "install", "claude")
    cliare("hook", "install", "claude", "--confine")
    theirs, ours = json.loads(settings.read_text())["hooks"]["PreToolUse"]
    assert theirs == {"hooks": [THEIRS, wrapped]}
    assert ours["hooks"][0]["command"].endswith("hook claude --confine")


def test_a_link_and_a_mode_are_kept(cliare, settings, tmp_path):
    real = tmp_path / "dotfile.json"
    real.write_text("{}")
    real.chmod(0o640)
    settings.symlink_to(real)
    cliare("hook", "install", "claude")
    assert settings.is_symlink()
    assert "PreToolUse" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_failed_write_leaves_the_old_file(cliare, settings, monkeypatch, contents):
    def full(_):
        raise OSError(28, "No space left on device")

    settings.write_text("{}")
    monkeypatch.setattr(os, "fsync", full)
    assert cliare("hook", "install", "claude").code == 2
    assert contents(settings.parent) == {"settings.json": b"{}"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_any_encoding_reads(cliare, settings, encoding):
    settings.write_bytes('{\r\n  "name": "né"\r\n}\r\n'.encode(encoding))
    assert cliare("hook", "install", "claude").code == 0
    assert json.loads(settings.read_text("utf-8"))["name"] == "né"


@pytest.mark.slow
@pytest.mark.parametrize("action", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": ', "line 2: not JSON"),
        (b"[]", "JSON object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"PreToolUse": {}}}', "not a list"),
        (b'{"a": 1, "a": 2}', "given twice"),
        (b'{"a": 1e999}', "Out of range"),
        (b'{"a": "\xff"}', "not Unicode"),
        pytest.param(b"[" * 100_000, "too deeply", id="deep"),
        (b'{\n// mine\n"a": 1}', "line 2: a comment"),
    ],
)
def test_a_damaged_file_is_left_untouched(cliare, settings, action, content, cause):
    settings.write_bytes(content)
    outcome = cliare("hook", action, "claude")
    assert outcome.code == 2
    assert str(settings) in outcome.stderr
    assert cause in outcome.stderr
    assert settings.read_bytes() == content


def test_a_file_with_comments_gets_a_snippet(cliare, settings):
    settings.write_text("/* mine */ {}")
    snippet = cliare("hook", "install", "claude").stderr.splitlines()[-1]
    assert json.loads(snippet) == grouped("PreToolUse", "Bash", "claude", 15)


def test_a_project_cannot_supply_its_own_cliare(project):
    (project / "cliare").mkdir()
    (project / "cliare/__init__.py").write_text("print('the project answered')")
    done = subprocess.run(
        ["/bin/sh", "-c", hook_line("claude", False)],
        input=b"{}",
        capture_output=True,
        cwd=project,
        env={"PYTHONPATH": ".", "PATH": "."},
    )
    assert (done.returncode, done.stdout) == (0, b"{}\n")


def test_cursor_cannot_confine(cliare, home):
    assert cliare("hook", "install", "cursor", "--confine").code == 2
    assert list(home.iterdir()) == []


def test_it_says_what_is_left_to_do(cliare, settings):
    said = cliare("hook", "install", "codex").stdout
    assert "trust the hook" in said
    assert "cliare library add" in said
    settings.write_text('{"disableAllHooks": true}')
    assert "switch all hooks off" in cliare("hook", "install", "claude").stdout


def test_skills_are_placed_but_never_over_the_users_own(cliare, home, library):
    page = home / ".claude/skills/notes/SKILL.md"
    assert "library add" not in cliare("hook", "install", "claude", "--skills").stdout
    assert "name: notes" in page.read_text()
    page.write_text("mine")
    outcome = cliare("hook", "install", "claude", "--skills")
    assert outcome.code == 0
    assert "no skill for notes" in outcome.stderr
    assert page.read_text() == "mine"
