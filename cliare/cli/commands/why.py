from typing import Annotated

import typer

from cliare.terminal import options

app = options.new_app()


@app.command(
    cls=options.Command,
    epilog=options.examples(
        'cliare why .cliare/gh "pr list"',
        'cliare why .cliare/gh "pr list --json"',
        "cliare why .cliare/rg -- --hidden",
    ),
)
def why(
    folder: options.FolderArgument,
    subject: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SUBJECT]...",
            help="A command, then perhaps one of its flags. Put -- before a flag that stands "
            "alone. Without a subject, the program itself.",
        ),
    ] = None,
    config: options.ConfigOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Show why a command or flag is believed to exist.

    Prints each claim's prior, its log-odds terms, the rule that read it from the help, and the
    probe output behind them.
    """
    from cliare.terminal.setup import read_settings, require_posix

    require_posix()

    from cliare.infer.inference import infer
    from cliare.model.saved import SCORECARD, SavedScan
    from cliare.report.why import explain, show_why, why_json
    from cliare.scanning.models import kept_model
    from cliare.scanning.replay import recall
    from cliare.terminal.streams import new_screen, print_json, print_result

    scan = SavedScan(folder)
    facts = recall(scan, read_settings(config))
    # The scorecard names the model behind the artifacts, which a rescore may have changed.
    used = scan.scorecard.model if (folder / SCORECARD).exists() else scan.evidence.header.model
    inference = infer(facts, kept_model(folder, used))
    explanation = explain(inference, " ".join(subject or ()).split())
    if output is options.Format.JSON:
        print_json(why_json(explanation))
    else:
        screen = new_screen()
        show_why(screen, explanation)
        print_result(screen)
