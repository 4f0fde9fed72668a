"""Results go to stdout, everything else to stderr. A reader that has gone is no error."""

import os
import shutil
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from cliare.report.screen import Screen

_WIDTHS = (60, 100)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def new_screen() -> "Screen":
    from cliare.report.screen import Screen

    narrowest, widest = _WIDTHS
    if not is_terminal(sys.stdout):
        return Screen(widest)
    width = max(narrowest, min(widest, shutil.get_terminal_size().columns))
    return Screen(width, colour=not os.environ.get("NO_COLOR"))


def print_result(text: object) -> None:
    """`text` must already be escaped, as a `Screen` is."""
    # The command goes on, so that its exit code still says whether a gate passed.
    with suppress(BrokenPipeError):
        _write(sys.stdout, str(text))


def print_json(value: object) -> None:
    from cliare.model.escape import json_for_terminal

    print_result(json_for_terminal(value))


def print_note(text: str) -> None:
    from cliare.model.escape import for_terminal

    # Losing the terminal or the log must not lose the scan.
    with suppress(OSError):
        _write(sys.stderr, "\n".join(map(for_terminal, text.split("\n"))))


def print_error(message: str) -> None:
    print_note(f"Error: {message}")


def settle_streams() -> None:
    """Python flushes both again at exit, and would complain aloud about a dead one."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())


def _write(stream: TextIO | None, text: str) -> None:
    if stream is not None:
        encoding = stream.encoding or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()
