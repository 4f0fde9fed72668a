from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from cliare.model.errors import InputError
from cliare.terminal import options

app = options.new_app()

_ARGUMENTS_LIMIT = 1_000_000
#: OpenAI refuses a request with more.
_MANY_TOOLS = 128


class Kind(StrEnum):
    TOOLS = "tools"
    USAGE = "usage"
    SKILL = "skill"


class Dialect(StrEnum):
    MCP = "mcp"
    OPENAI = "openai"
    OPENAI_RESPONSES = "openai-responses"
    ANTHROPIC = "anthropic"


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    DESTRUCTIVE = "destructive"
    UNKNOWN = "unknown"


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare export .cliare/gh --to tools --only pr --effect read --dialect anthropic",
        """cliare export .cliare/gh --to tools --call gh_pr_list --arguments '{"limit": 5}'""",
        "cliare export .cliare/gh --to usage --out gh.usage.kdl",
        "cliare export .cliare/gh --to skill --out .claude/skills/gh",
    ),
)
def export(
    folder: options.FolderArgument,
    kind: Annotated[Kind, typer.Option("--to", help="What to export.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            metavar="PATH",
            help="The file, or a skill's folder. [default: stdout, or skills/NAME]",
        ),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="COMMAND", help="This command and all below. Repeatable."),
    ] = None,
    effect: Annotated[
        list[Effect] | None,
        typer.Option("--effect", help="Only commands and flags of this effect. Repeatable."),
    ] = None,
    dialect: Annotated[
        Dialect | None, typer.Option("--dialect", help="The tools' envelope. [default: mcp]")
    ] = None,
    call: Annotated[
        str | None,
        typer.Option("--call", metavar="TOOL", help="Print the argv of one call. Runs nothing."),
    ] = None,
    arguments: Annotated[
        str | None,
        typer.Option("--arguments", metavar="JSON", help="The call's arguments; - reads stdin."),
    ] = None,
    getopt: Annotated[
        bool, typer.Option("--getopt", help="For --call: the parser honours -- and -xVALUE.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Export tool-call schemas, a usage spec or an agent skill."""
    from cliare.export import folder as folders
    from cliare.export import skill, tools, usage
    from cliare.model.escape import for_terminal, json_for_terminal
    from cliare.model.saved import SavedScan
    from cliare.surface.catalog import Catalog
    from cliare.terminal.streams import print_json, print_note, print_result

    if kind is not Kind.TOOLS and (dialect or call is not None):
        raise InputError("--dialect and --call go with --to tools.")
    if call is None and (arguments is not None or getopt):
        raise InputError("--arguments and --getopt go with --call TOOL.")
    scan = SavedScan(folder)
    catalog = Catalog(scan.shape)
    filters: dict[str, Any] = {"only": only or (), "effects": [e.value for e in effect or ()]}
    if catalog.staleness:
        print_note(f"Warning: {catalog.staleness}")

    if kind is Kind.SKILL:
        out = out or Path("skills", skill.skill_name(catalog))
        files = skill.skill_files(catalog, scan.ledger, folder, out.resolve().name, **filters)
        folders.write_folder(out, files)
        written = [str(out / name) for name in files]
    else:
        if kind is Kind.USAGE:
            text = usage.usage_spec(catalog, **filters).rstrip("\n")
            if out is None and output is options.Format.JSON:
                text = json_for_terminal({"spec": text})
        elif call is not None:
            argv = tools.to_argv(catalog, call, _parse(arguments), getopt=getopt, **filters)
            text = json_for_terminal({"program": catalog.name, "args": argv})
        else:
            chosen: tools.Dialect = (dialect or Dialect.MCP).value
            definitions = tools.tool_definitions(catalog, dialect=chosen, **filters)
            if len(definitions) > _MANY_TOOLS:
                print_note(
                    f"Warning: {len(definitions)} tools, and some providers take {_MANY_TOOLS} at "
                    "most. Narrow them with --only or --effect."
                )
            text = json_for_terminal({"tools": definitions})
        if out is None:
            print_result(text)
            return
        _write(out, text, folder)
        written = [str(out)]
    if output is options.Format.JSON:
        print_json({"out": str(out), "files": written})
    else:
        print_result(for_terminal(f"Wrote {out}."))


def _write(out: Path, text: str, scan: Path) -> None:
    from cliare.model import saved
    from cliare.model.files import write_atomically, writing

    artifacts = (saved.EVIDENCE, saved.SUMMARY, *saved.JSON_ARTIFACTS)
    if out.name in artifacts and out.parent.resolve() == scan.resolve():
        raise InputError(f"{out} is part of the scan. Choose another name.")
    if out.exists() and not out.is_file():
        raise InputError(f"{out} is not a file. Name a file, or leave out --out for stdout.")
    with writing(out):
        out.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(out, f"{text}\n".encode())


def _parse(arguments: str | None) -> Any:
    import json
    import sys

    raw = sys.stdin.buffer.read(_ARGUMENTS_LIMIT + 1) if arguments == "-" else arguments
    if raw is None:
        return {}
    if len(raw) > _ARGUMENTS_LIMIT:
        raise InputError(f"--arguments is longer than {_ARGUMENTS_LIMIT:,} bytes.")
    try:
        return json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--arguments is not JSON: {error}.") from error
