"""`cliare assist setup`: learns the starter set, and indexes what is at hand."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from cliare.assist.commands import index
from cliare.assist.knowledge import examples_vectors, man, tldr
from cliare.assist.shell.hook import SHELLS
from cliare.library.entries import entry_of
from cliare.model.errors import CliareError
from cliare.model.folders import cache_folder
from cliare.model.origin import install_command
from cliare.terminal.learning import learn_all, starter_scans
from cliare.terminal.streams import print_error, print_note, print_result


def set_up(pages: Path | None, may_download: bool) -> int:
    """Gives the exit code of the worst failure. What is merely not at hand is no failure."""
    code = 0
    if pages:
        # First, so that a mistyped path is reported before minutes of scanning.
        try:
            index.tldr(pages)
        except CliareError as error:
            print_error(str(error))
            code = error.exit_code
    names, options = starter_scans()
    wanted = [name for name in names if entry_of(Path(name).name).problem]
    print_note(f"{len(names) - len(wanted)} of these {len(names)} are already learned.")
    for number, name in enumerate(wanted, 1):
        print_note(f"[{number}/{len(wanted)}] {name}")
        code = max(code, learn_all([name], options, as_json=False))
    for lack in list(_index_the_rest(may_download)):
        print_result(f"Missing: {lack}")
    shell = os.path.basename(os.environ.get("SHELL", ""))
    for name in [shell] if shell in SHELLS else SHELLS:
        print_result(f'Add this line to ~/.{name}rc:\n  eval "$(cliare assist init {name})"')
    return code


def _index_the_rest(may_download: bool) -> Iterator[str]:
    """Yields what is missing, with how to get it. An index that is there is left as it is."""
    if not man.INDEX.exists():
        print_note("Indexing the man pages.")
        try:
            index.man()
        except CliareError:
            yield "man pages. Install them, and run: cliare assist index man"
    for folder in _tldr_caches():
        if folder.is_dir() and not tldr.INDEX.exists():
            print_note(f"Indexing the tldr pages in {folder}.")
            try:
                index.tldr(folder)
            except CliareError as error:
                print_note(str(error))
    if not tldr.INDEX.exists():
        yield "the tldr pages, for everyday requests. To download them: cliare assist index tldr"
    if not find_spec("onnxruntime"):
        yield f"the sentence model. Run: {install_command('embeddings')} && cliare assist setup"
    elif tldr.INDEX.exists():
        try:
            if examples_vectors.refresh(may_download=may_download, tell=print_note) is None:
                yield "the sentence model. To download it: cliare assist index model"
        except CliareError as error:
            yield f"the sentence model. {error}"


def _tldr_caches() -> list[Path]:
    """Gives the folders in which the usual tldr clients keep their pages."""
    caches = (cache_folder().parent, Path.home() / "Library/Caches")
    shared = [cache / client for client in ("tealdeer", "tlrc", "tldr") for cache in caches]
    return [Path.home() / ".tldr", Path.home() / ".tldrc", *shared]
