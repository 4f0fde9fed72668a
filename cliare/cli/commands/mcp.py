from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from cliare.model.errors import InputError
from cliare.terminal import options
from cliare.terminal.streams import print_note

if TYPE_CHECKING:
    from cliare.mcp.process import Launcher

app = options.new_app()


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare mcp",
        "cliare mcp .cliare/tool git",
        "cliare mcp .cliare/git --allow-run read,write --run-in ~/project",
    ),
)
def mcp(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[DIR]...",
            help="Folders of scans, or names in the library. With none, the whole library.",
            readable=False,
        ),
    ] = None,
    allow_run: Annotated[
        list[str] | None,
        typer.Option(
            "--allow-run",
            metavar="EFFECTS",
            help="Add a tool that runs checked calls, if their effect is in this comma-separated "
            "list of read, write, destructive and unknown. Only those that read are confined.",
        ),
    ] = None,
    run_in: Annotated[
        Path, typer.Option("--run-in", metavar="FOLDER", help="Where calls run.")
    ] = Path(),
    timeout: Annotated[
        float, typer.Option("--timeout", metavar="SECONDS", help="Time allowed to a call.")
    ] = 30,
    max_output: Annotated[
        int,
        typer.Option(
            "--max-output",
            metavar="N",
            min=1,
            max=1_000_000,
            help="Characters kept of a call's stdout, and of its stderr.",
        ),
    ] = 20_000,
) -> None:
    """Serve scans to an agent over MCP on stdio.

    The tools are search, explain, check, vet and library. Nothing is run without --allow-run.
    """
    if not 0 < timeout <= 3600:
        raise InputError("--timeout: give more than 0 and at most 3600 seconds.")
    launcher = _launcher(allow_run, run_in, timeout, max_output) if allow_run else None
    try:
        from cliare.mcp.server import serve
    except ImportError as error:
        if (error.name or "").startswith("cliare"):
            raise
        from cliare.model.origin import install_command

        raise InputError(
            f"This command needs version 2 of the MCP SDK. Install it: {install_command('mcp')}"
        ) from error
    from cliare.library import store
    from cliare.mcp.shelf import Shelf
    from cliare.mcp.tools import Tools

    served = (
        list(map(store.scan_folder, folders))
        if folders
        else list(map(store.folder_of, store.names()))
    )
    if not served:
        raise InputError("The library is empty. Name a scan, or run: cliare library add --exercise")
    tools = Tools(Shelf(served), launcher)
    for warning in tools.prepare():
        print_note(f"Warning: {warning}")
    serve(tools)


def _launcher(lists: list[str], folder: Path, timeout: float, max_output: int) -> "Launcher":
    from cliare.model.evidence import CommandEffect
    from cliare.terminal.setup import require_posix

    require_posix()
    from cliare.mcp.process import Launcher, RunPolicy

    known = get_args(CommandEffect)
    named = {word.strip() for words in lists for word in words.split(",")}
    if strange := named - set(known):
        raise InputError(
            f"--allow-run: {min(strange)!r} is not an effect. Choose from {', '.join(known)}."
        )
    if not folder.is_dir():
        raise InputError(f"--run-in: {folder} is not a folder. Check the path.")
    effects = frozenset(effect for effect in known if effect in named)
    return Launcher(RunPolicy(effects, folder.absolute(), timeout, max_output))
