from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options

app = options.new_app()


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


@app.command(
    epilog=options.examples(
        "cliare calibrate corpus scans --out my-model.json",
        "cliare calibrate corpus scans cases case-scans --out my-model.json",
    )
)
def calibrate(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="TRUTH SCANS...",
            help="Pairs of folders. TRUTH holds corpus.json and truth/, or NAME/truth.json cases. "
            "SCANS holds a scan for each target, under its name.",
        ),
    ],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to write the model.")],
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="The model's name. [default: the file's stem]"),
    ] = None,
    # Not the default model: starting from a fit would count the same truth twice.
    base: Annotated[
        str, typer.Option("--base", metavar="FILE", help="The model to start from.")
    ] = "cliare-score-v0",
    output: Annotated[
        Format, typer.Option("--format", help="How to print the result.")
    ] = Format.TEXT,
) -> None:
    """Fit a score model's weights to scans whose truth is known.

    Reports the Brier score and calibration error with each framework left out in turn, and exits
    1 if a constant forecast does as well. Needs the calibrate extra.
    """
    from cliare.terminal.setup import require_posix

    require_posix()

    from cliare.accuracy import calibration
    from cliare.accuracy.examples import Sample
    from cliare.accuracy.regression import require_solver
    from cliare.accuracy.replay import replay_suite
    from cliare.accuracy.tables import calibration_json, calibration_text
    from cliare.model.documents import dump_json
    from cliare.model.errors import InputError
    from cliare.model.files import write_atomically
    from cliare.model.score_model import load_model
    from cliare.terminal.streams import print_json, print_note, print_result

    if len(folders) % 2:
        raise InputError(f"{folders[-1]} has no partner. Give folders in pairs: TRUTH SCANS.")
    start, name = load_model(base), name or out.stem
    if name == start.file.name or out.resolve() == Path(base).resolve():
        raise InputError(f"That would replace {start.file.name}. Choose another --out or --name.")
    require_solver()
    samples: list[Sample] = []
    for suite, scans in zip(folders[::2], folders[1::2], strict=True):
        found, missing = replay_suite(suite, scans, start)
        samples += found
        if missing:
            print_note(f"Left out, with no scan in {scans}: {', '.join(missing)}.")
    result = calibration.calibrate(samples, start, name)
    write_atomically(out, dump_json(result.model))
    if output is Format.JSON:
        print_json(calibration_json(result))
    else:
        print_result(calibration_text(result, markdown=output is Format.MARKDOWN))
    fitted = [w.fitted for claim in result.model.claims.values() for w in claim.signals.values()]
    print_note(f"Wrote {out}, with {sum(fitted)} of {len(fitted)} weights fitted.")
    if not result.beats_constant:
        print_note("Failed: on unseen frameworks the fit does not beat a constant forecast.")
        raise typer.Exit(1)
