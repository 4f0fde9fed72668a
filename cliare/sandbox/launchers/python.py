"""The launchers of Python projects."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from cliare.model.escape import for_shell
from cliare.sandbox.launchers.launch import Launch, nearest, scan_line
from cliare.sandbox.shebang import read_head
from cliare.sandbox.shims import upwards, which

#: Options of `uv run` that choose the project or the command, or that change nothing about either.
_UNDERSTOOD = (
    *("--project", "--directory", "-m", "--module", "-s", "--script", "--no-project"),
    *("--frozen", "--locked", "--no-sync", "--offline", "--no-dev", "-q", "--quiet"),
)
TAKE_VALUES = (
    *("--project", "--directory", "--with", "-w", "--with-editable", "--with-requirements"),
    *("--python", "-p", "--extra", "--group", "--no-group", "--only-group", "--package"),
    *("--env-file", "--index", "--index-url", "--from", "--spec", "-C", "-P"),
)
#: A script's own block of metadata (PEP 723), with at least one dependency in it.
_DEPENDENCIES = re.compile(
    rb"(?m)^# /// script\s*$(?:\n#.*)*?\n#\s*dependencies\s*=\s*\[[\s#]*[\"']"
)


def uv_run(launch: Launch) -> Sequence[str] | None:
    """`uv run cli.py`"""
    parts = launch.split(TAKE_VALUES)
    options, command = parts.options, list(parts.command)
    if not command:
        return None
    directory = options.get("--directory", ".")
    if options.keys() & {"-m", "--module"}:
        command[:0] = ["python", "-m"]
    elif command[0].endswith((".py", ".pyw")) or options.keys() & {"-s", "--script"}:
        command[:1] = ["python", os.path.normpath(os.path.join(directory, command[0]))]
        if _DEPENDENCIES.search(read_head(command[1], 65536)):
            script = for_shell(command[1:2])
            raise launch.refusal(
                f"installs the dependencies that {command[1]} declares",
                f"uv sync --script {script}",
                f'cliare scan -- "$(uv python find --script {script})" {for_shell(command[1:])}',
            )
    if options.keys() - _UNDERSTOOD:
        kept = [word for word in parts.typed if word not in ("-m", "--module", "-s", "--script")]
        inverted = f"{for_shell([*launch.launcher, *kept])} {scan_line(command)}"
        raise launch.refusal("builds an environment for these options", inverted)
    start = os.path.join(directory, options.get("--project", "."))
    project = None if "--no-project" in options else nearest("pyproject.toml", start)
    environment = _environment(project, start)
    if environment is None and project:
        sync = ["uv", "sync", *(["--project", start] if os.path.normpath(start) != "." else [])]
        raise launch.refusal(
            "first makes the project's environment", for_shell(sync), launch.again()
        )
    program = environment and which(command[0], f"{environment}/bin")
    return [program or ("python3" if command[0] == "python" else command[0]), *command[1:]]


def in_environment(launch: Launch) -> Sequence[str] | None:
    """`poetry run tool`. Only the launcher knows where its environment is."""
    parts = launch.split(TAKE_VALUES)
    if not parts.command:
        return None
    inverted = f"{for_shell([*launch.launcher, *parts.typed])} {scan_line(parts.command)}"
    raise launch.refusal("looks for its project and environment", inverted)


def fetched_tool(launch: Launch) -> Sequence[str] | None:
    """`uvx tool`"""
    parts = launch.split(TAKE_VALUES)
    if not parts.command:
        return None
    spec, *args = parts.command
    package = parts.options.get("--from") or parts.options.get("--spec") or spec
    is_pipx = os.path.basename(launch.launcher[0]) == "pipx"
    install = ["pipx", "install"] if is_pipx else ["uv", "tool", "install"]
    raise launch.refusal(
        f"would have to fetch {package}",
        for_shell([*install, package]),
        scan_line([re.split(r"[@=<>\[]", spec)[0], *args]),
    )


def _environment(project: Path | None, start: str) -> Path | None:
    """The virtual environment that uv would use, if it has been made."""
    if project is None:
        active = os.environ.get("VIRTUAL_ENV")
        places = [Path(active)] if active else [folder / ".venv" for folder in upwards(start)]
    else:
        manifests = (folder / project.name for folder in upwards(str(project.parent)))
        workspaces = (m for m in manifests if b"[tool.uv.workspace]" in read_head(str(m), 65536))
        name = os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv"
        places = [manifest.parent / name for manifest in (project, *workspaces)]
    return next((place for place in places if (place / "pyvenv.cfg").exists()), None)
