"""Finds the frames that are nearest to a request, in tldr and in the user's examples."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import TYPE_CHECKING

from cliare.assist.composing.everyday import EVERYDAY
from cliare.assist.composing.frames import Frame
from cliare.assist.composing.from_examples import of_example, of_page
from cliare.assist.composing.from_shapes import shaped
from cliare.assist.effects import destroys
from cliare.assist.knowledge import examples, examples_vectors, tldr
from cliare.assist.knowledge.examples_steps import steps_of
from cliare.assist.knowledge.index import Index, any_of, marks
from cliare.assist.notices import notify
from cliare.assist.programs import BUILTINS
from cliare.assist.request import Request
from cliare.model.errors import CliareError
from cliare.surface.embeddings import Encoder, MiniLM

if TYPE_CHECKING:
    from cliare.surface.embeddings import Vectors

NEAREST_EXAMPLES = 24
NEAREST_PAGES = 5
#: With fewer examples than this, what is predicted from them is noise.
FEWEST_TO_PREDICT = 200
_MATCHES = 400
#: What the best match by words counts for, beside a cosine.
_BY_WORDS = 0.3


@dataclass(frozen=True)
class Hit:
    frame: Frame
    #: BM25, as a share of the best in its source.
    lexical: float = 0
    #: 0 without the sentence model.
    cosine: float = 0
    #: It destroys nothing, though the request does, and may show what would be affected.
    previews: bool = False

    @property
    def nearness(self) -> float:
        return _BY_WORDS * self.lexical + self.cosine


@dataclass
class Found:
    hits: list[Hit] = field(default_factory=list)
    #: The log odds of each utility and flag, by the user's examples.
    odds: dict[str, float] = field(default_factory=dict)
    by_meaning: bool = False


class _Scores:
    """How near the rows of an index are to a request. Rows are counted from 0."""

    def __init__(self, ranks: Sequence[tuple[int, float]], cosines: Sequence[float]) -> None:
        best = min((rank for _, rank in ranks), default=-1)
        self.lexical = {row: rank / min(best, -1e-9) for row, rank in ranks}
        self.cosines = cosines
        least = max(cosines, default=0) * 0.7
        rows = {*self.lexical, *(row for row, cosine in enumerate(cosines) if cosine > least)}
        self.best = sorted(rows, key=lambda row: (-self._nearness(row), row))

    def of(self, row: int) -> tuple[float, float]:
        return self.lexical.get(row, 0), self.cosines[row] if self.cosines else 0

    def _nearness(self, row: int) -> float:
        lexical, cosine = self.of(row)
        return _BY_WORDS * lexical + cosine


class Retriever:
    """Keeps the model and the vectors, and loads them again when an index has been rebuilt."""

    def __init__(self) -> None:
        self._stamps: object = None
        self.encoder: Encoder | None = None
        self._vectors: dict[str, Vectors | None] = {}
        #: The page of each tldr example, if it is for this system.
        self._pages: list[str | None] = []
        self._labels: list[str] = []
        self._utilities: list[str] = []

    def search(self, request: Request, programs: Collection[str], likely: Iterable[str]) -> Found:
        """`likely` names the commands whose pages are read, whatever their words."""
        self.refresh()
        found = Found(by_meaning=self.encoder is not None)
        vector = self.encoder.encode([request.masked])[0] if self.encoder else None
        if self._utilities:
            if len(self._utilities) >= FEWEST_TO_PREDICT:
                found.odds = examples.odds_for(request, self._labels)
            scores = self._scores(examples.INDEX, "rowid", "1, 0.5", request.text, vector)
            found.hits += self._examples(scores, found.odds, request)
        if self._pages:
            scores = self._scores(tldr.INDEX, "rowid - 1", "2, 0.7, 1", request.wording, vector)
            found.hits += self._tldr(scores, programs, likely)
        return found

    def _scores(
        self, index: Index, row: str, weights: str, text: str, vector: Vectors | None
    ) -> _Scores:
        sql = f"SELECT {row}, bm25(words, {weights}) AS score FROM words WHERE words MATCH ?"
        ranks = index.rows(f"{sql} ORDER BY score LIMIT ?", [any_of(text), _MATCHES])
        stored = self._vectors.get(index.name)
        if vector is None or stored is None:
            return _Scores(ranks, ())
        return _Scores(ranks, examples_vectors.cosines(stored, vector))

    def _examples(self, scores: _Scores, odds: dict[str, float], request: Request) -> list[Hit]:
        firsts = nlargest(3, (label for label in odds if label[0] == "^"), key=odds.__getitem__)
        each = [[row for row in scores.best if self._utilities[row] == x[1:]] for x in firsts]
        near = [*scores.best[:NEAREST_EXAMPLES], *(row for rows in each for row in rows[:4])]
        further = each[0][:_MATCHES] if each and request.destroys else []
        sql = (
            f"SELECT id, request, command, origin FROM examples WHERE id IN {marks(near + further)}"
        )
        found = {row[0]: row[1:] for row in examples.INDEX.rows(sql, near + further)}
        alone = (row for row in further if len(steps_of(found[row][1])) == 1)
        preview = next((row for row in alone if not destroys(found[row][1], request.cwd)), None)
        frames = (
            (row, of_example(*found[row], shaped(self._utilities[row])))
            for row in found
            if row in near or row == preview
        )
        return [Hit(frame, *scores.of(row), row == preview) for row, frame in frames if frame]

    def _tldr(self, scores: _Scores, programs: Collection[str], likely: Iterable[str]) -> list[Hit]:
        names = [*dict.fromkeys(filter(None, (self._pages[row] for row in scores.best)))]
        at_hand = [name for name in names if name.split(" ")[0] in programs or name in BUILTINS]
        everyday = [name for name in names if name.split(" ")[0] in EVERYDAY]
        wanted = [*likely, *at_hand[:NEAREST_PAGES], *everyday[:NEAREST_PAGES]]
        pages = filter(None, (tldr.page_for(name.split(" ")) for name in dict.fromkeys(wanted)))
        return [
            Hit(frame, *scores.of(example.row))
            for page in dict.fromkeys(pages)
            for example, frames in zip(
                page.examples, of_page(page, shaped(page.name.split(" ")[0])), strict=True
            )
            for frame in frames
        ]

    def refresh(self) -> None:
        stamps = [index.stamp() for index in (examples.INDEX, tldr.INDEX, examples_vectors.INDEX)]
        if stamps == self._stamps:
            return
        self._stamps = None
        self.encoder = self._encoder()
        self._labels, self._utilities = examples.labels_and_utilities() if stamps[0] else ([], [])
        self._pages = tldr.pages_of_examples() if stamps[1] else []
        sizes = {examples.INDEX: len(self._utilities), tldr.INDEX: len(self._pages)}
        self._vectors = {
            index.name: examples_vectors.vectors_of(index, size)
            for index, size in sizes.items()
            if size and self.encoder
        }
        if any(vectors is None for vectors in self._vectors.values()):
            notify("An index is newer than its vectors. Run: cliare assist index model")
            self.encoder = None
        self._stamps = stamps

    def _encoder(self) -> Encoder | None:
        """Only ever from a folder, so nothing is downloaded."""
        try:
            if (recorded := examples_vectors.recorded_model()) is None:
                return None
            folder, identity = recorded
            if self.encoder and self.encoder.identity == identity:
                return self.encoder
            if (
                os.path.isdir(folder)
                and (model := MiniLM(folder, "The model")).identity == identity
            ):
                return model
            why = f"The model in {folder} is gone or has changed. Run: cliare assist index model"
        except CliareError as error:
            why = str(error)
        notify(f"Examples are found by their words alone. {why}")
        return None
