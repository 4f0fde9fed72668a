from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options

app = options.new_app()

IdArgument = Annotated[str, typer.Argument(metavar="ID", help="An id from `issues list`.")]


class Status(StrEnum):
    INTENTIONAL = "intentional"
    ACCEPTED_RISK = "accepted-risk"
    FALSE_POSITIVE = "false-positive"
    NOT_APPLICABLE = "not-applicable"
    NEEDS_FIXTURE = "needs-fixture"
    DEFERRED = "deferred"
    OPEN = "open"


@app.callback(
    no_args_is_help=True,
    epilog=options.examples(
        "cliare issues list .cliare/git", "cliare issues show .cliare/git execution.no-pager"
    ),
)
def issues() -> None:
    """List a scan's issues, show one, or record a decision about it."""


@app.command(
    "list",
    cls=options.Command,
    epilog=options.examples(
        "cliare issues list .cliare/git", "cliare issues list .cliare/git --status open"
    ),
)
def list_issues(
    folder: options.FolderArgument,
    status: Annotated[
        Status | None, typer.Option("--status", help="Only issues with a finding of this status.")
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """List the issues, the most valuable fix first."""
    from cliare.model.saved import SavedScan
    from cliare.report.issues import show_list
    from cliare.terminal.streams import new_screen, print_json, print_result

    ledger = SavedScan(folder).ledger
    if status:
        chosen = (i for i in ledger.issues if status in (i.status, *(f.status for f in i.findings)))
        ledger = ledger.model_copy(update={"issues": tuple(chosen)})
    if output is options.Format.JSON:
        print_json(ledger.model_dump(mode="json", by_alias=True))
    else:
        show_list(screen := new_screen(), folder, ledger)
        print_result(screen)


@app.command(
    cls=options.Command,
    epilog=options.examples("cliare issues show .cliare/git execution.no-pager --all"),
)
def show(
    folder: options.FolderArgument,
    issue_id: IdArgument,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every command, each with its reproduce line.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Show an issue: how to reproduce it, the evidence and the fix."""
    from cliare.model.saved import SavedScan
    from cliare.report.issues import find_issue, show_issue
    from cliare.terminal.streams import new_screen, print_json, print_result

    ledger = SavedScan(folder).ledger
    issue = find_issue(ledger, issue_id)
    if output is options.Format.JSON:
        print_json(issue.model_dump(mode="json", by_alias=True))
    else:
        show_issue(screen := new_screen(), ledger, issue, everything)
        print_result(screen)


@app.command(
    cls=options.Command,
    epilog=options.examples(
        'cliare issues mark .cliare/git execution.no-pager --status deferred --reason "In v3"',
        "cliare issues mark .cliare/git execution.no-pager --status open --command status",
    ),
)
def mark(
    folder: options.FolderArgument,
    issue_id: IdArgument,
    status: Annotated[Status, typer.Option("--status", help="The decision; open takes one back.")],
    reason: Annotated[
        str, typer.Option("--reason", metavar="TEXT", help="Why. Needed for all but open.")
    ] = "",
    commands: Annotated[
        list[str] | None,
        typer.Option(
            "--command",
            metavar="CMD",
            help='Only this command; "db *" is db and all below. Repeatable.',
        ),
    ] = None,
    config: options.ConfigOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Record a disposition in cliare.toml.

    It changes the issue's status and rank in the scan's artifacts. A false positive also leaves
    the score.
    """
    from cliare.terminal.setup import require_posix

    require_posix()

    from cliare.model.saved import SavedScan
    from cliare.model.settings import SETTINGS_FILE
    from cliare.report.issues import find_issue, status_of
    from cliare.report.summary import summary_markdown
    from cliare.scanning.mark import mark_issue
    from cliare.terminal.streams import new_screen, print_json, print_result

    scan, file = SavedScan(folder), config or Path(SETTINGS_FILE)
    issue = find_issue(scan.ledger, issue_id)
    ledger = mark_issue(scan, issue, file, status.value, reason, commands or (), summary_markdown)
    issue = find_issue(ledger, issue_id)
    if output is options.Format.JSON:
        print_json(issue.model_dump(mode="json", by_alias=True))
    else:
        screen = new_screen()
        screen.line(f"{issue.id} is now {status_of(issue)}, by the dispositions in {file}.")
        print_result(screen)
