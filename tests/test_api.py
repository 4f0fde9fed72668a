"""The public names are a promise: a change to this file's tables may only add."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cliare as package

SIGNATURES = {
    "scan": "(target, *, out=None, name=None, profile=None, config=None, "
    "context=None, exercise=None)",
    "load": "(folder)",
    "query": "(scan, intent, *, limit=3, effect=None, output=None, suitability=None)",
    "check": "(scan, args)",
    "to_argv": "(scan, tool, arguments, *, only=(), effects=(), getopt=False)",
    "diff": "(old, new)",
    "vet": "(line, *, cwd='.')",
    "library_add": "(target, *, exercise=None, profile=None)",
    "library_list": "()",
    "library_remove": "(name)",
}
FIELDS = {
    "QueryAnswer": {"matches", "message"},
    "CallCheck": {"valid", "path", "problems", "warnings", "suggestion", "effect", "preconditions"},
    "Diff": {"old", "new", "changes", "bump"},
    "Vetting": {"decision", "reason", "effect", "suggestion", "commands"},
    "LibraryEntry": {"name", "folder", "program", "version", "commands", "measured", "problem"},
}
OTHERS = {"Scan", "CliareError", "InputError", "CannotMeasureError", "__version__"}


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


def test_the_public_names():
    assert set(package.__all__) == set(dir(package)) == {*SIGNATURES, *FIELDS, *OTHERS}
    assert all(getattr(package, name) for name in package.__all__)
    assert not hasattr(package, "Catalog")
    members = {name for name in vars(package.Scan) if not name.startswith("_")}
    assert members == {"folder", "name", "score", "is_stale"}
    for name, fields in FIELDS.items():
        assert fields <= set(getattr(package, name).model_fields)


@pytest.mark.parametrize("name", SIGNATURES)
def test_the_signatures(name):
    parameters = inspect.signature(getattr(package, name)).parameters.values()
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in parameters])
    assert str(bare) == SIGNATURES[name]


def test_no_module_can_shadow_a_public_name():
    modules = {path.stem for path in Path(package.__file__).parent.iterdir()}
    assert not modules & set(package.__all__)


def test_importing_the_package_imports_nothing_else():
    code = "import sys; old = set(sys.modules); import cliare; print(*set(sys.modules) - old)"
    assert python(code).stdout == "cliare\n"


def test_scan_is_the_function_before_and_after_the_engine_is_imported():
    code = (
        "from cliare import scan; import cliare.scanning.engine, cliare;"
        "print(callable(scan), cliare.scan is scan)"
    )
    assert python(code).stdout == "True True\n"


@pytest.mark.slow
def test_the_manual_runs_silently_and_ignores_the_folders_settings(
    notes, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{notes.parent}{os.pathsep}{os.environ['PATH']}")
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    (tmp_path / "cliare.toml").write_text("profile = 'no such profile'")
    manual = Path(__file__).parents[1] / "docs" / "api.md"
    examples = re.findall(r"```python\n(.*?)```", manual.read_text(), re.DOTALL)
    assert len(examples) >= 5
    exec("\n".join(examples), {})
    assert capfd.readouterr() == ("", "")


def test_keywords_win_over_a_named_settings_file(notes, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('name = "jot"\nout = "there"\nprofile = "quick"\n')
    scan = package.scan(["sh", notes], config=config, out=tmp_path / "here")
    assert (scan.name, scan.folder) == ("jot", tmp_path / "here")


@pytest.mark.slow
def test_a_changed_target_is_stale_and_an_overwritten_scan_is_not_compared(
    write_cli, notes, tmp_path
):
    tool = write_cli(notes.read_text(), "notes")
    old = package.scan(tool, out=tmp_path / "a")
    tool.write_text(notes.read_text().replace("--limit", "--most"))
    assert old.is_stale()
    new = package.scan(tool, out=tmp_path / "b")
    assert package.diff(old, new.folder).bump == "major"
    with pytest.raises(package.InputError, match="overwritten"):
        package.diff(old, package.scan(tool, out=old.folder))


@pytest.mark.parametrize(
    ("call", "error", "said"),
    [
        (lambda s: package.load(s.folder / "none"), package.InputError, "no scan"),
        (lambda s: package.scan([]), package.InputError, "No target"),
        (lambda s: package.scan("sh", profile="fast"), package.InputError, "profile"),
        (lambda s: package.query(s, ""), package.InputError, "empty"),
        (lambda s: package.query(s, "list", limit=0), package.InputError, "limit"),
        (lambda s: package.query(s, "list", effect="safe"), package.InputError, "safe"),
        (lambda s: package.query(s.folder, "list"), TypeError, "cliare.load"),
        (lambda s: package.check(s, "list --json"), TypeError, "list of strings"),
        (lambda s: package.check(s, ["a\0"]), package.InputError, "NUL"),
        (
            lambda s: package.to_argv(s, "notes_purge", {}, effects=["read"]),
            package.InputError,
            "no tool",
        ),
    ],
)
def test_bad_input(notes_scan, call, error, said):
    with pytest.raises(error, match=said):
        call(package.load(notes_scan.folder))
