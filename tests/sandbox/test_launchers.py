"""Launchers and shims are seen through, or refused with the command to use instead."""

import os
import shutil
import subprocess
import sys
import venv

import pytest

from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.saved import SavedScan
from cliare.sandbox.resolve import resolve_target

pytestmark = pytest.mark.slow

PROGRAM = "#!/bin/sh\n"


@pytest.fixture
def project(tmp_path, monkeypatch, script):
    """Writes files into the working folder."""
    monkeypatch.chdir(tmp_path)
    for name in ("VIRTUAL_ENV", "CARGO_TARGET_DIR", "PYENV_VERSION", "PYENV_ROOT", "CLASSPATH"):
        monkeypatch.delenv(name, raising=False)

    def project(files):
        for name, text in files.items():
            script(tmp_path / name, text)
        return tmp_path

    return project


def advice(line):
    with pytest.raises(CannotMeasureError) as refusal:
        resolve_target(line.split())
    return str(refusal.value).partition("Run this instead:")[2].strip()


NODE = {
    "package.json": '{"scripts": {"cli": "tsc && node dist/cli.js", "lint": "sprout check"}}',
    "node_modules/.bin/sprout": PROGRAM,
    "node_modules/@farm/seeds/package.json": '{"bin": {"sprout": "cli.js"}}',
}
UV = {
    "pyproject.toml": "",
    "cli.py": "",
    ".venv/pyvenv.cfg": "",
    ".venv/bin/python": PROGRAM,
    ".venv/bin/sprout": PROGRAM,
}


@pytest.mark.parametrize(
    ("files", "line", "name", "argv"),
    [
        (NODE, "npx --no-install sprout", "sprout", "/node_modules/.bin/sprout"),
        (NODE, "npx -y sprout sow", "sprout", "/node_modules/.bin/sprout sow"),
        (NODE, "npx @farm/seeds", "sprout", "/node_modules/.bin/sprout"),
        (NODE, "npm exec -- sprout", "sprout", "/node_modules/.bin/sprout"),
        (NODE, "pnpm exec sprout", "sprout", "/node_modules/.bin/sprout"),
        (UV, "uv run cli.py", "cli.py", "/.venv/bin/python /cli.py"),
        (UV, "uv run --frozen sprout", "sprout", "/.venv/bin/sprout"),
        (UV, "uv run -m garden", "garden", "/.venv/bin/python -m garden"),
    ],
)
def test_the_tool_is_started_directly(project, files, line, name, argv):
    folder = project(files)
    target = resolve_target(line.split())
    assert (target.name, target.requested) == (name, tuple(line.split()))
    assert " ".join(target.argv).replace(str(folder), "") == argv


CRATE = {"Cargo.toml": '[package]\nname = "sprout"'}
WORKSPACE = {
    "Cargo.toml": '[workspace]\nmembers = ["crates/*"]',
    "crates/core/Cargo.toml": '[package]\nname = "core"',
    "crates/cli/Cargo.toml": '[package]\nname = "cli"\n[[bin]]\nname = "sprout"',
}
SCRIPT = {"cli.py": '# /// script\n# dependencies = [\n#   "rich",\n# ]\n# ///\n'}


@pytest.mark.parametrize(
    ("files", "line", "instead"),
    [
        (CRATE, "cargo run --", "cargo build && cliare scan target/debug/sprout"),
        (
            CRATE,
            "cargo run -r -- sow",
            "cargo build -r && cliare scan -- target/release/sprout sow",
        ),
        (WORKSPACE, "cargo run -q", "cargo build -q && cliare scan target/debug/sprout"),
        ({}, "go run ./cmd/sow", "go build -o bin/sow ./cmd/sow && cliare scan bin/sow"),
        (
            {"sow.csproj": ""},
            "dotnet run --",
            "dotnet build sow.csproj -o bin/out && cliare scan bin/out/sow",
        ),
        (NODE, "npm run cli --", "tsc && cliare scan -- node dist/cli.js"),
        (NODE, "npm run lint", "cliare scan -- npx --no-install sprout check"),
        (NODE, "npx --no-install weed", "npm install && cliare scan -- npx --no-install weed"),
        (
            NODE,
            "npx weed@2",
            "npm install --no-save weed@2 && cliare scan -- npx --no-install weed",
        ),
        ({"pyproject.toml": ""}, "uv run cli.py", "uv sync && cliare scan -- uv run cli.py"),
        (UV, "uv run --with rich sprout", "uv run --with rich cliare scan sprout"),
        (
            SCRIPT,
            "uv run cli.py",
            'uv sync --script cli.py && cliare scan -- "$(uv python find --script cli.py)" cli.py',
        ),
        ({}, "poetry run sprout", "poetry run cliare scan sprout"),
        ({}, "uvx weed@2", "uv tool install weed@2 && cliare scan weed"),
        ({}, "nvm exec 99 sprout", "nvm exec 99 cliare scan sprout"),
    ],
)
def test_the_refusal_gives_the_command(project, files, line, instead):
    project(files)
    assert advice(line) == instead


@pytest.mark.parametrize(
    ("name", "line"), [("package.json", "npx sprout"), ("Cargo.toml", "cargo run")]
)
def test_a_broken_manifest_is_named(project, name, line):
    project({name: "{ broken"})
    with pytest.raises(InputError, match=name):
        resolve_target(line.split())


def test_a_launcher_alone_is_the_target_itself(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project({"npx": PROGRAM, "uv": PROGRAM})))
    assert resolve_target(["npx"]).name == "npx"
    assert resolve_target(["uv", "run"]).name == "uv"


@pytest.mark.parametrize(
    ("chosen", "version"),
    [("3.11.9\n", "3.11.9"), ("\ufeff3.12\r\n", "3.12.10"), ("# none\n3.9\n3.11\n", "3.11.9")],
)
def test_a_shim_leads_to_the_version_that_the_project_names(project, monkeypatch, chosen, version):
    tools = [f".pyenv/versions/{each}/bin/sprout" for each in ("3.11.9", "3.12.2", "3.12.10")]
    folder = project(
        {**dict.fromkeys([*tools, ".pyenv/shims/sprout"], PROGRAM), ".python-version": chosen}
    )
    monkeypatch.setenv("PATH", f"{folder}/.pyenv/shims")
    assert resolve_target(["sprout"]).argv == (f"{folder}/.pyenv/versions/{version}/bin/sprout",)


def test_nvm_exec_leads_to_that_versions_program(project, monkeypatch):
    folder = project({f"nvm/versions/node/v{v}/bin/sprout": PROGRAM for v in ("20.1.0", "22.3.0")})
    monkeypatch.setenv("NVM_DIR", f"{folder}/nvm")
    target = resolve_target(["nvm", "exec", "20", "sprout"])
    assert target.argv == (f"{folder}/nvm/versions/node/v20.1.0/bin/sprout",)


def test_an_error_quotes_the_argv_that_ran(project, cliare):
    folder = project(NODE | {"node_modules/.bin/sprout": "#!/bin/sh\nexit 9"})
    outcome = cliare("scan", "--", "npx", "--no-install", "sprout")
    assert f"{folder}/node_modules/.bin/sprout --help exited" in " ".join(outcome.stderr.split())


@pytest.fixture
def real(fixtures, tmp_path, project, strongest_level):
    """Copies a project into the working folder, and runs the line that makes it ready."""

    def real(kind, line):
        if not shutil.which(program := line.split()[0]):
            pytest.skip(f"{program} is not installed")
        shutil.copytree(fixtures / "launchers" / kind, tmp_path, dirs_exist_ok=True)
        subprocess.run(line, shell=True, check=True, cwd=tmp_path, capture_output=True)

    return real


@pytest.fixture
def scans_cleanly(cliare, tmp_path):
    def scans_cleanly(name, *words):
        outcome = cliare("scan", "--out", "out", "--profile", "quick", "--refresh", "--", *words)
        assert outcome.code == 0, outcome.stderr
        saved = SavedScan(tmp_path / "out")
        assert saved.shape.target.name == name
        assert "--version" in {flag.name for flag in saved.shape.flags}
        assert [e for record in saved.evidence.records for e in record.observation.effects] == []

    return scans_cleanly


def test_npx(real, scans_cleanly):
    real("node", "npm install --offline --no-audit --no-fund")
    scans_cleanly("sprout", "npx", "--no-install", "sprout")


def test_node_from_nvm(real, scans_cleanly, tmp_path, monkeypatch):
    prefix = tmp_path / "home/.nvm/versions/node/v20.1.0"
    real("node", f"npm install --offline --global --install-links --prefix {prefix} ./sprout")
    (prefix / "bin/node").symlink_to(shutil.which("node"))
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.defpath}")
    monkeypatch.delenv("NVM_DIR", raising=False)
    scans_cleanly("sprout", "sprout")
    scans_cleanly("sprout", "nvm", "exec", "20", "sprout")


def test_uv_run(real, scans_cleanly):
    real("python", f"uv sync --offline --python {sys.executable}")
    scans_cleanly("cli.py", "uv", "run", "cli.py")


def test_a_pyenv_shim_is_not_run(fixtures, project, scans_cleanly, monkeypatch, strongest_level):
    rehashing = '#!/bin/sh\ntouch "${0%/*}/.pyenv-shim" || exit 1'
    folder = project({".pyenv/shims/python3": rehashing, ".pyenv/version": "3.11.0"})
    venv.create(folder / ".pyenv/versions/3.11.0", symlinks=True)
    monkeypatch.setenv("PATH", f"{folder}/.pyenv/shims:{os.defpath}")
    scans_cleanly("cli.py", "python3", fixtures / "launchers/python/cli.py")


def test_java(real, scans_cleanly):
    real("java", "javac Main.java")
    scans_cleanly("Main", "java", "-cp", ".", "Main")


@pytest.mark.parametrize(("kind", "line"), [("cargo", "cargo run --"), ("dotnet", "dotnet run --")])
def test_the_advice_for_a_compiled_project_works(real, scans_cleanly, kind, line, monkeypatch):
    monkeypatch.setenv("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("MSBUILDDISABLENODEREUSE", "1")
    monkeypatch.setenv("UseSharedCompilation", "false")
    real(kind, f"{kind} --version")
    build, _, program = advice(line).partition(" && cliare scan ")
    real(kind, build)
    scans_cleanly("sprout", program)


@pytest.mark.parametrize("line", ["uv -q run sprout", "uv --directory . run sprout"])
def test_a_launchers_options_may_come_before_its_verb(project, line):
    root = project(UV)
    assert resolve_target(line.split()).argv == (str(root / ".venv/bin/sprout"),)


def test_a_projects_own_program_has_the_name_that_the_project_gives_it(project):
    project({"package.json": '{"bin": {"sprout": "bin/index.js"}}', "bin/index.js": PROGRAM})
    assert resolve_target(["npm", "x", "sprout"]).name == "sprout"


def test_a_script_whose_first_line_names_uv_and_python_is_run(project):
    root = project({**UV, "tool": "#!/usr/bin/env -S uv run python\n"})
    assert resolve_target(["./tool"]).argv == (str(root / ".venv/bin/python"), str(root / "tool"))


@pytest.mark.parametrize(
    "manifest", ['[bin]\nname = "x"', '[workspace]\nmembers = ["/nowhere/*"]', "package = 3"]
)
def test_a_manifest_of_another_shape_still_gets_advice(project, manifest):
    project({"Cargo.toml": manifest})
    assert advice("cargo +nightly run --").startswith("cargo +nightly build && cliare scan")
