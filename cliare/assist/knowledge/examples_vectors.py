"""The index of what the examples and the tldr pages mean, by a sentence model."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from cliare.assist.api import UnavailableError
from cliare.assist.knowledge import examples, tldr
from cliare.assist.knowledge.index import Index
from cliare.assist.request import read_request
from cliare.surface.embeddings import DEFAULT_MODEL, Encoder, MiniLM

if TYPE_CHECKING:
    from cliare.surface.embeddings import Vectors

INDEX = Index(
    "model",
    1,
    """
    CREATE TABLE model (folder, identity);
    CREATE TABLE vectors (source, digest, first, bytes, PRIMARY KEY (source, first));
    """,
)
#: A vector is stored as signed bytes: its parts, which are all under a half, times this.
SCALE = 254
_BLOCK = 1024
#: How much of a tldr example's meaning comes from its page's summary.
_OF_PAGE = 0.5
Tell = Callable[[str], None]


def _nobody(_: str) -> None:
    return


@lru_cache(maxsize=4)
def _digest(path: Path, _stamp: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def blocks_of(index: Index) -> list[bytes]:
    """The vectors in the order of the examples' ids. Empty unless they are of this very index."""
    sql = "SELECT bytes FROM vectors WHERE source = ? AND digest = ? ORDER BY first"
    rows = INDEX.rows(sql, [index.name, _digest(index.path, index.stamp())])
    return [block for (block,) in rows]


def vectors_of(index: Index, size: int) -> Vectors | None:
    """A row for each of the index's examples, if they have been embedded."""
    import numpy as np

    blocks = blocks_of(index)
    return np.frombuffer(b"".join(blocks), np.int8).reshape(size, -1) if blocks else None  # type: ignore[return-value]


def cosines(stored: Vectors, vector: Vectors) -> list[float]:
    # By blocks, since each is widened to floats.
    blocks = (stored[at : at + _BLOCK] for at in range(0, len(stored), _BLOCK))
    return [c for block in blocks for c in (block.astype("float32") @ (vector / SCALE)).tolist()]


def recorded_model() -> tuple[str, str] | None:
    """The folder and the identity of the model that the vectors were made with."""
    if not INDEX.exists():
        return None
    ((folder, identity),) = INDEX.rows("SELECT folder, identity FROM model")
    return os.fsdecode(folder), identity


def without_mnemonics(description: str) -> str:
    """tldr marks the letters that flags are named after: `E[x]tract`."""
    return re.sub(r"\[(\w{1,4})\]", r"\1", description)


def _of_examples(encoder: Encoder) -> Vectors:
    rows = examples.INDEX.rows("SELECT request FROM examples ORDER BY id")
    return encoder.encode([read_request(request).masked for (request,) in rows])


def _of_tldr(encoder: Encoder) -> Vectors:
    import numpy as np

    pages = tldr.INDEX.rows("SELECT name, summary FROM pages ORDER BY id")
    rows = tldr.INDEX.rows("SELECT page, description FROM examples ORDER BY id")
    texts = {without_mnemonics(text): None for _, text in rows}
    own = dict(zip(texts, encoder.encode(list(texts)), strict=True))
    of_pages = encoder.encode([f"{name}: {summary[:150]}" for name, summary in pages])
    mixed = np.array(
        [own[without_mnemonics(text)] + _OF_PAGE * of_pages[page - 1] for page, text in rows]
    )
    mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
    return mixed


_SOURCES: tuple[tuple[Index, Callable[[Encoder], Vectors]], ...] = (
    (examples.INDEX, _of_examples),
    (tldr.INDEX, _of_tldr),
)


def import_model(model: str, tell: Tell = _nobody) -> int:
    """Gets the model, by name or from a folder, and gives the number of examples embedded."""
    encoder = MiniLM(model, needed_by="The model")
    return embed(encoder, encoder.folder, tell)


def refresh(*, may_download: bool, tell: Tell) -> int | None:
    """After an import, with the model in use or else the default. None if there is none to use."""
    recorded = recorded_model()
    if recorded and os.path.isdir(recorded[0]):
        return import_model(recorded[0], tell)
    return import_model(DEFAULT_MODEL, tell) if may_download else None


def embed(encoder: Encoder, folder: Path, tell: Tell = _nobody) -> int:
    """Vectors that are still right are kept."""
    try:
        same = (recorded_model() or ("", ""))[1] == encoder.identity
    except UnavailableError:
        same = False
    count, width = 0, len(encoder.encode([""])[0])
    with INDEX.building() as database:
        model = os.fsencode(folder.absolute()), encoder.identity
        database.execute("INSERT INTO model VALUES (?, ?)", model)
        for index, embedded in _SOURCES:
            if not index.exists():
                continue
            digest = _digest(index.path, index.stamp())
            if not (blocks := blocks_of(index) if same else []):
                ((size,),) = index.rows("SELECT count(*) FROM examples")
                if size > _BLOCK:
                    tell(f"The sentence model is reading {size:,} examples. It may take minutes.")
                small = (embedded(encoder) * SCALE).round().clip(-127, 127).astype("int8")
                blocks = [small[at : at + _BLOCK].tobytes() for at in range(0, len(small), _BLOCK)]
            rows = [(index.name, digest, at * _BLOCK, block) for at, block in enumerate(blocks)]
            database.executemany("INSERT INTO vectors VALUES (?, ?, ?, ?)", rows)
            count += sum(map(len, blocks)) // width
    return count
