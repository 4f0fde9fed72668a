"""The `cliare assist` group, with the commands that must start quickly."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_group

from cliare.terminal import options, scan_options
from cliare.terminal.setup import require_posix
from cliare.terminal.streams import print_result

_ORDER = (
    *("setup", "init", "ask", "fix", "learn", "index"),
    *("skills", "activate", "deactivate", "orchestrate", "llm", "status", "stop"),
)


class _Group(TyperGroup):
    """Imports the other commands only when one of them is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(_ORDER)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands:
            from cliare.assist.commands import index, managing

            self.commands.update(get_group(managing.app).commands, index=get_group(index.app))
        return self.commands.get(cmd_name)


class _TextCommand(options.Command):
    def on_unknown_option(self, ctx: Any, is_a_typo: bool) -> str:
        return "\nIf it is part of your text, quote the whole text."


class Shell(StrEnum):
    BASH = "bash"
    ZSH = "zsh"


SkillOption = Annotated[
    str | None, typer.Option("--skill", metavar="NAME", help="Ask only this skill.")
]

app = options.new_app()
command = options.registrar(app, "cliare assist")


@app.callback(
    cls=_Group,
    no_args_is_help=True,
    epilog=options.examples(
        "cliare assist setup",
        "cliare assist fix 'git comit -m hello'",
        'eval "$(cliare assist init bash)"',
    ),
)
def assist() -> None:
    """Get fixes, warnings and answers at the shell prompt, offline."""
    require_posix()


@command("setup", "setup --tldr ~/tldr.zip --no-download")
def setup(
    tldr: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="The tldr pages. [default: a tldr client's cache]"),
    ] = None,
    no_download: Annotated[
        bool, typer.Option("--no-download", help="Do not download the sentence model.")
    ] = False,
) -> None:
    """Learn the everyday programs, and index what is at hand."""
    from cliare.assist.commands.setup import set_up

    raise typer.Exit(set_up(tldr, may_download=not no_download))


@command('eval "$(cliare assist init bash)"', 'eval "$(cliare assist init zsh)"')
def init(shell: Annotated[Shell, typer.Argument(metavar="SHELL", help="bash or zsh.")]) -> None:
    """Print the hook, for eval in the shell's rc file."""
    from cliare.assist.shell.hook import script

    print_result(script(shell.value).removesuffix("\n"))


@command(
    "ask how do I list open files", "ask --skill manpage 'compare two files'", cls=_TextCommand
)
def ask(
    text: Annotated[list[str], typer.Argument(metavar="TEXT...", help="What you want to know.")],
    skill: SkillOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Answer a question in plain words. Nothing is run."""
    from cliare.assist.commands import answering

    answering.ask(text, skill, output is options.Format.JSON)


@command(
    "fix 'git comit -m hello'",
    "fix 'git push' --exit-code 128 --stderr 'no upstream'",
    cls=_TextCommand,
)
def fix(
    line: Annotated[str, typer.Argument(metavar="LINE", help="The line that failed, quoted.")],
    exit_code: Annotated[
        int | None,
        typer.Option("--exit-code", metavar="N", min=0, max=255, help="Its exit status, if known."),
    ] = None,
    stderr: Annotated[
        str | None, typer.Option("--stderr", metavar="TEXT", help="What it printed.")
    ] = None,
    skill: SkillOption = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Suggest what to do about a line that failed. Nothing is run."""
    from cliare.assist.commands import answering

    answering.fix(line, exit_code, stderr, skill, output is options.Format.JSON)


@command("learn git tar", "learn ./bin/tool --profile deep")
def learn(
    targets: Annotated[
        list[str], typer.Argument(metavar="TARGET...", help="Programs, by name or by path.")
    ],
    profile: scan_options.ProfileOption = None,
    exercise: scan_options.Exercise = None,
    jobs: scan_options.Jobs = None,
    allow_read: scan_options.AllowRead = None,
    allow_write: scan_options.AllowWrite = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Scan programs, and keep their shapes for the skills."""
    from cliare.terminal.learning import learn_all

    chosen = {
        "profile": profile and profile.value,
        "exercise": exercise,
        "jobs": jobs,
        "allow_read": allow_read,
        "allow_write": allow_write,
    }
    raise typer.Exit(learn_all(targets, chosen, output is options.Format.JSON))


@command("stop")
def stop() -> None:
    """Stop the daemon. It starts again when it is needed."""
    from cliare.assist.shell import client

    print_result("Stopped the daemon." if client.stop() else "The daemon was not running.")
