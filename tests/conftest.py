"""Fixtures for any test that runs cliare.

def test_it(scan, fixtures):
    saved = scan(fixtures / "plain/notes", "--profile", "quick")
    assert saved.scorecard.score.total > 80   # also .shape, .index, .ledger, .evidence
"""

import io
import itertools
import shutil
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@dataclass(frozen=True)
class Outcome:
    code: int
    stdout: str
    stderr: str


def run_cliare(folder, args):
    from cliare.cli.app import run

    stdout, stderr = io.StringIO(), io.StringIO()
    with chdir(folder), redirect_stdout(stdout), redirect_stderr(stderr):
        code = run([str(arg) for arg in args])
    return Outcome(code, stdout.getvalue(), stderr.getvalue())


@pytest.fixture(scope="session")
def fixtures():
    return FIXTURES


@pytest.fixture(scope="session")
def notes():
    """A small, well-behaved CLI that scans in a fraction of a second."""
    return FIXTURES / "plain" / "notes"


@pytest.fixture
def cliare(tmp_path):
    """Runs a cliare command line in this process, with `tmp_path` as the working folder."""
    return lambda *args: run_cliare(tmp_path, args)


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    """Scans a target into a new folder and loads the result. Takes `cliare scan`'s arguments."""
    from cliare.model.saved import SavedScan

    def scan(*args, settings=None):
        work = tmp_path_factory.mktemp("scan")
        if settings is not None:
            (work / "cliare.toml").write_text(settings)
        outcome = run_cliare(work, ["scan", "--out", work / "out", *args])
        assert outcome.code == 0, outcome.stderr
        return SavedScan(work / "out")

    return scan


@pytest.fixture(scope="session")
def notes_scan(scan, notes):
    """Shared between tests, so read it only. `scanned` is a copy to change."""
    return scan(notes, "--jobs", "1")


@pytest.fixture
def scanned(notes_scan, tmp_path):
    return Path(shutil.copytree(notes_scan.folder, tmp_path / "out"))


@pytest.fixture
def write_cli(tmp_path):
    """Writes an executable sh script."""
    numbers = itertools.count()

    def write_cli(body, name="tool"):
        path = tmp_path / f"bin{next(numbers)}" / name
        path.parent.mkdir()
        path.write_text(body if body.startswith("#!") else f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    return write_cli


@pytest.fixture
def notes_after(write_cli, notes):
    """The notes CLI, with some sh that runs first."""
    return lambda prelude: write_cli(f'{prelude}\nexec "{notes}" "$@"', "notes")


@pytest.fixture(scope="session")
def contents():
    """Every file of a folder, or the named ones, as bytes."""

    def contents(folder, names=None):
        names = names or [path.name for path in folder.iterdir()]
        return {name: (folder / name).read_bytes() for name in names}

    return contents


@pytest.fixture(scope="session")
def strongest_level(notes_scan):
    """Skips a test that needs the sandbox to block and record."""
    if notes_scan.evidence.header.containment != "landlock_and_listener":
        pytest.skip("this system does not offer Landlock and a seccomp listener")
