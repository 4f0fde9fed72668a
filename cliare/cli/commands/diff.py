from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cliare.model.errors import InputError
from cliare.terminal import options
from cliare.terminal.streams import new_screen, print_json, print_note, print_result

app = options.new_app()


class DiffFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare diff cliare-baseline.json .cliare/tool",
        "cliare diff scans/v1 scans/v2 --format markdown",
    ),
)
def diff(
    old: Annotated[
        Path, typer.Argument(metavar="OLD", help="A baseline or a scan folder.", readable=False)
    ],
    new: Annotated[
        Path, typer.Argument(metavar="NEW", help="The one to compare with it.", readable=False)
    ],
    any_target: Annotated[
        bool, typer.Option("--any-target", help="Compare them even if their names differ.")
    ] = False,
    output: Annotated[
        DiffFormat, typer.Option("--format", help="How to print the result.")
    ] = DiffFormat.TEXT,
) -> None:
    """Compare two scans or baselines, and suggest the version bump.

    Exits 1 on a breaking change or a regression, and 3 if nothing broke but NEW did not reach
    all that OLD did.
    """
    from cliare.gate.stored import compare_stored, load_pairs
    from cliare.model.gate import EXIT_CODES, outcome_of
    from cliare.report.changes import diff_view, show, to_markdown

    pairs = load_pairs(old, new)
    before, after = pairs[0][0], pairs[0][1].baseline
    if before.target != after.target and not any_target:
        raise InputError(
            f"{old} is of {before.target}, and {new} is of {after.target}. "
            "To compare them all the same, add --any-target."
        )
    if before.profile != after.profile:
        print_note(f"The profiles differ ({before.profile}, {after.profile}), so the reach may.")
    if before.model.sha256 != after.model.sha256:
        print_note("The score models differ, so the totals cannot be compared.")
    found = compare_stored(pairs, any_target=any_target)
    if output is DiffFormat.JSON:
        print_json(found.model_dump(mode="json", by_alias=True))
    elif output is DiffFormat.MARKDOWN:
        print_result(to_markdown(diff_view(found)).removesuffix("\n"))
    else:
        print_result(show(new_screen(), diff_view(found)))
    raise typer.Exit(EXIT_CODES[outcome_of(found.changes)])
