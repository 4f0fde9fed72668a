"""The first line of a script."""

from __future__ import annotations

import os
from dataclasses import dataclass

#: The options of `env` that take the next word as their value.
_ENV_VALUE_OPTIONS = ("-u", "--unset", "-C", "--chdir", "-P")


@dataclass(frozen=True, slots=True)
class Shebang:
    interpreter: str
    #: The program that `#!/usr/bin/env` looks up on PATH.
    looked_up: str | None
    ends_in_crlf: bool
    #: That program and its arguments.
    command: tuple[str, ...]


def read_head(path: str, size: int) -> bytes:
    """The start of a regular file, or nothing if it is not one or cannot be read."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""


def read_shebang(path: str) -> Shebang | None:
    line = read_head(path, 512).partition(b"\n")[0].partition(b"\0")[0]
    if not line.startswith(b"#!"):
        return None
    interpreter, *words = os.fsdecode(line[2:]).split() or [""]
    looked_up = env_program(words) if os.path.basename(interpreter) == "env" else None
    command = tuple(words[words.index(looked_up) :]) if looked_up else ()
    return Shebang(interpreter, looked_up, line.endswith(b"\r"), command)


def env_program(words: list[str]) -> str | None:
    """The program among the arguments of `env`."""
    for previous, word in zip(["", *words], words, strict=False):
        if not word.startswith("-") and "=" not in word and previous not in _ENV_VALUE_OPTIONS:
            return word
    return None
