from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options, scan_options
from cliare.terminal.streams import new_screen, print_json, print_note, print_result

app = options.new_app()


class TableFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    CSV = "csv"
    HTML = "html"


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare fleet tools.toml",
        "cliare fleet tools.txt --profile quick --out ranking --format csv",
        "cliare fleet tools.toml --scheduler tcp://127.0.0.1:8786",
    )
    + "\n\nExit codes: 0 every target was scored, 1 a total is under its fail_under, 2 bad usage "
    "or manifest, 3 a target has no score or the scheduler is unreachable, 130 interrupted.",
)
def fleet(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="MANIFEST",
            help="TOML with [defaults] and [[targets]], or one command line a line.",
            readable=False,
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(
            "--out", metavar="DIR", help="Where to write. [default: .cliare/<manifest>.fleet]"
        ),
    ] = None,
    profile: scan_options.ProfileOption = None,
    exercise: scan_options.Exercise = None,
    jobs: scan_options.Jobs = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Start over instead of resuming an interrupted run.")
    ] = False,
    scheduler: scan_options.Scheduler = None,
    output: Annotated[
        TableFormat, typer.Option("--format", help="How to print the table.")
    ] = TableFormat.TEXT,
) -> None:
    """Scan many CLIs and rank them.

    A target that fails stops no other. An interrupted run resumes when the same command is run
    again.
    """
    from cliare.terminal.setup import require_posix

    require_posix()

    from os.path import expanduser

    from cliare.fleet import table
    from cliare.fleet.manifest import load_manifest
    from cliare.fleet.member import Outcome
    from cliare.fleet.run import run_fleet

    manifest = load_manifest(
        path,
        out=out,
        profile=profile and profile.value,
        exercise=exercise,
        jobs=jobs,
        scheduler=scheduler,
    )
    folder = Path(out or f".cliare/{path.stem}.fleet")
    if not out and manifest.defaults.out:
        folder = path.parent / expanduser(manifest.defaults.out)

    def note(outcome: Outcome, done: int) -> None:
        state = "kept from the interrupted run" if outcome.kept else outcome.row.status
        print_note(f"[{done}/{len(manifest.entries)}] {outcome.row.name}: {state}")
        for event in outcome.refused:
            print_note(f"  Refused the worker {event.worker}: {event.reason}")

    try:
        result = run_fleet(manifest, folder, refresh, note)
    except KeyboardInterrupt:
        again = "again without --refresh" if refresh else "again"
        print_note(f"Interrupted. The work so far is in {folder}. Run it {again} to resume.")
        raise
    if output is TableFormat.JSON:
        print_json(result.model_dump(mode="json"))
    elif output is TableFormat.CSV:
        print_result(table.to_csv(result).rstrip("\n"))
    elif output is TableFormat.HTML:
        print_result(table.to_html(result, folder).rstrip("\n"))
    else:
        print_result(table.show(new_screen(), result, folder))
    raise typer.Exit(result.exit_code)
