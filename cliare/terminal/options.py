"""What commands share in their signatures and help. Keep its imports light."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand


class Command(TyperCommand):
    """Shows operands exactly as their metavars spell them, without typer's braces and types."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception as error:
            # Its class is private to typer, and moves between releases.
            if type(error).__name__ == "NoSuchOption":
                is_a_typo = bool(vars(error).get("possibilities"))
                vars(error)["message"] += self.on_unknown_option(ctx, is_a_typo)
            raise

    def on_unknown_option(self, ctx: Any, is_a_typo: bool) -> str:
        """Gives what to add to the error."""
        return ""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(name for name, _ in self._operands())]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        flags = [p for p in self.get_params(ctx) if not isinstance(p, TyperArgument)]
        rows = [row for flag in flags if (row := flag.get_help_record(ctx))]
        for title, section in (("Arguments", self._operands()), ("Options", rows)):
            if section:
                with formatter.section(title):
                    formatter.write_dl(section)

    def _operands(self) -> list[tuple[str, str]]:
        operands = (param for param in self.params if isinstance(param, TyperArgument))
        return [(p.metavar or str(p.name).upper(), p.help or "") for p in operands]


def new_app(completion: bool = False) -> typer.Typer:
    """Plain help: it is quick to print, and easy for people and programs to read."""
    return typer.Typer(
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def examples(*lines: str) -> str:
    """An epilog. The backspace tells the help formatter not to rewrap it."""
    return "\n".join(["\b", "Examples:", *(f"  {line}" for line in lines)])


def registrar(app: typer.Typer, prefix: str) -> Callable[..., Callable[[Callable[..., None]], Any]]:
    """Gives a decorator that adds a command to `app`. It takes examples, without the prefix."""

    def command(*lines: str, cls: type[Command] = Command) -> Any:
        whole = (line if prefix in line else f"{prefix} {line}" for line in lines)
        return app.command(cls=cls, epilog=examples(*whole))

    return command


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def _scan_folder(given: Path) -> Path:
    from cliare.library.store import scan_folder

    return scan_folder(given)


FolderArgument = Annotated[
    Path,
    typer.Argument(
        metavar="DIR",
        help="The folder of a scan, or a name in the library.",
        readable=False,
        callback=_scan_folder,
    ),
]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the result.")]
ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The settings file. [default: ./cliare.toml]"),
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="FILE", help="A score model: a file or a bundled name."),
]
FailUnderOption = Annotated[
    float | None,
    typer.Option("--fail-under", metavar="SCORE", help="Exit 1 if the total is below this."),
]
