"""`cliare library add` and `cliare assist learn`: adds programs, and says how it went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from cliare.library import learning
from cliare.library.store import folder_of
from cliare.model.errors import CliareError, InputError
from cliare.model.escape import for_terminal
from cliare.model.observation import Containment
from cliare.model.settings import Settings
from cliare.model.wording import counted
from cliare.report.summary import summary_markdown
from cliare.sandbox.inplace import level_here
from cliare.terminal.progress import progress
from cliare.terminal.streams import print_error, print_json, print_note, print_result


def starter_scans() -> tuple[list[str], dict[str, object]]:
    """Announces the starter set, and gives it with the options that make its scans safe here."""
    names = learning.starter_set()
    print_note(f"The starter set: {' '.join(names) or 'none of it is on PATH'}")
    if level_here() is not Containment.ENVIRONMENT:
        return names, {}
    print_note("There is no sandbox here, so each is asked only for its own help and version.")
    return names, {"max_depth": 0, "exercise": False}


def learn_all(targets: Sequence[str], options: Mapping[str, object], as_json: bool) -> int:
    """Gives the exit code of the worst failure."""
    Settings().with_options(**options)  # a bad option is reported once, not for each target
    learned, failed, code = [], [], 0
    for target in dict.fromkeys(targets):
        try:
            folder, commands = _learn(target, options)
        except (CliareError, OSError) as error:
            print_error(str(error))
            failed.append({"target": target, "error": str(error)})
            code = max(code, getattr(error, "exit_code", InputError.exit_code))
            continue
        learned.append({"name": folder.name, "folder": str(folder), "commands": commands})
        if not as_json:
            print_result(for_terminal(f"Learned {folder.name}: {counted(commands, 'command')}."))
    if as_json:
        print_json({"learned": learned, "failed": failed})
    return code


def _learn(target: str, options: Mapping[str, object]) -> tuple[Path, int]:
    if file := learning.settings_file(target):
        print_note(f"Using the settings in {file}.")
    with progress() as listener:
        results = learning.learn(target, options, summary_markdown, listener)
    return folder_of(Path(target).name), len(results.shape.commands)
