"""The launchers of Node projects."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.escape import for_shell
from cliare.model.files import read_text
from cliare.sandbox.launchers.launch import Launch, nearest, scan_line
from cliare.sandbox.shims import newest_version, which

TAKE_VALUES = ("-p", "--package", "--prefix", "-C", "--dir", "-w", "--workspace", "--loglevel")
_NO_FETCHING = {"--no-install", "--no", "--offline"}


def package_program(launch: Launch) -> Sequence[str] | None:
    """`npx --no-install tool`"""
    parts = launch.split(TAKE_VALUES)
    if not any(parts.command[:1]):
        return None
    spec, *args = parts.command
    if args[:1] == ["--"]:
        del args[0]
    # In `@scope/tool@2`, the version follows the last `@`.
    package = spec[:1] + spec[1:].partition("@")[0]
    places = (parts.options.get(name) for name in ("--prefix", "-C", "--dir", "-w", "--workspace"))
    start = next(filter(None, places), ".")
    if program := package == spec and (_in_project(package, start) or which(package)):
        return [program, *args]
    manifest = nearest("package.json", start)
    # The package that bears a program's name may be a stranger's, so that is not what we advise.
    if parts.options.keys() & _NO_FETCHING or (manifest and not nearest("node_modules", start)):
        raise launch.refusal(f"would have to install {spec}", "npm install", launch.again())
    wanted = parts.options.get("--package") or parts.options.get("-p") or spec
    raise launch.refusal(
        f"would have to fetch {wanted}",
        for_shell(["npm", "install", "--no-save", wanted]),
        scan_line(["npx", "--no-install", package, *args]),
    )


def package_script(launch: Launch) -> Sequence[str] | None:
    """`npm run cli --`"""
    parts, manifest = launch.split(TAKE_VALUES), nearest("package.json")
    if not parts.command or manifest is None:
        return None
    scripts = _manifest(manifest).get("scripts")
    script = scripts.get(parts.command[0]) if isinstance(scripts, dict) else None
    if not isinstance(script, str):
        return package_program(launch)
    program = script.partition(" ")[0]
    through = "npx --no-install " if nearest(f"node_modules/.bin/{program}") else ""
    args = for_shell(word for word in parts.command[1:] if word != "--")
    steps = [] if manifest.parent == Path.cwd() else [for_shell(["cd", str(manifest.parent)])]
    # Of `build && node cli.js`, only the last command is the tool.
    *before, last = re.split(r"\s*&&\s*", script)
    steps += [*before, f"cliare scan -- {'' if before else through}{last} {args}".rstrip()]
    raise launch.refusal("runs a script in its project and writes logs", *steps)


def under_nvm(launch: Launch) -> Sequence[str] | None:
    """`nvm exec 20 tool`, or `nvm run 20 cli.js`"""
    command = list(launch.split().command)
    versioned = bool(command and re.fullmatch(r"v?[\d.]+|lts/.*|node|default", command[0]))
    version = command.pop(0) if versioned and command[1:] else None
    if not command:
        return None
    if launch.launcher[1] == "run":
        command.insert(0, "node")
    root = os.environ.get("NVM_DIR") or os.path.expanduser("~/.nvm")
    installed = version and newest_version(f"{root}/versions/node", "v" + version.lstrip("v"))
    if program := installed and which(command[0], f"{installed}/bin"):
        return [program, *command[1:]]
    raise CannotMeasureError(
        "nvm is a function of your shell, which a probe does not have. Run this instead:\n"
        f"  {for_shell(['nvm', 'exec', *filter(None, [version])])} {scan_line(command)}"
    )


def declared_name(path: str) -> str | None:
    """The name under which a project's package.json offers this file as a program."""
    own = nearest("package.json", os.path.dirname(path))
    programs = _programs(own) if own else {}
    return next((name for name, file in programs.items() if file == path), None)


def _in_project(name: str, start: str) -> str | None:
    """The project's own program, an installed one, or the only one of an installed package."""
    own = nearest("package.json", start)
    if own and name in (programs := _programs(own)):
        return programs[name]
    if link := nearest(f"node_modules/.bin/{name}", start):
        return str(link)
    manifest = nearest(f"node_modules/{name}/package.json", start)
    programs = _programs(manifest) if manifest else {}
    chosen = next(iter(programs)) if len(programs) == 1 else name.rpartition("/")[2]
    link = nearest(f"node_modules/.bin/{chosen}", start) if chosen in programs else None
    return str(link) if link else None


def _programs(path: Path) -> dict[str, str]:
    manifest = _manifest(path)
    listed = manifest.get("bin")
    if isinstance(listed, str):
        listed = {str(manifest.get("name")).rpartition("/")[2]: listed}
    if not isinstance(listed, dict):
        return {}
    return {name: os.path.normpath(path.parent / str(file)) for name, file in listed.items()}


def _manifest(path: Path) -> dict[str, object]:
    try:
        found = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(
            f"{path} is not JSON ({error}). Correct it, or name the program."
        ) from None
    return found if isinstance(found, dict) else {}
