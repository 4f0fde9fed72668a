"""The root command, and the one place where failures become messages and exit codes."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from cliare import __version__
from cliare.model.errors import CliareError
from cliare.terminal.options import examples, new_app
from cliare.terminal.streams import print_error, print_result, settle_streams

#: Each is a module with an `app`, by default in `cliare.cli.commands`. Help keeps this order.
COMMANDS = (
    "scan",
    "summary",
    "why",
    "issues",
    "report",
    "rescore",
    "baseline",
    "diff",
    "guard",
    "export",
    "init",
    "surface",
    "mcp",
    "library",
    "vet",
    "hook",
    "run",
    "eval",
    "calibrate",
    "fleet",
    "assist",
)
_ELSEWHERE = {"assist": "cliare.assist.commands.app"}


class _LazyGroup(TyperGroup):
    """Imports a command only when it is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # A typo loads them all, since typer takes its suggestions from the loaded commands.
        for name in (cmd_name,) if cmd_name in COMMANDS else COMMANDS:
            if name not in self.commands:
                module = import_module(_ELSEWHERE.get(name, f"cliare.cli.commands.{name}"))
                self.add_command(get_command(module.app), name)
        return self.commands.get(cmd_name)


def _print_version(wanted: bool) -> None:
    if wanted:
        print_result(f"cliare {__version__}")
        raise typer.Exit


app = new_app(completion=True)


@app.callback(
    cls=_LazyGroup,
    no_args_is_help=True,
    epilog=examples("cliare scan git", "cliare summary .cliare/git", "cliare scan --help")
    + "\n\nExit codes: 0 done, 1 a gate said no, 2 bad usage or input, 3 could not measure, "
    "130 interrupted.",
)
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version and exit."
        ),
    ] = False,
) -> None:
    """Map a command-line tool from runtime evidence, and score how well agents can use it."""


def run(args: Sequence[str]) -> int:
    """Runs one command line and gives its exit code."""
    try:
        with _termination_interrupts():
            get_command(app).main(args, prog_name="cliare")
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return 130
    except CliareError as error:
        print_error(str(error))
        return error.exit_code
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print_error(f"{place}{error.strerror or error}.")
        return 2
    finally:
        settle_streams()
    return 0


@contextmanager
def _termination_interrupts() -> Iterator[None]:
    """A cancelled CI job sends SIGTERM, and should end as cleanly as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
