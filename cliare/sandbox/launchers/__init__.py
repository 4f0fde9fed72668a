"""Sees through the commands with which projects start their tools, such as `npx` and `uv run`.

A launcher looks for its project in the working folder, which a probe does not share, and then
builds, installs and logs. So it is never run. Each function here reads the project's files, and
either returns the words that start the tool directly, or raises the command to use instead.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from cliare.sandbox.launchers import compiled, node, python
from cliare.sandbox.launchers.launch import Launch

#: By their opening words. None from a function says that the words launch nothing after all.
LAUNCHERS: dict[tuple[str, ...], Callable[[Launch], Sequence[str] | None]] = {
    ("npx",): node.package_program,
    ("bunx",): node.package_program,
    **{
        (tool, verb): node.package_program
        for tool in ("npm", "pnpm", "yarn")
        for verb in ("exec", "x", "dlx")
    },
    **{(tool, "run"): node.package_script for tool in ("npm", "pnpm", "yarn")},
    **{("nvm", verb): node.under_nvm for verb in ("exec", "run")},
    ("uv", "run"): python.uv_run,
    **dict.fromkeys((("uvx",), ("uv", "tool", "run"), ("pipx", "run")), python.fetched_tool),
    **{(tool, "run"): python.in_environment for tool in ("poetry", "pipenv", "pdm", "hatch")},
    ("cargo", "run"): compiled.cargo_run,
    ("go", "run"): compiled.go_run,
    ("dotnet", "run"): compiled.dotnet_run,
}


#: Options that a launcher takes before its verb, and that have a value.
_TAKE_VALUES = (*node.TAKE_VALUES, *python.TAKE_VALUES, "--color", "--config")


def without_launcher(words: Sequence[str]) -> Sequence[str]:
    """The words that start the tool itself. Raises CannotMeasureError if there are none yet."""
    name = os.path.basename(words[0])
    if see_through := LAUNCHERS.get((name,)):
        return see_through(Launch((words[0],), tuple(words[1:]))) or words
    # `uv -q run` is `uv run -q`. A `+toolchain` has to stay in front.
    toolchain = tuple(word for word in words[1:2] if word.startswith("+"))
    early = Launch((), tuple(words[1 + len(toolchain) :])).split(_TAKE_VALUES)
    for size in (1, 2):
        verbs, rest = early.command[:size], early.command[size:]
        if verbs and (see_through := LAUNCHERS.get((name, *verbs))):
            launch = Launch((words[0], *toolchain, *verbs), (*early.typed, *rest))
            return see_through(launch) or words
    return words
