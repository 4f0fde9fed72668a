"""The index of the user's copy of the tldr pages. The project ships none of them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from cliare.assist.knowledge.index import Index, any_of, marks, storable
from cliare.assist.knowledge.sources import decoded, members_of
from cliare.model.errors import InputError

ARCHIVE = "https://github.com/tldr-pages/tldr/releases/latest/download/tldr-pages.en.zip"
#: Its licence asks for this wherever its text is shown.
CREDIT = "From tldr-pages (https://tldr.sh), © its team and contributors, CC BY 4.0."
LARGEST_PAGE = 64 * 1024
LARGEST_DOWNLOAD = 64 * 1024 * 1024
INDEX = Index(
    "tldr",
    1,
    """
    CREATE TABLE pages (id INTEGER PRIMARY KEY, key, platform, name, summary,
        UNIQUE (key, platform));
    CREATE TABLE examples (id INTEGER PRIMARY KEY, page, description, command);
    CREATE INDEX examples_of_page ON examples (page);
    CREATE VIRTUAL TABLE words USING fts5 (
        name, summary, description, content = '', tokenize = porter
    );
    """,
)
PLATFORM = "osx" if sys.platform == "darwin" else sys.platform.rstrip("0123456789")
_PLATFORMS = "linux osx windows android freebsd netbsd openbsd sunos cisco-ios dos"
_TRANSLATED = re.compile(r"pages\.(?!en$)[a-z]{2,3}(?:_\w+)?")
_POINTER = re.compile(r"(?:More information|See also):", re.I)
_EXAMPLES = "SELECT pages.name, examples.description, command, examples.id - 1"
_EXAMPLES += " FROM examples JOIN pages ON pages.id = page"


@dataclass(frozen=True)
class Example:
    #: Such as `git commit`.
    page: str
    description: str
    #: As written: `{{path/to/file}}` is a slot, and `{{[-f|--force]}}` two spellings of a flag.
    command: str
    #: Its place in the index, from 0.
    row: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Page:
    name: str
    summary: str
    examples: tuple[Example, ...]


def page_for(words: Sequence[str]) -> Page | None:
    """The page of the longest run of leading words that has one, for this system."""
    keys = [_key(" ".join(words[:count])) for count in range(1, min(len(words), 6) + 1)]
    rows = INDEX.rows(
        f"SELECT id, name, summary FROM pages WHERE key IN {marks(keys)}"
        " AND platform IN ('common', ?) ORDER BY length(key) DESC, platform = 'common' LIMIT 1",
        [*keys, PLATFORM],
    )
    if not rows:
        return None
    page, name, summary = rows[0]
    examples = INDEX.rows(f"{_EXAMPLES} WHERE page = ? ORDER BY examples.id", [page])
    return Page(name, summary, tuple(Example(*row) for row in examples))


def search(text: str, most: int) -> list[Example]:
    """This system's examples, best first by BM25."""
    rows = INDEX.rows(
        f"{_EXAMPLES} JOIN words ON words.rowid = examples.id WHERE words MATCH ?"
        " AND platform IN ('common', ?) ORDER BY rank LIMIT ?",
        [any_of(text), PLATFORM, most],
    )
    return [Example(*row) for row in rows]


def counts_of(words: Sequence[str]) -> dict[str, int]:
    """How many examples are described with each word. Empty without an index."""
    if not (words and INDEX.exists()):
        return {}
    each = ", ".join(["(SELECT count(*) FROM words WHERE description MATCH ?)"] * len(words))
    (counts,) = INDEX.rows(f"SELECT {each}", [f'"{word}"' for word in words])
    return dict(zip(words, counts, strict=True))


def pages_of_examples() -> list[str | None]:
    """The name of each example's page, or None if the page is for another system."""
    sql = "SELECT CASE WHEN platform IN ('common', ?) THEN name END FROM examples"
    rows = INDEX.rows(f"{sql} JOIN pages ON pages.id = page ORDER BY examples.id", [PLATFORM])
    return [name and sys.intern(name) for (name,) in rows]


def _key(name: str) -> str:
    return re.sub(r"[ _]", "-", storable(name).lower())


def read_page(text: str) -> Page | None:
    """None unless it is a title, a summary and examples, with no line of another kind."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    title, *lines = [line.strip() for line in text.split("\n") if line.strip()] or [""]
    if not title.startswith("# ") or not lines or not lines[0].startswith(">"):
        return None
    name, summary, examples, description = title[2:].strip(), [], [], ""
    for line in lines:
        if line.startswith(">"):
            if not _POINTER.match(said := line[1:].strip()):
                summary.append(said)
        elif line.startswith(("- ", "* ")):
            description = line[2:].strip().removesuffix(":")
        elif description and line.startswith("`") and line.endswith("`") and line.strip("`"):
            examples.append(Example(name, description, line[1:-1]))
            description = ""
        else:
            return None
    return Page(name, " ".join(summary), tuple(examples)) if examples else None


def import_tldr(source: Path) -> tuple[int, list[str]]:
    """The number of pages, and the files that were left out."""
    count, left_out = 0, []
    with INDEX.building() as database, members_of(source) as members:
        for member in filter(lambda member: _is_english_page(member.path), members):
            page = read_page(decoded(member.read(LARGEST_PAGE) or b""))
            if page is None:
                left_out.append(str(member.path))
                continue
            folder = member.path.parent.name
            platform = folder if folder in _PLATFORMS.split() else "common"
            added = database.execute(
                "INSERT OR IGNORE INTO pages VALUES (NULL, ?, ?, ?, ?)",
                (_key(member.path.stem), platform, page.name, page.summary),
            )
            if added.rowcount:
                count += 1
                rows = [(added.lastrowid, e.description, e.command) for e in page.examples]
                database.executemany("INSERT INTO examples VALUES (NULL, ?, ?, ?)", rows)
        if not count:
            raise InputError(
                f"There is no English tldr page in {source}. "
                "Give a folder or an archive with files such as common/tar.md."
            )
        database.execute(
            "INSERT INTO words (rowid, name, summary, description) SELECT examples.id, name,"
            " summary, description FROM examples JOIN pages ON pages.id = page"
        )
    return count, left_out


def _is_english_page(path: PurePosixPath) -> bool:
    translated = any(map(_TRANSLATED.fullmatch, path.parts[:-1]))
    return path.suffix == ".md" and not path.name.startswith("._") and not translated


@contextmanager
def downloaded() -> Iterator[Path]:
    """The published archive, in a temporary file."""
    from http.client import HTTPException
    from urllib.request import urlopen

    remedy = "Get it another way, and run: cliare assist index tldr PATH"
    try:
        with urlopen(ARCHIVE, timeout=30) as response:
            content = response.read(LARGEST_DOWNLOAD + 1)
    except (OSError, HTTPException) as error:
        why = getattr(error, "reason", error)
        raise InputError(f"Cannot download {ARCHIVE}: {why}. {remedy}") from error
    if len(content) > LARGEST_DOWNLOAD:
        raise InputError(f"{ARCHIVE} is over the limit of {LARGEST_DOWNLOAD:,} bytes. {remedy}")
    with TemporaryDirectory(prefix="cliare-") as folder:
        path = Path(folder, "tldr-pages.en.zip")
        path.write_bytes(content)
        yield path
