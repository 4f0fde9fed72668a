import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import cliare as api
from cliare.library.index import INDEX, Indexed
from cliare.library.store import folder_of
from cliare.surface.catalog import Catalog
from cliare.surface.check import check_call


@pytest.fixture
def peek(user, fixtures, tmp_path, monkeypatch, cliare):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    program = tmp_path / "bin/peek"
    shutil.copy(fixtures / "vetting/peek", program)
    (tmp_path / "cliare.toml").write_text("this is not read")
    assert cliare("library", "add", "peek").code == 0
    return program


@pytest.mark.slow
def test_an_entry_serves_where_a_folder_does_until_it_is_removed(peek, cliare):
    (entry,) = json.loads(cliare("library", "list", "--format", "json").stdout)["entries"]
    assert (entry["name"], entry["program"], entry["problem"]) == ("peek", str(peek), None)
    assert cliare("surface", "check", "peek", "--", "a.txt").code == 0
    assert cliare("export", "peek", "--to", "tools").code == 0
    assert api.load("peek").name == "peek"
    assert [cliare("library", "remove", name).code for name in ("..", "peek", "peek")] == [2, 0, 2]
    assert (api.library_list(), peek.exists()) == ([], True)


@pytest.mark.slow
def test_an_entry_holds_only_for_the_file_that_was_scanned(
    peek, user, monkeypatch, strongest_level
):
    assert {api.vet(f"{word} a.txt", cwd=user).decision for word in ("peek", peek)} == {"allow"}
    shutil.copy(peek, user / "peek")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", ".", prepend=os.pathsep)
        assert "not the program" in api.vet("peek a.txt", cwd=user).reason
    before = peek.stat()
    peek.write_text(peek.read_text().replace("Prints", "Prinks"))
    os.utime(peek, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has changed" in api.vet("peek a.txt", cwd=user).reason
    assert "has changed" in api.library_list()[0].problem


@pytest.mark.slow
def test_a_damaged_index_is_built_again_and_a_damaged_shape_is_asked_about(
    peek, user, strongest_level
):
    (folder_of("peek") / INDEX).write_text("torn")
    assert api.vet("peek a.txt", cwd=user).decision == "allow"
    (folder_of("peek") / "shape.json").write_text("{")
    assert "damaged" in api.vet("peek a.txt", cwd=user).reason


def test_the_index_judges_as_the_shape_does(vet, fixtures, tmp_path):
    released = shutil.copytree(fixtures / "formats/v1", tmp_path / "released")
    for folder in (folder_of("orchard"), released):
        whole, index = Catalog.load(folder), Indexed.open(folder)
        assert set(index.commands) == set(whole.commands)
        for path in whole.commands:
            flags = [flag.name for flag in whole.flags(path)]
            for rest in (
                [],
                ["x"],
                ["x", "y", "z"],
                ["--hlep"],
                ["lsit"],
                *([f, "x"] for f in flags),
            ):
                assert check_call(index, [*path, *rest]) == check_call(whole, [*path, *rest])


def test_a_hook_loads_nothing_heavy(vet, user):
    code = (
        "import sys; from cliare.vetting.line import vet_line;"
        "print(vet_line('orchard list | peek a.txt', '.').decision, *sys.modules)"
    )
    decision, *loaded = subprocess.check_output(
        [sys.executable, "-c", code], cwd=user, text=True
    ).split()
    assert decision == "allow"
    assert not {"pydantic", "typer", "rich", "cliare.model.evidence"} & set(loaded)


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "code", "added"), [("y\n", 0, 1), ("\n", 0, 0), ("", 2, 0)])
def test_the_starter_set_is_scanned_only_after_a_yes(
    user, notes, cliare, monkeypatch, answer, code, added
):
    monkeypatch.setattr("cliare.library.learning.starter_set", lambda: [str(notes)])
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert (cliare("library", "add").code, len(api.library_list())) == (code, added)


def test_uncontained_the_starter_set_gets_only_its_root_help(user, notes, cliare, monkeypatch):
    monkeypatch.setattr("cliare.library.learning.starter_set", lambda: [str(notes)])
    monkeypatch.setenv("CLIARE_CONTAINMENT", "environment_only")
    assert cliare("library", "add", "--yes", "--exercise").code == 0
    lines = map(json.loads, (folder_of(notes.name) / "evidence.jsonl").read_text().splitlines())
    assert {tuple(line["argv"][1:]) for line in lines if "argv" in line} <= {
        ("--help",),
        ("--version",),
    }
