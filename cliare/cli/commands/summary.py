from typing import TYPE_CHECKING, Annotated

import typer

from cliare.terminal import options

if TYPE_CHECKING:
    from cliare.model.saved import SavedScan

app = options.new_app()


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare summary .cliare/git", "cliare summary .cliare/git --format json"
    ),
)
def summary(
    folder: options.FolderArgument,
    fail_under: options.FailUnderOption = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="FILE", help="The model that --fail-under is meant for."),
    ] = None,
    config: options.ConfigOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Show a scan's score, its limits and the first things to fix."""
    from cliare.cli.outcome import enforce_minimum, print_summary
    from cliare.model.saved import SavedScan

    scan = SavedScan(folder)
    if model:
        _require_scored_with(scan, model)
    if fail_under is not None:
        from cliare.model.score_model import DEFAULT_MODEL
        from cliare.terminal.setup import read_settings

        settings = read_settings(config, fail_under=fail_under, model=model)
        fail_under, model = settings.fail_under, settings.model
        if model == DEFAULT_MODEL:  # earlier settings never had to match the scan
            _require_scored_with(scan, model)
    print_summary(output, folder, scan.scorecard, scan.ledger)
    enforce_minimum(scan.scorecard, fail_under, model)


def _require_scored_with(scan: "SavedScan", model: str) -> None:
    from cliare.model.errors import InputError
    from cliare.model.escape import for_shell
    from cliare.model.score_model import load_model
    from cliare.model.thresholds import held_against

    if held_against(scan.scorecard, model).model.sha256 != load_model(model).sha256:
        rescore = for_shell(["cliare", "rescore", str(scan.folder), "--model", model])
        raise InputError(
            f"{scan.folder} was scored with {scan.scorecard.model.name}. First run: {rescore}"
        )
