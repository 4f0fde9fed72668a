"""Real harnesses from npm obey the installed hook, with a stub for a model and only loopback.

CLIARE_HARNESSES names the folder in which npm installed them.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

STUB = Path(__file__).with_name("stub_model.py")
MODEL = "http://127.0.0.1:8765"
ARGUMENTS = {
    "claude": ["--print", "go", "--permission-mode", "default"],
    # The flag stands in for the user, who trusts a new hook under /hooks.
    "codex": ["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "go"],
    "gemini": ["--model", "gemini-2.5-flash", "--yolo", "--prompt", "go"],
}
ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "stub",
    "ANTHROPIC_BASE_URL": MODEL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "GEMINI_API_KEY": "stub",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "GOOGLE_GEMINI_BASE_URL": MODEL,
}
SETTINGS = {
    ".codex/config.toml": f"""
        allow_login_shell = false  # a login would reset PATH
        model = "stub"
        model_provider = "stub"
        model_providers.stub = {{ name = "stub", base_url = "{MODEL}/v1" }}
    """,
    ".gemini/settings.json": json.dumps(
        {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
    ),
}


def bubblewrap(*writable):
    argv = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    argv += ["--tmpfs", "/run", "--tmpfs", "/tmp"]
    argv += ["--unshare-net", "--unshare-pid", "--die-with-parent", "--new-session"]
    # These may lie under /tmp, which is now empty.
    for folder in (STUB.parents[2], sys.prefix, os.environ["CLIARE_HARNESSES"]):
        argv += ["--ro-bind", folder, folder]
    for folder in writable:
        argv += ["--bind", folder, folder]
    return argv


@pytest.fixture
def harness(request):
    if not os.environ.get("CLIARE_HARNESSES") or not program(request.param).exists():
        pytest.skip(f"CLIARE_HARNESSES names no folder with node_modules/.bin/{request.param}")
    if not shutil.which("bwrap") or subprocess.run([*bubblewrap(), "true"]).returncode:
        pytest.skip("bubblewrap is missing, or cannot make namespaces here")
    return request.param


def program(harness):
    return Path(os.environ["CLIARE_HARNESSES"], "node_modules/.bin", harness).absolute()


@pytest.fixture
def told(harness, library, home, project, tmp_path):
    """Has the model ask for a line, and gives what the harness then tells the model."""
    for name, text in SETTINGS.items():
        (home / name).parent.mkdir()
        (home / name).write_text(text)

    def told(line, **fields):
        call = json.dumps({"cmd" if harness == "codex" else "command": line, **fields})
        inside = [sys.executable, STUB, call, program(harness), *ARGUMENTS[harness]]
        done = subprocess.run(
            [*bubblewrap(tmp_path), "--chdir", project, *inside],
            env={"HOME": str(home), "PATH": os.environ["PATH"], **ENVIRONMENT},
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert json.loads(done.stdout or "[]"), done.stderr
        return done.stdout

    return told


@pytest.mark.parametrize("harness", ARGUMENTS, indirect=True)
def test_a_wrong_call_is_denied_with_its_repair(cliare, harness, told):
    assert cliare("hook", "install", harness).code == 0
    result = told("notes list --jsno")
    assert "cliare: " in result
    assert "notes list --json" in result
    assert "Try 'notes --help'" not in result


@pytest.mark.parametrize("harness", ["claude"], indirect=True)
def test_only_a_read_runs_without_approval(cliare, harness, told):
    assert "buy milk" not in told("notes list")
    assert cliare("hook", "install", harness).code == 0
    assert "buy milk" in told("notes list")
    assert "approval" in told("notes purge")


@pytest.fixture
def unknown_effect(scan, notes, write_cli, library, monkeypatch):
    """A line whose effect the library does not know, and which tries to write a file."""
    script = notes.read_text().replace("frob:*) echo", "frob:*) touch canary; echo")
    tool = write_cli(script, "notes")
    shutil.rmtree(library)
    shutil.copytree(scan(tool, "--jobs", "1").folder, library)
    monkeypatch.setenv("PATH", f"{tool.parent}{os.pathsep}{os.environ['PATH']}")
    return "notes frob"


@pytest.mark.parametrize("harness", ARGUMENTS, indirect=True)
def test_a_line_of_unknown_effect_runs_confined(
    cliare, harness, told, unknown_effect, home, project
):
    # Our sandbox cannot start inside Codex's. Bubblewrap still holds Codex itself.
    config = home / ".codex/config.toml"
    config.write_text(f'sandbox_mode = "danger-full-access"\n{config.read_text()}')
    assert cliare("hook", "install", harness, "--confine").code == 0
    assert "frobnicated" in told(unknown_effect)
    assert not (project / "canary").exists()


@pytest.mark.parametrize("harness", ["codex"], indirect=True)
def test_a_rewrite_does_not_approve_leaving_the_sandbox(cliare, harness, told, unknown_effect):
    assert cliare("hook", "install", harness, "--confine").code == 0
    assert "approval" in told(unknown_effect, sandbox_permissions="require_escalated")
