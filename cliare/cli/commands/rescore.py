from cliare.terminal import options

app = options.new_app()


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare rescore .cliare/git", "cliare rescore .cliare/git --model my-model.json"
    ),
)
def rescore(
    folder: options.FolderArgument,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    fail_under: options.FailUnderOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Rebuild a scan's artifacts from its evidence, without the target.

    Applies the current [effects] of the settings file, and the scan's own score model unless
    another is named.
    """
    from cliare.terminal.setup import read_settings, require_posix

    require_posix()
    settings = read_settings(config, model=model, fail_under=fail_under)

    from cliare.cli.outcome import enforce_minimum, print_summary
    from cliare.model.saved import SavedScan
    from cliare.report.summary import summary_markdown
    from cliare.scanning import replay
    from cliare.terminal.streams import print_note

    scan = SavedScan(folder, to_rebuild=True)
    results = replay.rescore(scan, settings, summary_markdown)
    used, logged = results.scorecard.model, scan.evidence.header.model
    if used.sha256 != logged.sha256:
        print_note(
            f"Scored with {used.name} ({used.sha256[:12]}); "
            f"the scan used {logged.name} ({logged.sha256[:12]})."
        )
    print_summary(output, folder, results.scorecard, results.ledger, results.help_latency_ms)
    enforce_minimum(results.scorecard, settings.fail_under, settings.model)
