import os
import shutil
from pathlib import Path

import pytest

import cliare as api
from cliare.library.indexing import build_index
from cliare.library.store import folder_of
from cliare.model.saved import SavedScan
from cliare.model.settings import Settings
from cliare.report.summary import summary_markdown
from cliare.scanning.replay import rescore
from tests.recorded import AGAIN, EXERCISED, write_log


def add_from_its_log(program):
    folder = folder_of(program.name)
    write_log("exercised", program.name, program, folder)
    rescore(SavedScan(folder), Settings(), summary_markdown)
    build_index(folder).close()
    assert not api.load(folder).is_stale(), AGAIN


@pytest.fixture(
    scope="session", params=["recorded", pytest.param("scanned", marks=pytest.mark.slow)]
)
def stocked(request, tmp_path_factory, strongest_level):
    """A folder with `bin`, and under `data` a library of all that `bin` holds."""
    root = tmp_path_factory.mktemp("stocked")
    (root / "bin").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(root / "data"))
        patch.setenv("XDG_CONFIG_HOME", str(root / "config"))
        for program in (Path(shutil.copy(each, root / "bin")) for each in EXERCISED):
            if request.param == "recorded":
                add_from_its_log(program)
            else:
                api.library_add(program, exercise=True)
    return root


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A user with an empty library, and a project beside the home."""
    for name, folder in {
        "HOME": "home",
        "XDG_CONFIG_HOME": "config",
        "XDG_DATA_HOME": "data",
    }.items():
        (tmp_path / folder).mkdir()
        monkeypatch.setenv(name, str(tmp_path / folder))
    (tmp_path / "config/cliare").mkdir()
    monkeypatch.delenv("CDPATH", raising=False)
    project = tmp_path / "project"
    for name in (
        ".git/HEAD",
        "a.txt",
        "b.txt",
        "src/c.txt",
        "src/token.py",
        "conf/.env",
        "../home/x",
    ):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("text\n")
    (project / "away").symlink_to(tmp_path / "home")
    (project / "settings").symlink_to("conf/.env")
    return project


@pytest.fixture
def vet(user, stocked, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(stocked / "data"))
    monkeypatch.setenv("PATH", str(stocked / "bin"), prepend=os.pathsep)
    return lambda line, cwd=".": api.vet(line, cwd=user / cwd)
