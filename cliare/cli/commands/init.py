from typing import Annotated

import typer

from cliare.terminal import options, scan_options

app = options.new_app()


@app.command(
    cls=scan_options.TargetCommand,
    epilog=options.examples(
        "cliare init ./mytool",
        "cliare init ./mytool --action ./vendor/cliare",
        "cliare init -- python -m mytool",
    ),
)
def init(
    target: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TARGET]...", help="The tool to guard, as CI will start it."),
    ] = None,
    action: Annotated[
        str | None,
        typer.Option(
            "--action",
            metavar="SOURCE",
            help="Where the workflow finds cliare: ./FOLDER or OWNER/REPOSITORY@REF. "
            "By default, the repository that it was installed from.",
        ),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Write a commented cliare.toml and a GitHub workflow that guards a CLI.

    A file that exists is kept as it is. The target is not run.
    """
    from dataclasses import asdict

    from cliare.cli.starter import write_starter
    from cliare.model.escape import for_terminal
    from cliare.terminal.streams import print_json, print_result

    done = write_starter(target or [], action)
    if output is options.Format.JSON:
        print_json(asdict(done))
        return
    lines = [f"Wrote {path}" for path in done.written]
    lines += [f"Kept {path}, which already exists" for path in done.kept]
    lines += ["", "Next, record a baseline and try the gate:", *(f"  {c}" for c in done.commands)]
    lines += ["", "Then:", *(f"  - {step}" for step in done.steps)]
    print_result("\n".join(map(for_terminal, lines)))
