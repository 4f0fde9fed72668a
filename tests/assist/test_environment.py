from pathlib import Path

import pytest

from cliare import CannotMeasureError, InputError
from cliare.assist import Environment, Ran

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project/src").mkdir(parents=True)
    (tmp_path / "project/src/a.txt").write_text("first\n")
    return tmp_path / "project"


def opened(environment):
    try:
        environment.reset()
    except CannotMeasureError as error:
        if "Landlock" not in str(error):
            raise
        pytest.skip("This system has no Landlock.")
    return environment


@pytest.fixture
def shell(project, notes):
    with opened(Environment(project, programs=[notes], timeout=30)) as environment:
        yield environment


def test_files_and_the_folder_last_until_reset(shell, project):
    moved = shell.step("cd src && echo second >> a.txt")
    state = shell.step("cat a.txt; echo oops >&2; exit 3")
    assert (state.event, state.exit_status, state.output) == ("after", 3, "first\nsecond\noops\n")
    assert state.cwd == moved.cwd
    assert Path(state.cwd, "a.txt").read_text() == "first\nsecond\n"
    assert state.recent == (Ran("cd src && echo second >> a.txt", 0),)
    assert (project / "src/a.txt").read_text() == "first\n"

    assert shell.reset().recent == ()
    assert not Path(state.cwd).exists()
    assert shell.step("cat src/a.txt").output == "first\n"


def test_a_file_outside_is_not_changed(shell, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("kept")
    for command in (f"echo lost > {outside}", f"rm {outside}", f"touch {tmp_path}/new"):
        assert shell.step(command).exit_status != 0
    assert outside.read_text() == "kept"
    assert not (tmp_path / "new").exists()


def test_statuses_are_the_shells(shell):
    assert shell.step("notes --help").exit_status == 0
    assert shell.step("no-such-program").exit_status == 127
    assert shell.step("echo 'open").exit_status == 2
    assert shell.step("echo $#").output == "0\n"


def test_odd_and_removed_folders(shell):
    start = shell.step("").cwd
    assert shell.step("mkdir 'a b\n' && cd 'a b\n'").cwd == f"{start}/a b\n"
    assert shell.step('rmdir "$PWD"').cwd == start
    assert shell.step("ls").output == "src\n"


def test_a_command_that_never_ends_is_stopped():
    with opened(Environment(timeout=0.3)) as shell:
        assert shell.step("sleep 60").exit_status == 124


@pytest.mark.parametrize("level", ["environment_only", "listener_only"])
def test_it_refuses_without_landlock(monkeypatch, tmp_path, level):
    monkeypatch.setenv("CLIARE_CONTAINMENT", level)
    shell = Environment()
    with pytest.raises(CannotMeasureError, match="Landlock"):
        shell.reset()
    with pytest.raises(InputError, match="reset"):
        shell.step(f"touch {tmp_path}/made")
    assert not (tmp_path / "made").exists()


def test_bad_input(shell, tmp_path):
    for command in ("a\0b", "x" * 20_000):
        with pytest.raises(InputError, match="16,384"):
            shell.step(command)
    with pytest.raises(InputError, match="not a folder"):
        Environment(tmp_path / "absent")
    with pytest.raises(InputError, match="timeout"):
        Environment(timeout=float("nan"))
