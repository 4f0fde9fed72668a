"""Reads the plain forms of `cliare assist ask|fix` without typer, which is slow to start."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial

from cliare.assist.commands import answering
from cliare.model.errors import CliareError
from cliare.terminal.streams import print_error, settle_streams

_OPTIONS = {
    "ask": ("--skill", "--format"),
    "fix": ("--skill", "--format", "--exit-code", "--stderr"),
}


def run(args: Sequence[str]) -> int | None:
    """Takes the words after `assist`. None leaves the line, and any complaint, to typer."""
    call = None if sys.platform == "win32" else _call(args[0], args[1:])
    if call is None:
        return None
    try:
        call()
    except (CliareError, OSError) as error:
        print_error(str(error))
        return getattr(error, "exit_code", CliareError.exit_code)
    finally:
        settle_streams()
    return 0


def _call(command: str, args: Sequence[str]) -> Callable[[], None] | None:
    operands: list[str] = []
    given = {"--format": "text"}
    words = iter(args)
    for word in words:
        if word == "--":
            operands += words
        elif not word.startswith("-"):
            operands.append(word)
        elif word in _OPTIONS[command] and (value := next(words, None)) is not None:
            given[word] = value
        else:
            return None
    if not operands or given["--format"] not in ("text", "json"):
        return None
    skill, as_json = given.get("--skill"), given["--format"] == "json"
    if command == "ask":
        return partial(answering.ask, operands, skill, as_json)
    code = given.get("--exit-code")
    if len(operands) > 1 or code not in (None, *map(str, range(256))):
        return None
    status = None if code is None else int(code)
    return partial(answering.fix, operands[0], status, given.get("--stderr"), skill, as_json)
