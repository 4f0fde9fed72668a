import sys
from typing import Annotated

import typer

from cliare.model.errors import InputError
from cliare.terminal import options, scan_options
from cliare.terminal.streams import print_json, print_note, print_result

app = options.new_app()


@app.callback(
    no_args_is_help=True,
    epilog=options.examples("cliare library add git --exercise", "cliare library list"),
)
def library() -> None:
    """Keep shapes by program name, for vet, the hooks and the assistant."""


@app.command(
    cls=options.Command,
    epilog=options.examples("cliare library add --exercise", "cliare library add gh --exercise"),
)
def add(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TARGET]...", help="Programs, by name or by path. With none, a starter set."
        ),
    ] = None,
    exercise: scan_options.Exercise = None,
    profile: scan_options.ProfileOption = None,
    jobs: scan_options.Jobs = None,
    allow_read: scan_options.AllowRead = None,
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Scan the starter set without asking.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Scan programs into the library. The project's cliare.toml is not read."""
    from cliare.terminal.setup import require_posix

    require_posix()
    from cliare.terminal.learning import learn_all, starter_scans

    chosen: dict[str, object] = {"exercise": exercise, "jobs": jobs, "allow_read": allow_read}
    chosen["profile"] = profile and profile.value
    if not targets:
        targets, limits = starter_scans()
        if not targets:
            raise InputError("No tool of the starter set is on PATH. Name the programs to add.")
        if not yes:
            _agree(len(targets))
        chosen |= limits
    raise typer.Exit(learn_all(targets, chosen, output is options.Format.JSON))


def _agree(count: int) -> None:
    """Ends the command unless the user says yes."""
    print_note(f"Scan these {count}? [y/N]")
    answer = sys.stdin.readline()
    if not answer:
        raise InputError("Nothing was scanned, since nobody answered. To agree, add --yes.")
    if answer.strip().lower() not in ("y", "yes"):
        print_note("Nothing was scanned.")
        raise typer.Exit


@app.command("list", cls=options.Command, epilog=options.examples("cliare library list"))
def list_entries(output: options.FormatOption = options.Format.TEXT) -> None:
    """List the programs in the library."""
    from cliare.library.entries import entries
    from cliare.model.escape import for_terminal
    from cliare.model.library import Library
    from cliare.model.wording import counted

    found = entries()
    if output is options.Format.JSON:
        print_json(Library(entries=tuple(found)).model_dump(mode="json"))
        return
    if not found:
        print_note("The library is empty. Fill it with: cliare library add --exercise")
    width = max((len(entry.name) for entry in found), default=0)
    for entry in found:
        held = f"{counted(entry.commands, 'command')}, {entry.measured:,} measured"
        about = entry.problem or f"{held}  {entry.program}"
        print_result(for_terminal(f"{entry.name:<{width}}  {about}"))


@app.command(cls=options.Command, epilog=options.examples("cliare library remove gh"))
def remove(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `library list` shows it.")],
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Remove a program's shape from the library. The program itself is not touched."""
    from cliare.library import store
    from cliare.model.escape import for_terminal

    store.remove(name)
    if output is options.Format.JSON:
        print_json({"removed": name})
    else:
        print_result(for_terminal(f"Removed {name} from the library."))
