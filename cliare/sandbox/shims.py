"""Finds the program that a version manager's shim would start, without running the shim.

A shim does work of its own, such as rewriting all shims after `pip install`. That is not the
tool's doing, so probes go straight to the tool.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from cliare.sandbox.shebang import read_head

#: For each manager that keeps `versions/NAME/bin`, the file in which a project names a version.
VERSION_FILES = {"pyenv": ".python-version", "rbenv": ".ruby-version", "nodenv": ".node-version"}


def which(name: str, path: str | None = None) -> str | None:
    """The absolute path of what runs for this name on PATH."""
    found = shutil.which(name, path=path)
    return found and behind_shim(os.path.abspath(found))


def behind_shim(program: str) -> str:
    """The program itself if it is no shim, or if we cannot tell what it would start."""
    shims, name = os.path.split(program)
    root, folder = os.path.split(shims)
    manager = manager_of(root) if folder == "shims" else None
    if manager not in VERSION_FILES:
        return program
    for version in chosen_versions(manager, root) or ["system"]:
        if version == "system":
            others = [each for each in os.get_exec_path() if os.path.abspath(each) != shims]
            found = shutil.which(name, path=os.pathsep.join(others))
        else:
            installed = newest_version(f"{root}/versions", version)
            found = installed and shutil.which(name, path=f"{installed}/bin")
        if found:
            return os.path.abspath(found)
    return program


def manager_of(root: str) -> str:
    """Which manager a folder belongs to: by the variable that names it, or else by its own name."""
    named = (each for each in VERSION_FILES if os.environ.get(f"{each.upper()}_ROOT") == root)
    return next(named, os.path.basename(root).lstrip("."))


def chosen_versions(manager: str, root: str) -> list[str]:
    """From the manager's variable, the nearest project's file, or its own default."""
    if chosen := os.environ.get(f"{manager.upper()}_VERSION"):
        return chosen.split(":")
    files = (*(folder / VERSION_FILES[manager] for folder in upwards()), Path(root, "version"))
    texts = (read_head(str(file), 1024).decode("utf-8-sig", "replace") for file in files)
    return next(filter(None, (re.sub(r"#.*", "", text).split() for text in texts)), [])


def newest_version(folder: str, wanted: str) -> str | None:
    """The installation of this name, or the newest that it begins: `3.12` may mean `3.12.4`."""
    if os.path.isdir(exact := os.path.join(folder, wanted)):
        return exact
    names = os.listdir(folder) if os.path.isdir(folder) else []
    matching = [name for name in names if re.fullmatch(rf"{re.escape(wanted)}(\.\d+)+", name)]
    newest = max(matching, key=lambda name: list(map(int, re.findall(r"\d+", name))), default=None)
    return newest and os.path.join(folder, newest)


def upwards(start: str = ".") -> Iterator[Path]:
    """A folder, and each above it."""
    folder = Path(os.path.abspath(start))
    yield from (folder, *folder.parents)
