import inspect
from collections.abc import Callable
from enum import Enum, StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cliare.cli.commands.scan import scan
from cliare.model.errors import InputError
from cliare.terminal import options, scan_options
from cliare.terminal.streams import new_screen, print_json, print_note, print_result

if TYPE_CHECKING:
    from cliare.model.gate import Gate

app = options.new_app()


class GateFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"


def _with_scan_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer every option of `scan` in place of the command's `**` parameter."""
    own = inspect.signature(command).parameters
    inherited = [p for name, p in inspect.signature(scan).parameters.items() if name not in own]
    merged = [p for p in (*own.values(), *inherited) if p.kind is not p.VAR_KEYWORD]
    vars(command)["__signature__"] = inspect.Signature(merged)
    command.__annotations__ = {p.name: p.annotation for p in merged}
    return command


def _as_setting(value: object) -> object:
    """None stands for an option that was not given."""
    if value is False or value == []:
        return None
    return value.value if isinstance(value, Enum) else value


@app.command(
    cls=scan_options.TargetCommand,
    epilog=options.examples(
        "cliare guard ./tool --baseline cliare-baseline.json",
        "cliare guard ./tool --policy policy.toml --format json",
        "cliare guard --baseline cliare-baseline.json -- python -m tool",
    ),
)
@_with_scan_options
def guard(
    target: scan_options.Target,
    baseline: Annotated[
        Path | None,
        typer.Option(
            "--baseline",
            metavar="FILE",
            help="What must not break. It sets the model, profile, context and --exercise.",
            readable=False,
        ),
    ] = None,
    policy: Annotated[
        Path | None,
        typer.Option(
            "--policy",
            metavar="FILE",
            help="Rules in TOML or JSON, in place of the policy in the settings.",
            readable=False,
        ),
    ] = None,
    output: Annotated[
        GateFormat, typer.Option("--format", help="How to print the result.")
    ] = GateFormat.TEXT,
    markdown: Annotated[
        Path | None,
        typer.Option(
            "--markdown",
            metavar="FILE",
            help="Also append the result to this file, as Markdown.",
            readable=False,
        ),
    ] = None,
    config: options.ConfigOption = None,
    refresh: scan_options.Refresh = False,
    **given: Any,
) -> None:
    """Scan a CLI, then hold it against a baseline and a policy.

    Exits 1 on a breaking change, a regression or an unmet rule of the policy, and 3 if nothing
    failed but too little was measured.
    """
    from cliare.terminal.setup import read_settings, require_posix

    require_posix()
    chosen = {key: _as_setting(value) for key, value in given.items()}
    settings = read_settings(config, **chosen | {"exercise": given["exercise"]})

    from cliare.gate.guard import Guard
    from cliare.gate.policy import caution_on, choose_policy
    from cliare.report.summary import summary_markdown
    from cliare.terminal.progress import progress

    rules = choose_policy(policy, settings)
    if caution := caution_on(rules):
        print_note(caution)
    if not baseline and not rules.stands_alone:
        raise InputError(
            "There is nothing to guard: no baseline, and no policy rule that works without one. "
            "Give --baseline FILE (from `cliare baseline`), --policy FILE or a [policy] table."
        )
    job = Guard(
        target, settings, baseline, rules, refresh=refresh, must_exercise=bool(given["exercise"])
    )
    if markdown:
        if markdown.resolve() in [path.resolve() for path in (baseline, policy, config) if path]:
            raise InputError(f"{markdown} is an input. Choose another file for --markdown.")
        _append(markdown, "")
    gate = job.run(summary_markdown, progress)
    _report(gate, output, markdown)
    raise typer.Exit(gate.exit_code)


def _report(gate: "Gate", output: GateFormat, summary: Path | None) -> None:
    from cliare.report.changes import show, to_markdown
    from cliare.report.gate import gate_view, workflow_commands

    view = gate_view(gate)
    if output is GateFormat.JSON:
        print_json(gate.model_dump(mode="json", by_alias=True))
    elif output is GateFormat.MARKDOWN:
        print_result(to_markdown(view).removesuffix("\n"))
    else:
        for line in workflow_commands(view) if output is GateFormat.GITHUB else ():
            print_result(line)
        print_result(show(new_screen(), view))
    if summary:
        _append(summary, to_markdown(view))


def _append(path: Path, text: str) -> None:
    """A job summary is shared with other writers, so it is added to and never replaced."""
    from cliare.model.files import writing

    with writing(path), path.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}" if text and path.stat().st_size else text)
