from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options

app = options.new_app()


@app.command(
    "eval",
    epilog=options.examples(
        "cliare eval .cliare/git --truth git.json",
        "cliare eval .cliare/git --truth git.json --misses 20",
    ),
)
def evaluate(
    folder: options.FolderArgument,
    truth: Annotated[
        Path, typer.Option("--truth", metavar="FILE", help="What the CLI really accepts.")
    ],
    misses: Annotated[
        int, typer.Option("--misses", metavar="N", min=0, help="List up to this many misses.")
    ] = 0,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Grade a scan's shape against a truth file.

    Prints precision and recall for commands and flags, the accuracy of their grammar, and how
    well the confidences are calibrated.
    """
    from cliare.accuracy.grading import grade_shape
    from cliare.accuracy.tables import grade_json, grade_text
    from cliare.model.saved import SavedScan
    from cliare.model.truth import load_truth
    from cliare.terminal.streams import print_json, print_result

    grade = grade_shape(SavedScan(folder).shape, load_truth(truth))
    if output is options.Format.JSON:
        print_json(grade_json(grade, misses))
    else:
        print_result(grade_text(grade, misses))
