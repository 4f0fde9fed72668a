import atexit
import gc
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cliare.terminal import options
from cliare.terminal.streams import new_screen, print_note, print_result

if TYPE_CHECKING:
    from pydantic import BaseModel

    from cliare.surface.catalog import Catalog

app = options.new_app()


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTRUCTIVE = "destructive"
    UNKNOWN = "unknown"


class Mode(StrEnum):
    JSON = "json"
    NDJSON = "ndjson"
    YAML = "yaml"
    CSV = "csv"


class Suitability(StrEnum):
    READY = "ready"
    CONDITIONAL = "conditional"
    NEEDS_FIXTURE = "needs_fixture"
    BLOCKED = "blocked"
    CANDIDATE = "candidate"


class Ranker(StrEnum):
    LEXICAL = "lexical"
    HYBRID = "hybrid"


EffectOption = Annotated[
    Effect | None, typer.Option("--effect", help="Only commands with this effect.")
]
ModeOption = Annotated[
    Mode | None, typer.Option("--output", help="Only commands that offer this output mode.")
]
SuitabilityOption = Annotated[
    Suitability | None, typer.Option("--suitability", help="Only commands of this suitability.")
]
CommandArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[COMMAND]...", help="A command's path. [default: the program itself]"),
]


def _load(folder: Path) -> "Catalog":
    from cliare.surface.catalog import Catalog

    catalog = Catalog.load(folder)
    if catalog.staleness:
        print_note(f"Warning: {catalog.staleness}")
    return catalog


def _print_compact(answer: "BaseModel") -> None:
    """On one line, since an agent pays for indentation too."""
    from cliare.model.escape import json_for_terminal

    print_result(re.sub(r"\n *", "", json_for_terminal(answer.model_dump(mode="json"))))


def _path(command: list[str] | None) -> list[str]:
    return " ".join(command or ()).split()


@app.callback(
    no_args_is_help=True,
    epilog=options.examples(
        'cliare surface query .cliare/git "undo a commit"',
        "cliare surface check .cliare/git -- log --oneline",
    ),
)
def surface(context: typer.Context) -> None:
    """Find the command for an intent, explain it, or check a call, without running anything."""
    # Nearly all that an answer allocates lives to the end, so collecting would only cost time.
    if gc.isenabled():
        gc.disable()
        context.call_on_close(gc.enable)
        atexit.register(gc.freeze)


@app.command(
    "query",
    cls=options.Command,
    epilog=options.examples(
        'cliare surface query .cliare/git "undo a commit"',
        'cliare surface query .cliare/gh "my open issues" --effect read --format json',
    ),
)
def query_surface(
    folder: options.FolderArgument,
    intent: Annotated[str, typer.Argument(metavar="INTENT", help="What to do, in English.")],
    limit: Annotated[int, typer.Option("--limit", metavar="N", help="The most matches.")] = 3,
    effect: EffectOption = None,
    mode: ModeOption = None,
    suitability: SuitabilityOption = None,
    ranker: Annotated[
        Ranker, typer.Option("--ranker", help="hybrid adds a model, and needs an extra.")
    ] = Ranker.LEXICAL,
    model: Annotated[
        str | None,
        typer.Option(
            "--embedding-model",
            metavar="MODEL",
            help="For hybrid: a folder, or a name on Hugging Face. "
            "[default: Xenova/all-MiniLM-L6-v2]",
        ),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Find the commands that best fit an intent."""
    from cliare.surface.query import query

    if model and ranker is Ranker.LEXICAL:
        raise typer.BadParameter("It needs --ranker hybrid.", param_hint="--embedding-model")
    catalog, reranker = _load(folder), None
    if ranker is Ranker.HYBRID:
        from cliare.surface.embeddings import DEFAULT_MODEL, HybridRanker, MiniLM

        reranker = HybridRanker(MiniLM(model or DEFAULT_MODEL))
    answer = query(
        catalog,
        intent,
        limit=limit,
        effect=effect,
        output=mode,
        suitability=suitability,
        reranker=reranker,
    )
    if output is options.Format.JSON:
        _print_compact(answer)
    else:
        from cliare.report.answers import show_matches

        show_matches(screen := new_screen(), answer)
        print_result(screen)


@app.command(
    "explain",
    cls=options.Command,
    epilog=options.examples("cliare surface explain .cliare/git stash pop"),
)
def explain_command(
    folder: options.FolderArgument,
    command: CommandArgument = None,
    page: Annotated[
        bool, typer.Option("--page", help="Also give its whole help page, as the scan saw it.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Show one command's operands, flags, output modes, effect and preconditions."""
    from cliare.report.answers import show_explanation
    from cliare.surface.explain import explain

    explanation = explain(_load(folder), _path(command), page=page)
    if output is options.Format.JSON:
        _print_compact(explanation)
    else:
        show_explanation(screen := new_screen(), explanation)
        print_result(screen)


@app.command(
    "list",
    cls=options.Command,
    epilog=options.examples(
        "cliare surface list .cliare/git --effect destructive",
        "cliare surface list .cliare/git stash",
    ),
)
def list_surface(
    folder: options.FolderArgument,
    command: CommandArgument = None,
    effect: EffectOption = None,
    mode: ModeOption = None,
    suitability: SuitabilityOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """List the commands, or those below COMMAND."""
    from cliare.report.answers import show_listing
    from cliare.surface.listing import list_commands

    catalog = _load(folder)
    listing = list_commands(
        catalog, under=_path(command), effect=effect, output=mode, suitability=suitability
    )
    if output is options.Format.JSON:
        _print_compact(listing)
    else:
        show_listing(screen := new_screen(), catalog.name, listing)
        print_result(screen)


@app.command(
    "check",
    cls=options.Command,
    epilog=options.examples(
        "cliare surface check .cliare/git -- log --oneline",
        "cliare surface check .cliare/git --format json -- push --force",
    ),
)
def check_arguments(
    folder: options.FolderArgument,
    args: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ARG]...", help="What follows the program's name. Put -- first."),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Check a call against the scan without running it. Exits 1 if it is invalid."""
    from cliare.report.answers import show_check
    from cliare.surface.check import check_call

    catalog = _load(folder)
    check = check_call(catalog, args or [])
    if output is options.Format.JSON:
        _print_compact(check)
    else:
        show_check(screen := new_screen(), catalog.name, check)
        print_result(screen)
    if not check.valid:
        raise typer.Exit(1)
