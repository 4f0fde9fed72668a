"""`cliare library add` and `cliare assist learn`: adds programs, and says how it went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from cliare.library.learning import learn, settings_file
from cliare.library.store import folder_of
from cliare.model.errors import CliareError, InputError
from cliare.model.escape import for_terminal
from cliare.model.settings import Settings
from cliare.model.wording import counted
from cliare.report.summary import summary_markdown
from cliare.terminal.progress import progress
from cliare.terminal.streams import print_error, print_json, print_note, print_result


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
    if file := settings_file(target):
        print_note(f"Using the settings in {file}.")
    with progress() as listener:
        results = learn(target, options, summary_markdown, listener)
    return folder_of(Path(target).name), len(results.shape.commands)
