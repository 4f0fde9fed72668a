from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cliare.model.errors import InputError
from cliare.terminal import options
from cliare.terminal.streams import print_note, print_result

if TYPE_CHECKING:
    from cliare.model.saved import SavedScan

app = options.new_app()


class Persona(StrEnum):
    """Each is a module of `cliare.report` with `build` and `to_markdown`."""

    MAINTAINER = "maintainer"
    HARNESS = "harness"
    SECURITY = "security"


class ReportFormat(StrEnum):
    MARKDOWN = "markdown"
    JSON = "json"
    HTML = "html"
    SARIF = "sarif"
    JUNIT = "junit"
    BADGE = "badge"


PERSONA_FORMATS = (ReportFormat.MARKDOWN, ReportFormat.JSON, ReportFormat.HTML)
_BY_SUFFIX = {
    ".json": ReportFormat.JSON,
    ".html": ReportFormat.HTML,
    ".sarif": ReportFormat.SARIF,
    ".xml": ReportFormat.JUNIT,
    ".svg": ReportFormat.BADGE,
}


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare report .cliare/git",
        "cliare report .cliare/git .cliare/git@project",
        "cliare report .cliare/git --persona security --format json",
        "cliare report .cliare/git --format html --out report.html",
        "cliare report .cliare/git --format sarif --location src/main.py --out cliare.sarif",
    ),
)
def report(
    folder: options.FolderArgument,
    others: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[MORE]...", help="Scans of the same release in other contexts.", readable=False
        ),
    ] = None,
    persona: Annotated[
        Persona | None, typer.Option("--persona", help="Who it is for. [default: maintainer]")
    ] = None,
    output: Annotated[
        ReportFormat | None,
        typer.Option("--format", help="The format. [default: by --out's suffix, else markdown]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="Write to this file.", readable=False),
    ] = None,
    location: Annotated[
        Path | None,
        typer.Option("--location", metavar="FILE", help="SARIF: the file that results point at."),
    ] = None,
    open_only: Annotated[
        bool, typer.Option("--open-only", help="SARIF: leave out disposed findings.")
    ] = False,
) -> None:
    """Show a scan as a report for a maintainer, a harness builder, a security review or CI."""
    from cliare.model.saved import SavedScan, write_apart

    output = output or _BY_SUFFIX.get(out.suffix.lower() if out else "", ReportFormat.MARKDOWN)
    if output is not ReportFormat.SARIF and (location or open_only):
        raise InputError("--location and --open-only are for SARIF. Add --format sarif.")
    scan = _combined([folder, *others], persona, output) if others else SavedScan(folder)
    if persona and output not in PERSONA_FORMATS:
        print_note(f"The {output} report is the same for every persona.")
    if output is ReportFormat.SARIF:
        text = _sarif(scan, location, open_only)
    else:
        text = _render(scan, output, persona)
    text = text.removesuffix("\n")
    if out is None:
        print_result(text)
    else:
        write_apart([folder, *(others or ())], out, f"{text}\n".encode())
        if out.is_file():
            print_note(f"Wrote {out}")


def _combined(folders: list[Path], persona: Persona | None, output: ReportFormat) -> "SavedScan":
    from cliare.scanning.combined import CombinedScan

    if persona is Persona.HARNESS and output in (ReportFormat.MARKDOWN, ReportFormat.JSON):
        raise InputError("A harness routes by the shape of one context. Give one folder.")
    return CombinedScan(folders)


def _render(scan: "SavedScan", output: ReportFormat, persona: Persona | None) -> str:
    from cliare.model.escape import json_for_terminal

    if output is ReportFormat.HTML:
        from cliare.report.html import render_html

        return render_html(scan, persona.value if persona else None)
    if output is ReportFormat.JUNIT:
        from cliare.report.junit import junit_xml

        return junit_xml(scan)
    if output is ReportFormat.BADGE:
        from cliare.report.badge import badge_svg

        return badge_svg(scan.scorecard)
    module = import_module(f"cliare.report.{persona or Persona.MAINTAINER}")
    packet = module.build(scan)
    if output is ReportFormat.JSON:
        return json_for_terminal(packet.model_dump(mode="json", by_alias=True))
    return str(module.to_markdown(packet))


def _sarif(scan: "SavedScan", chosen: Path | None, open_only: bool) -> str:
    from cliare.model.escape import json_for_terminal
    from cliare.report.location import find_location, repository_root
    from cliare.report.sarif import sarif_log

    location = find_location(scan.scorecard.target, chosen)
    if scan.ledger.issues and not (repository_root() / location).exists():
        print_note(f"Results point at {location}, which does not exist. Pass --location FILE.")
    return json_for_terminal(sarif_log(scan, location, open_only))
