import os
import subprocess
import sys

import pytest

from cliare import __version__
from cliare.cli.app import COMMANDS

CLIARE = [sys.executable, "-m", "cliare"]


def test_version(cliare):
    assert cliare("--version").stdout == f"cliare {__version__}\n"


@pytest.mark.parametrize("words", [[], *([name] for name in COMMANDS)])
def test_help_is_plain_and_has_examples(cliare, words):
    outcome = cliare(*words, "--help")
    assert (outcome.code, outcome.stderr) == (0, "")
    assert outcome.stdout.startswith(" ".join(["Usage: cliare", *words]))
    assert "Examples:" in outcome.stdout
    assert outcome.stdout.isascii()


def test_help_loads_nothing_heavy():
    traced = [sys.executable, "-X", "importtime", "-m", "cliare", "--help"]
    trace = subprocess.run(traced, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic", "rich", "cliare.scanning", "cliare.sandbox", "cliare.infer"}


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["scna"], "Did you mean 'scan'"),
        (["scan"], "TARGET"),
        (["scan", "python", "-m", "pip"], "put -- first"),
        (["scan", "x", "--jobs", "0"], "--jobs"),
        (["scan", "x", "--timeout", "nan"], "--timeout"),
        (["scan", "x", "--fail-under", "101"], "--fail-under"),
        (["scan", "x", "--env", "KEY=value"], "only the variable's name"),
        (["scan", "x", "--only", "'open"], "--only"),
        (["scan", "x", "--config", "absent.toml"], "absent.toml"),
        (["scan", "sh", "--model", "absent.json"], "absent.json"),
        (["summary", "absent"], "no scan in absent"),
    ],
)
def test_bad_usage_exits_2(cliare, args, said):
    outcome = cliare(*args)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert said in outcome.stderr


def test_windows_is_pointed_to_wsl(cliare, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("cliare.terminal.setup.sys", type("Windows", (), {"platform": "win32"}))
        outcome = cliare("scan", "x")
    assert outcome.code == 3
    assert "WSL" in outcome.stderr


def test_completion(cliare, monkeypatch):
    monkeypatch.setenv("_CLIARE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", "cliare res")
    monkeypatch.setenv("COMP_CWORD", "1")
    assert cliare().stdout.split() == ["rescore"]


@pytest.mark.parametrize(("options", "code"), [([], 0), (["--fail-under", "100"], 1)])
def test_a_closed_stdout_is_quiet_and_keeps_the_verdict(notes_scan, options, code):
    reader, writer = os.pipe()
    os.close(reader)
    args = [*CLIARE, "summary", notes_scan.folder, *options]
    done = subprocess.run(args, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.returncode == code
    assert "BrokenPipe" not in done.stderr
