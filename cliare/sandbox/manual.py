"""Finds the manual page that was installed with a program."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from cliare.model.target import Target


def manual_command(target: Target) -> tuple[str, ...]:
    """The command that prints it, or () if there is none.

    Only a page under the program's own prefix counts, since any other may be of another version.
    """
    man = shutil.which("man", path=os.defpath)
    if man is None or len(target.argv) > 1:
        return ()
    for program in map(Path, (target.argv[0], target.resolved)):
        for suffix in (".1", ".1.gz"):
            page = program.parent.parent / "share" / "man" / "man1" / f"{program.name}{suffix}"
            if os.path.isfile(page):
                return (man, os.fspath(page))
    return ()
