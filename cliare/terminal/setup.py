"""What a command settles before it starts its work."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from cliare.model.errors import CannotMeasureError, InputError
from cliare.terminal.streams import print_note

if TYPE_CHECKING:
    from cliare.model.settings import Settings


def require_posix() -> None:
    """Call it before importing `cliare.scanning`, which needs POSIX modules."""
    if sys.platform == "win32":
        raise CannotMeasureError(
            "This command does not run on Windows. Use WSL: https://learn.microsoft.com/windows/wsl"
        )


def read_settings(config: Path | None, **options: object) -> "Settings":
    """The settings file with the command-line options laid over it."""
    from cliare.model.settings import find_settings, load_settings

    path = find_settings(config)
    settings = load_settings(path).with_options(**options)
    # A file that nobody named can widen what a target may do, so its use is never silent.
    if path and not config:
        # A scheduler answers with pickles, so whoever chooses it can run code here, uncontained.
        if settings.scheduler and options.get("scheduler") is None:
            raise InputError(
                f"{path} names the scheduler {settings.scheduler!r}, which could run code on this "
                f"machine. If you trust it, pass --config {path}. Otherwise remove that line."
            )
        print_note(f"Using the settings in {path}.")
    return settings
