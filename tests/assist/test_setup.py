import shutil

import pytest

from cliare.assist.knowledge import man, tldr
from cliare.library import store
from cliare.library.learning import starter_set

RC_LINE = 'eval "$(cliare assist init zsh)"'


@pytest.fixture
def starter(monkeypatch, fixtures, tmp_path):
    """The list of programs that set-up learns, for a user of zsh who has no tldr client."""
    names = []
    monkeypatch.setattr("cliare.library.learning.starter_set", lambda: names)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/zsh")
    monkeypatch.setenv("MANPATH", str(fixtures / "assist/man"))
    return names


def test_it_learns_indexes_and_prints_the_line(assist, starter, notes, fixtures, tmp_path):
    starter.append(str(notes))
    done = assist("setup", "--tldr", fixtures / "assist/tldr", "--no-download")
    assert done.code == 0
    assert store.names() == ["notes"]
    assert man.page_for(["depot"]).name == tldr.page_for(["depot"]).name == "depot"
    assert f"[1/1] {notes}" in done.stderr
    assert "Missing: the sentence model." in done.stdout
    assert done.stdout.endswith(f"Add this line to ~/.zshrc:\n  {RC_LINE}\n")
    assert not (tmp_path / ".zshrc").exists()


@pytest.mark.slow
def test_only_a_changed_program_is_scanned_again(assist, starter, tmp_path):
    tool = tmp_path / "tool"
    tool.write_text("#!/bin/sh\necho 'Usage: tool [-q]'\n")
    tool.chmod(0o755)
    starter.append(str(tool))
    assert "Learned tool" in assist("setup").stdout
    assert "Learned tool" not in assist("setup").stdout
    tool.write_text(tool.read_text().replace("-q", "-qv"))
    assert "Learned tool" in assist("setup").stdout


@pytest.mark.slow
def test_a_failure_stops_nothing_else(assist, starter, notes, tmp_path):
    starter += [str(tmp_path / "gone"), str(notes)]
    done = assist("setup", "--tldr", tmp_path / "absent.zip")
    assert (done.code, done.stderr.count("Error: ")) == (3, 2)
    assert (store.names(), man.INDEX.exists()) == (["notes"], True)
    assert RC_LINE in done.stdout


def test_what_is_missing_comes_with_its_remedy(assist, starter, tmp_path, monkeypatch):
    monkeypatch.setenv("MANPATH", str(tmp_path))
    done = assist("setup")
    assert done.code == 0
    assert "run: cliare assist index man\n" in done.stdout
    assert "To download them: cliare assist index tldr\n" in done.stdout


def test_the_pages_of_a_tldr_client_are_found(assist, starter, fixtures, xdg):
    (xdg / "cache/tealdeer").mkdir()
    shutil.copytree(fixtures / "assist/tldr", xdg / "cache/tlrc/pages.en")
    assert assist("setup", "--no-download").code == 0
    assert tldr.page_for(["depot"]).name == "depot"


def test_the_starter_set_holds_nothing_that_acts_on_the_machine(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    names = set(starter_set())
    assert {"git", "tar", "chmod", "ln", "zip", "df", "curl"} <= names
    assert not names & {"kill", "pkill", "shutdown", "reboot", "mkfs", "dd", "aws", "gcloud", "az"}
