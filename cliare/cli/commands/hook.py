from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cliare.model.errors import CliareError, InputError
from cliare.terminal import options

app = options.new_app()


class HarnessName(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"
    CURSOR = "cursor"


HarnessArgument = Annotated[
    HarnessName, typer.Argument(metavar="HARNESS", help="claude, codex, gemini or cursor.")
]
ProjectOption = Annotated[
    bool, typer.Option("--project", help="Edit this folder's settings, not the user's.")
]
ConfineOption = Annotated[
    bool,
    typer.Option("--confine", help="Send a line of unknown effect through `cliare run --sealed`."),
]


@app.callback(
    no_args_is_help=True,
    epilog=options.examples("cliare hook install claude", "cliare hook uninstall claude"),
)
def hook() -> None:
    """Vet an agent's shell calls from inside its harness."""


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare hook install claude", "cliare hook install gemini --project --skills"
    ),
)
def install(
    name: HarnessArgument,
    project: ProjectOption = False,
    confine: ConfineOption = False,
    skills: Annotated[
        bool, typer.Option("--skills", help="Also place a skill for each program in the library.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Add the hook to a harness's settings."""
    from cliare.hooks import install as settings
    from cliare.hooks.harnesses import HARNESSES
    from cliare.hooks.launcher import hook_line
    from cliare.library import store

    harness = HARNESSES[name]
    programs = store.names()
    changed = settings.install(harness, project, confine)
    path = harness.settings(project)
    placed = _place_skills(programs, harness.skills(project)) if skills else []

    steps = list(harness.next_steps)
    if settings.hooks_are_off(harness, project):
        steps.insert(0, "These settings switch all hooks off. Switch them on again.")
    if confine and harness.confine_warning:
        steps.append(harness.confine_warning)
    if project:
        steps.append(
            f"{harness.title} must trust this project. The hook names a path of this machine, "
            "so do not commit it."
        )
    if not programs:
        steps.append(
            "The library is empty, so the hook knows no program. Run `cliare library add`."
        )

    lines = [f"Added the hook to {path}." if changed else f"The hook is already in {path}."]
    lines += [f"Wrote {folder}." for folder in placed]
    result = {
        "harness": harness.name,
        "settings": str(path),
        "changed": changed,
        "command": hook_line(harness.name, confine),
        "skills": [str(folder) for folder in placed],
        "next_steps": steps,
    }
    _print(output, result, lines + steps)


@app.command(cls=options.Command, epilog=options.examples("cliare hook uninstall claude"))
def uninstall(
    name: HarnessArgument,
    project: ProjectOption = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Remove the hook from a harness's settings."""
    from cliare.hooks import install as settings
    from cliare.hooks.harnesses import HARNESSES

    harness = HARNESSES[name]
    changed = settings.uninstall(harness, project)
    path = harness.settings(project)
    line = f"Removed the hook from {path}." if changed else f"There is no cliare hook in {path}."
    _print(output, {"harness": harness.name, "settings": str(path), "changed": changed}, [line])


@app.command(cls=options.Command, epilog=options.examples("cliare hook claude < event.json"))
def claude(confine: ConfineOption = False) -> None:
    """Answer Claude Code's PreToolUse event, read from stdin."""
    _serve("claude", confine)


@app.command(cls=options.Command, epilog=options.examples("cliare hook codex < event.json"))
def codex(confine: ConfineOption = False) -> None:
    """Answer Codex's PreToolUse event, read from stdin."""
    _serve("codex", confine)


@app.command(cls=options.Command, epilog=options.examples("cliare hook gemini < event.json"))
def gemini(confine: ConfineOption = False) -> None:
    """Answer Gemini CLI's BeforeTool event, read from stdin."""
    _serve("gemini", confine)


@app.command(cls=options.Command, epilog=options.examples("cliare hook cursor < event.json"))
def cursor() -> None:
    """Answer Cursor's beforeShellExecution event, read from stdin."""
    _serve("cursor", confine=False)


def _serve(harness: str, confine: bool) -> None:
    from cliare.hooks.answering import serve

    serve(harness, confine)


def _place_skills(programs: list[str], root: Path) -> list[Path]:
    """Exports a skill for each program. One that fails is skipped, with a warning."""
    from cliare.export import skill
    from cliare.export.folder import write_folder
    from cliare.library import store
    from cliare.model.saved import SavedScan
    from cliare.surface.catalog import Catalog
    from cliare.terminal.streams import print_note

    placed: list[Path] = []
    for program in programs:
        try:
            source = store.folder_of(program)
            scan = SavedScan(source)
            catalog = Catalog(scan.shape)
            folder = root / skill.skill_name(catalog)
            if folder in placed:
                raise InputError(f"{folder} holds the skill of another program.")
            write_folder(folder, skill.skill_files(catalog, scan.ledger, source, folder.name))
        except CliareError as error:
            print_note(f"Warning: no skill for {program}. {error}")
        else:
            placed.append(folder)
    return placed


def _print(output: options.Format, result: object, lines: list[str]) -> None:
    from cliare.model.escape import for_terminal
    from cliare.terminal.streams import print_json, print_result

    if output is options.Format.JSON:
        print_json(result)
    else:
        print_result("\n".join(map(for_terminal, lines)))
