from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options
from cliare.terminal.streams import print_json, print_result

app = options.new_app()

_EXIT_CODES = {"allow": 0, "deny": 1, "ask": 3}


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare vet 'git log --oneline | head -5'",
        "cliare vet 'cd src && rm -r build' --cwd ~/project --format json",
    ),
)
def vet(
    line: Annotated[str, typer.Argument(metavar="LINE", help="A whole shell line, quoted.")],
    cwd: Annotated[
        Path, typer.Option("--cwd", metavar="DIR", help="Where it would run.", readable=False)
    ] = Path(),
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Judge a shell line against the library. Nothing is run.

    Exits 0 to allow, 1 to deny and 3 to ask.
    """
    from cliare.model.escape import for_terminal
    from cliare.vetting.line import vet_line

    verdict = vet_line(line, str(cwd))
    if output is options.Format.JSON:
        print_json(verdict.as_model().model_dump(mode="json"))
    else:
        print_result(for_terminal(f"{verdict.decision}: {verdict.reason}"))
    raise typer.Exit(_EXIT_CODES[verdict.decision])
