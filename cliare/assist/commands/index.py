"""`cliare assist index`: a command for each source of knowledge."""

import os
from pathlib import Path
from typing import Annotated

import typer

from cliare.model.errors import CliareError
from cliare.model.wording import counted
from cliare.terminal import options
from cliare.terminal.streams import print_json, print_note, print_result

app = options.new_app()
command = options.registrar(app, "cliare assist index")


@app.callback(no_args_is_help=True)
def index() -> None:
    """Build a local source of knowledge for the skills."""


@command("man", "man ~/tool/man")
def man(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[PATH]", help="A folder or an archive. [default: MANPATH]"),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Index the man pages of the installed commands."""
    from cliare.assist.knowledge.man import import_man, man_folders

    count, left_out = import_man([path] if path else man_folders(os.environ))
    _report_pages(output, "man", count, left_out)


@command("tldr", "tldr tldr.zip")
def tldr(
    path: Annotated[
        Path | None,
        typer.Argument(metavar="[PATH]", help="A folder or an archive. [default: a download]"),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Index the tldr pages: your own copy, or their published archive."""
    from cliare.assist.knowledge.tldr import ARCHIVE, downloaded, import_tldr

    if path:
        count, left_out = import_tldr(path)
    else:
        print_note(f"Downloading {ARCHIVE}")
        with downloaded() as archive:
            count, left_out = import_tldr(archive)
    _embed(may_download=False)
    _report_pages(output, "tldr", count, left_out)


@command("examples my.jsonl")
def examples(
    path: Annotated[
        Path,
        typer.Argument(metavar="PATH", help="JSON Lines, or a folder or an archive of them."),
    ],
    no_download: Annotated[
        bool, typer.Option("--no-download", help="Do not download the sentence model.")
    ] = False,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Index pairs of a request and a command, for the examples skill."""
    from cliare.assist.knowledge.examples import import_examples

    count, left_out = import_examples(path)
    _embed(may_download=not no_download)
    if left_out:
        lines = f"{len(left_out):,} of the lines, such as {left_out[0]}"
        print_note(f'Left out {lines}. Each needs a "request" and a whole shell "command".')
    _report(output, "examples", count, "example", len(left_out))


@command("model", "model ~/minilm")
def model(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[MODEL]",
            help="A folder, or a name on Hugging Face. [default: Xenova/all-MiniLM-L6-v2]",
        ),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Index what the examples and tldr pages mean, with a sentence model."""
    from cliare.assist.knowledge.examples_vectors import import_model
    from cliare.surface.embeddings import DEFAULT_MODEL

    _report(output, "model", import_model(name or DEFAULT_MODEL, print_note), "example")


def _embed(*, may_download: bool) -> None:
    """The import stands without the model."""
    from cliare.assist.knowledge.examples_vectors import refresh

    try:
        refresh(may_download=may_download, tell=print_note)
    except CliareError as error:
        print_note(f"{error} Examples are found by words alone until: cliare assist index model")


@command("stackexchange unix.stackexchange.com", "stackexchange Posts.xml --site superuser.com")
def stackexchange(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="Posts.xml, or a folder or an archive with it.")
    ],
    site: Annotated[
        str | None,
        typer.Option(metavar="HOST", help="The site, for links. [default: the folder's name]"),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Index the answered questions of a Stack Exchange dump."""
    from cliare.assist.knowledge.stackexchange import import_dump

    done = import_dump(path, site)
    if done.lacks_site:
        print_note("Answers from an unknown site have no link. Name it with --site HOST.")
    if done.left_out:
        rows = f"{done.left_out:,} of the rows"
        print_note(f"Left out {rows}, for want of a valid id, type, score, title or parent.")
    _report(output, "stackexchange", done.questions, "answered question", done.left_out)


def _report_pages(output: options.Format, name: str, count: int, left_out: list[str]) -> None:
    if left_out:
        files, noun = counted(len(left_out), "file"), f"{name} page"
        print_note(f"Left out {files} that could not be read as a {noun}, such as {left_out[0]}.")
    _report(output, name, count, f"{name} page", len(left_out))


def _report(output: options.Format, name: str, count: int, noun: str, left_out: int = 0) -> None:
    if output is options.Format.JSON:
        print_json({"index": name, "indexed": count, "left_out": left_out})
    else:
        print_result(f"Indexed {counted(count, noun)}.")
