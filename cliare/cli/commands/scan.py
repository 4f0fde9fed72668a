from cliare.terminal import options, scan_options

app = options.new_app()


@app.command(
    cls=scan_options.TargetCommand,
    epilog=options.examples(
        "cliare scan git",
        "cliare scan git --exercise",
        "cliare scan ./target/release/tool --profile deep --fail-under 80",
        'cliare scan gh --only "pr list"',
        "cliare scan -- python -m pip",
    ),
)
def scan(
    target: scan_options.Target,
    out: scan_options.Out = None,
    profile: scan_options.ProfileOption = None,
    exercise: scan_options.Exercise = None,
    jobs: scan_options.Jobs = None,
    max_probes: scan_options.MaxProbes = None,
    max_depth: scan_options.MaxDepth = None,
    timeout: scan_options.Timeout = None,
    only: scan_options.Only = None,
    refresh: scan_options.Refresh = False,
    fail_under: options.FailUnderOption = None,
    model: options.ModelOption = None,
    config: options.ConfigOption = None,
    context: scan_options.Context = None,
    allow_read: scan_options.AllowRead = None,
    allow_write: scan_options.AllowWrite = None,
    env: scan_options.Env = None,
    name: scan_options.Name = None,
    trust: scan_options.Trust = False,
    scheduler: scan_options.Scheduler = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Probe a CLI in a sandbox and write its map and score.

    Put -- before a target whose own words start with a dash. An interrupted scan resumes when
    the same command is run again.
    """
    from cliare.terminal.setup import read_settings, require_posix

    require_posix()
    settings = read_settings(
        config,
        out=out,
        name=name,
        profile=profile and profile.value,
        exercise=exercise,
        jobs=jobs,
        max_probes=max_probes,
        max_depth=max_depth,
        timeout=timeout,
        only=only or None,
        fail_under=fail_under,
        model=model,
        context=context,
        allow_read=allow_read,
        allow_write=allow_write,
        env=env,
        trust=trust or None,
        scheduler=scheduler,
    )

    from cliare.cli.outcome import enforce_minimum, print_summary
    from cliare.report.summary import summary_markdown
    from cliare.scanning.engine import Scan
    from cliare.terminal.progress import progress

    job = Scan(target, settings, refresh=refresh)
    with progress() as listener:
        results = job.run(summary_markdown, listener)
    print_summary(output, job.folder, results.scorecard, results.ledger, results.help_latency_ms)
    enforce_minimum(results.scorecard, settings.fail_under, settings.model)
