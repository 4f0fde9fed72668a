"""The index of the user's own pairs of a request and a command. The project ships none."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from cliare.assist.api import UnavailableError
from cliare.assist.knowledge.examples_steps import steps_of, written
from cliare.assist.knowledge.index import Index, marks, storable
from cliare.assist.knowledge.sources import Member, decoded, members_of
from cliare.assist.request import LONGEST_REQUEST, Request, read_request
from cliare.model.errors import InputError
from cliare.model.origin import install_command
from cliare.model.redact import redact
from cliare.surface.terms import stem, terms

LARGEST_FILE = 64 * 1024 * 1024
MOST_EXAMPLES = 50_000
LONGEST_COMMAND = 1000
INDEX = Index(
    "examples",
    1,
    """
    CREATE TABLE examples (id INTEGER PRIMARY KEY, request, command, steps, terms, origin);
    CREATE VIRTUAL TABLE words USING fts5 (wording, operands, content = '', tokenize = porter);
    CREATE TABLE labels (id INTEGER PRIMARY KEY, name);
    CREATE TABLE weights (feature PRIMARY KEY, packed) WITHOUT ROWID;
    """,
    operand="PATH",
)
_SUFFIXES = (".jsonl", ".ndjson", ".json")


def import_examples(source: Path) -> tuple[int, list[str]]:
    """The number of examples, and the lines that were left out, as FILE:LINE."""
    origins, left_out = _read(source)
    requests = [read_request(request) for request, _ in origins]
    answers = [steps_of(command) for _, command in origins]
    try:
        from cliare.assist.knowledge.examples_predictor import fitted

        labels, weights = fitted(list(map(_features, requests)), answers)
    except ImportError:
        raise lacking_extra() from None
    with INDEX.building() as database:
        for at, (pair, origin) in enumerate(origins.items()):
            row = (at, *pair, written(answers[at]), " ".join(terms(requests[at].wording)), origin)
            database.execute("INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?)", row)
            said = " ".join(token.text for token in requests[at].tokens if not token.plain)
            database.execute(
                "INSERT INTO words (rowid, wording, operands) VALUES (?, ?, ?)",
                (at, requests[at].wording, said),
            )
        database.executemany("INSERT INTO labels VALUES (?, ?)", enumerate(labels))
        database.executemany("INSERT INTO weights VALUES (?, ?)", weights)
    return len(origins), left_out


def _features(request: Request) -> list[str]:
    """What the predictor goes by. Their names are stored in the index."""
    operands = [token for token in request.tokens if token.kind != "word"]
    marked = " ".join(t.word if t.plain else f"_{t.kind}" for t in request.tokens)
    stems = [stem(word) for word in re.findall(r"\w+", marked)]
    pairs = [f"{a} {b}" for a, b in zip(["^", *stems], [*stems, "$"], strict=True)]
    inside = [f"={word}" for t in operands for word in re.findall(r"[a-z]+|[*$]", t.value)[-3:]]
    kinds = [token.kind for token in operands]
    counts = [f"#{kind}{min(kinds.count(kind), 3)}" for kind in kinds]
    typed = [f"~{word}" for word in re.findall(r"\w+|[^\w\s]", request.text.lower())]
    verb = request.tokens[request.verb or 0].term if request.tokens else ""
    with_verb = [f"{verb}&{t.term or t.kind}" for t in request.tokens if t.term or not t.plain]
    typed += [f"{a} {b}" for a, b in pairwise(typed)]
    return sorted({*stems, *pairs, *inside, *counts, *typed, *with_verb})


def labels_and_utilities() -> tuple[list[str], list[str]]:
    """What the predictor predicts, and the first utility of each example."""
    labels = [name for (name,) in INDEX.rows("SELECT name FROM labels ORDER BY id")]
    rows = INDEX.rows("SELECT steps FROM examples ORDER BY id")
    return labels, [steps.partition("\t")[0] for (steps,) in rows]


def odds_for(request: Request, labels: list[str]) -> dict[str, float]:
    """The log odds of each label."""
    try:
        from cliare.assist.knowledge.examples_predictor import BIAS, logits
    except ImportError:
        raise lacking_extra() from None
    features = _features(request)
    names = [BIAS, *map(storable, features)]
    stored = INDEX.rows(f"SELECT * FROM weights WHERE feature IN {marks(names)}", names)
    return dict(zip(labels, logits(len(labels), features, stored).tolist(), strict=True))


def _read(source: Path) -> tuple[dict[tuple[str, str], str], list[str]]:
    origins: dict[tuple[str, str], str] = {}
    left_out = []
    with members_of(source) as members:
        for member in members:
            name = member.path.name
            listed = name.lower().endswith(_SUFFIXES) and not name.startswith("._")
            if not listed and name != storable(source.name):
                continue
            for origin, line in _lines(member):
                if pair := _pair(line):
                    origins.setdefault(pair, origin)
                else:
                    left_out.append(origin)
                if len(origins) + len(left_out) > MOST_EXAMPLES:
                    raise InputError(f"{source} is over the limit of {MOST_EXAMPLES:,} examples.")
    if not origins:
        raise InputError(
            f"There is no example in {source}. Give JSON Lines, in files named *.jsonl, "
            'with a line such as {"request": "list all files", "command": "ls -a"}.'
        )
    return origins, left_out


def _lines(member: Member) -> Iterator[tuple[str, str]]:
    raw = member.read(LARGEST_FILE)
    if raw is None:
        raise InputError(f"{member.path} is over the limit of {LARGEST_FILE:,} bytes.")
    for number, line in enumerate(decoded(raw).split("\n"), 1):
        # Files that were joined keep their byte order marks.
        if line := line.replace("\N{NO-BREAK SPACE}", " ").strip().lstrip("\ufeff"):
            yield f"{member.path.name}:{number}", line


def _pair(line: str) -> tuple[str, str] | None:
    """None unless both are text within the limits, and the command is one whole shell line."""
    try:
        record = json.loads(line.removesuffix(","))
        request, command = (storable(record[key].strip()) for key in ("request", "command"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    if not 0 < len(request) <= LONGEST_REQUEST or len(command) > LONGEST_COMMAND:
        return None
    request, command = redact(request)[0], redact(command.removeprefix("$ "))[0]
    whole = command.replace("\t", " ").isprintable() and steps_of(command)
    return (request, command) if whole else None


def lacking_extra() -> UnavailableError:
    return UnavailableError(
        f"The examples skill needs an extra. Run: {install_command('examples')}"
    )
