import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from cliare.terminal import options, scan_options
from cliare.terminal.streams import print_error, print_note

if TYPE_CHECKING:
    from cliare.sandbox.inplace import Confined

app = options.new_app()

NOT_CONFINED, FAILED_WHEN_BLOCKED, NOT_STARTED = 125, 126, 127
#: Bytes kept of each stream of a sealed call, which is redacted as a whole.
_MOST_SEALED = 16 * 1024**2


@app.command(
    cls=scan_options.TargetCommand,
    epilog=options.examples(
        "cliare run -- git status",
        "cliare run --allow-network -- gh pr list",
        "cliare run --sealed -- sed -n 1,20p README.md",
    ),
)
def run(
    argv: Annotated[list[str], typer.Argument(metavar="PROGRAM [ARG]...", help="The call.")],
    allow_network: Annotated[
        bool, typer.Option("--allow-network", help="Let it connect, to local services too.")
    ] = False,
    sealed: Annotated[
        bool,
        typer.Option(
            "--sealed",
            help="Also hide all outside the project, files and variables that hold secrets, "
            "and redact its output.",
        ),
    ] = False,
) -> None:
    """Run a call in this folder, with nothing writable but scratch and no network.

    Exits as the call does; or 125 if it could not be confined, 126 if it failed after something
    was blocked, and 127 if it could not be started.
    """
    from cliare.model.errors import CannotMeasureError, InputError
    from cliare.model.refusals import describe_refusals

    if sealed and allow_network:
        raise InputError("A sealed call has no network. Leave out --allow-network or --sealed.")
    try:
        call = _start(argv, network=allow_network, sealed=sealed)
    except CannotMeasureError as error:
        print_error(str(error))
        raise typer.Exit(NOT_CONFINED) from error
    has_ended = False
    try:
        has_ended = not sealed or _pass_on_redacted(call)
    finally:
        outcome = call.finish(wait=has_ended)
    if not has_ended:
        print_note(f"cliare ended the call after {_MOST_SEALED // 1024**2} MiB of output.")
        raise typer.Exit(FAILED_WHEN_BLOCKED)
    if outcome.code is None:
        print_error(f"Cannot run {argv[0]}: {outcome.error or 'the sandbox ended early'}.")
        raise typer.Exit(NOT_STARTED if outcome.error else NOT_CONFINED)
    if outcome.blocked:
        print_note(f"cliare blocked {describe_refusals(outcome.blocked)}.")
    code = 128 - outcome.code if outcome.code < 0 else outcome.code
    raise typer.Exit(FAILED_WHEN_BLOCKED if code and outcome.blocked else code)


def _start(argv: list[str], *, network: bool, sealed: bool) -> "Confined":
    from cliare.model.errors import CannotMeasureError

    if sys.platform == "win32":
        raise CannotMeasureError("A call cannot be confined on Windows. Use WSL.")
    import subprocess

    from cliare.sandbox.inplace import Confined
    from cliare.vetting.places import project_root

    folder = os.getcwd()
    if not sealed:
        return Confined(argv, folder, network=network)
    return Confined(argv, folder, sealed_in=project_root(folder), output=subprocess.PIPE)


def _pass_on_redacted(call: "Confined") -> bool:
    """Says whether the call ended before it had printed too much."""
    from cliare.sandbox.capture import Capture, without_secrets

    with Capture(call.process, _MOST_SEALED) as streams:
        try:
            while not (call.has_ended() or streams.overflowed):
                streams.read(0.02)
            streams.drain()
        finally:
            for stream, data in zip((sys.stdout, sys.stderr), streams.kept, strict=True):
                with suppress(BrokenPipeError):
                    stream.buffer.write(without_secrets(data).encode(errors="replace"))
                    stream.flush()
    return not streams.overflowed
