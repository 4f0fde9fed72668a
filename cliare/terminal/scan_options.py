"""The options of every command that scans. None stands for an option that was not given."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from cliare.terminal.options import Command


class Profile(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    DEEP = "deep"


class TargetCommand(Command):
    """An unknown option is often one that was meant for the target."""

    def on_unknown_option(self, ctx: Any, is_a_typo: bool) -> str:
        advice = f"\nIf it belongs to the target, put -- first: {ctx.command_path} -- TARGET ARG"
        return "" if is_a_typo else advice


Target = Annotated[
    list[str],
    typer.Argument(
        metavar="TARGET [ARG]...",
        help="A name on PATH or a path, and any words that always follow it.",
    ),
]
Out = Annotated[
    str | None,
    typer.Option("--out", metavar="DIR", help="Where to write. [default: .cliare/<name>]"),
]
ProfileOption = Annotated[
    Profile | None, typer.Option("--profile", help="How much to ask. [default: standard]")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", help="Probes to run at once. [default: usable cores]"),
]
MaxProbes = Annotated[
    int | None, typer.Option("--max-probes", metavar="N", help="Stop after this many probes.")
]
MaxDepth = Annotated[
    int | None,
    typer.Option("--max-depth", metavar="N", help="Follow subcommands this many levels down."),
]
Timeout = Annotated[
    float | None,
    typer.Option("--timeout", metavar="SECONDS", help="Time allowed to a probe. [default: 10]"),
]
Only = Annotated[
    list[str] | None,
    typer.Option(
        "--only", metavar="COMMAND", help="Probe only this command and those below it. Repeatable."
    ),
]
Refresh = Annotated[
    bool, typer.Option("--refresh", help="Start over instead of resuming an interrupted scan.")
]
AllowRead = Annotated[
    list[str] | None,
    typer.Option("--allow-read", metavar="PATH", help="Let the target read this. Repeatable."),
]
AllowWrite = Annotated[
    list[str] | None,
    typer.Option("--allow-write", metavar="PATH", help="Let the target write there. Repeatable."),
]
Env = Annotated[
    list[str] | None,
    typer.Option("--env", metavar="NAME", help="Pass this variable to the target. Repeatable."),
]
Context = Annotated[
    str | None,
    typer.Option("--context", metavar="NAME", help="Scan inside this context of cliare.toml."),
]
Name = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="What to call the target.")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run the probes on this private Dask cluster."
    ),
]
Exercise = Annotated[
    bool | None,
    typer.Option(
        "--exercise/--no-exercise",
        help="Also run every command, contained, on throwaway files, to measure what it does.",
        show_default=False,
    ),
]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Run more than help and version where there is no sandbox."),
]
