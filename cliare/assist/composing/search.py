"""Finds the best lines for a request: the likeliest frames, then their operands and flags."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from math import exp, log, log1p

from cliare.assist.composing.everyday import EVERYDAY
from cliare.assist.composing.filling import Filling, Line
from cliare.assist.composing.frames import Frame, Text, merge
from cliare.assist.composing.from_shapes import shaped
from cliare.assist.composing.model import Features
from cliare.assist.composing.moves import Listener, Move
from cliare.assist.composing.options import Options
from cliare.assist.composing.retrieval import Found, Hit, Retriever
from cliare.assist.english import english
from cliare.assist.programs import BUILTINS

MOST_COMMANDS, MOST_FRAMES, FRAMES_OF_ONE = 7, 16, 5
MOST_SHAPED = 10
#: The log odds of what was too rare in the user's examples to be predicted.
RARE = -6.0
_USING = ("with", "using", "use", "via")


def found_for(
    heard: Listener, retriever: Retriever, programs: Collection[str], learned: Iterable[str]
) -> Found:
    named = [t.word for t in heard.tokens if t.term and (t.word in programs or t.word in EVERYDAY)]
    commands = (label for label in heard.ties if label.startswith("$"))
    likely = [label[1:] for label in nlargest(7, commands, key=heard.ties.__getitem__)]
    found = retriever.search(heard.request, programs, [*named, *likely])
    rough = []
    for tool in filter(None, (shaped(name) for name in learned if name in programs)):
        covers: dict[tuple[str, ...], dict[int, float]] = defaultdict(dict)
        for term, places in heard.senses.items():
            for path, worth in tool.commands.get(term, {}).items():
                for at, sureness in places.items():
                    covers[path][at] = max(covers[path].get(at, 0), worth * sureness)
        for path in tool.texts:
            gain = sum(heard.costs[at] * worth for at, worth in covers.get(path, {}).items())
            tied = sum(heard.ties.get(label, 0) for label in _labels((tool.name, *path)))
            rough.append((gain + tied - 0.3 * len(path), tool, path))
    for _, tool, path in nlargest(MOST_SHAPED, rough, key=lambda each: each[0]):
        found.hits += map(Hit, tool.frames(path))
    found.hits = [hit for hit in found.hits if not _lacks_plug_in(hit.frame.head, programs)]
    return found


def _lacks_plug_in(head: Sequence[str], programs: Collection[str]) -> bool:
    """Tells whether a learned program has no such subcommand, and no other program adds it."""
    tool = shaped(head[0])
    known = {*tool.catalog.children(()), *tool.catalog.aliases(())} if tool else set()
    return bool(known and head[1:]) and head[1] not in known and "-".join(head[:2]) not in programs


def _labels(head: Sequence[str]) -> tuple[str, ...]:
    whole = f"${' '.join(head)}"
    return (whole, f"+{head[0]}", f">{head[-1]}") if len(head) > 1 else (whole,)


class Search:
    def __init__(self, heard: Listener, found: Found, programs: Collection[str]) -> None:
        self.heard, self.found, self.programs = heard, found, programs
        self.by_command: dict[str, list[Hit]] = defaultdict(list)
        for hit in found.hits:
            self.by_command[hit.frame.name].append(hit)
        own = [hit for hit in found.hits if hit.frame.source == "own"]
        self.nearest = {
            source: max((h.nearness for h in found.hits if h.frame.source == source), default=0)
            for source in ("own", "tldr", "shape")
        }
        self.votes: Counter[str] = Counter()
        for hit in own:
            self.votes[hit.frame.head[0]] += exp(15 * (hit.nearness - self.nearest["own"]))  # type: ignore[assignment]
        #: For each utility, how unlikely it is to have no flag.
        self.without: Features = defaultdict(float)
        for label, odds in found.odds.items():
            self.without[label.partition(" ")[0]] += log1p(exp(odds))
        firsts = (odds for label, odds in found.odds.items() if label[0] == "^")
        self.likeliest = max(firsts, default=0)
        self.named = {token.word for token in heard.tokens if token.term} & {*programs}

    def lines(self) -> list[Line]:
        """Best first."""
        rough: dict[str, list[tuple[float, Filling]]] = {}
        previews: list[Filling] = []
        for name, hits in self.by_command.items():
            options = Options(self.heard, [hit.frame for hit in hits], self.found.odds)
            shared, text = self._of_command(hits, options)
            fillings = [Filling(h.frame, self._start(h, shared, text), options) for h in hits]
            previews += (each for each, hit in zip(fillings, hits, strict=True) if hit.previews)
            rated = ((filling.promise(), filling) for filling in fillings)
            rough[name] = nlargest(FRAMES_OF_ONE * (1 + bool(self.votes)), rated, key=_first)
        commands = nlargest(MOST_COMMANDS, rough.values(), key=lambda rated: rated[0][0])
        chosen = [rated[0] for rated in commands]
        others = (pair for rated in commands for pair in rated[1:])
        chosen += nlargest(MOST_FRAMES - len(chosen), others, key=_first)
        filled = dict.fromkeys([*(filling for _, filling in chosen), *previews])
        lines = (line for filling in filled for line in filling.lines())
        return sorted(lines, key=lambda line: -line.score)

    def _of_command(self, hits: Sequence[Hit], options: Options) -> tuple[Features, Text]:
        """The features that all of a command's frames have, and what describes them all."""
        heard, head, odds = self.heard, hits[0].frame.head, self.found.odds
        text: Text = {}
        for hit in hits:
            is_own = hit.frame.source == "own"
            merge(text, {term: w * (0.4 if is_own else 0.6) for term, w in hit.frame.text.items()})
        if tool := shaped(head[0]):
            merge(text, {term: 0.3 for term in heard.senses if term in tool.commands})
        words = [token.word for token in heard.tokens]
        verb = heard.tokens[heard.request.verb or 0]
        first = odds.get(f"^{head[0]}", RARE)
        path = english().terms(" ".join(head[1:]))
        return {
            "program_named": head[0] in self.named,
            "program_first": words[0] == head[0],
            "program_used": any(a in _USING and b == head[0] for a, b in pairwise(words)),
            "other_named": bool(self.named) and head[0] not in self.named,
            "everyday": head[0] in EVERYDAY,
            "absent": head[0] not in self.programs and head[0] not in BUILTINS,
            "learned": options.command is not None,
            "subcommand": len(head) - 1,
            "subcommand_unsaid": sum(term not in heard.senses for term in path),
            "subcommand_typed": len(head) > 1 and head[-1] in words,
            "subcommand_is_verb": len(head) > 1 and head[-1] == verb.word,
            f"{options.effect}:{'destroy' if heard.request.destroys else heard.request.reads}": 1,
            f"best_lexical:{self.found.by_meaning}": max(hit.lexical for hit in hits),
            "best_cosine": max(h.cosine - self.nearest[h.frame.source] / 2 for h in hits)
            * self.found.by_meaning,
            "predicted": bool(odds) and max(first, -9) / 5,
            "predicted_chance": bool(odds) and 1 / (1 + exp(-first)),
            "predicted_best": bool(odds) and first == self.likeliest,
            "votes": self.votes[head[0]] / (self.votes.total() or 1),
        }, text

    def _start(self, hit: Hit, shared: Features, known: Text) -> Move:
        heard, frame, source = self.heard, hit.frame, hit.frame.source
        own = heard.cover(frame.text)
        cover = heard.cover(known)
        merge(cover, own)  # type: ignore[arg-type]
        literals = [text for text in frame.literals if text not in heard.request.text]
        odds = self.found.odds
        features = shared | {
            source: 1,
            f"{source}_lexical:{self.found.by_meaning}": hit.lexical,
            f"{source}_cosine": hit.cosine,
            f"{source}_behind": self.nearest[source] - hit.nearness,
            f"{source}_unsaid": log1p(len(heard.unsaid(frame.text, 0.8))),
            f"{source}_literals": log1p(len(literals)),
            f"{source}_steps": log(len(frame.steps)),
            f"{source}_flags": sum(bool(part.flag) for part in frame.parts),
            f"{source}_slots": sum(len(part.slots) for part in frame.parts),
            f"{source}_rigid": frame.rigid,
            "own_beside_others": source == "own" and not odds,
            "steps_predicted": bool(odds) and self._likelihood(frame) / 5,
            "verb_heard": own.get(heard.request.verb or 0, 0),
            "unheard": not own,
            "previews": hit.previews,
            "contradicts": heard.contradicts(frame.text),
        }
        labels = (*_labels(frame.head), *_literal_labels(frame))
        return heard.move(features, cover, labels)

    def _likelihood(self, frame: Frame) -> float:
        """The log of the predicted chance of a frame's utilities and its fixed flags."""
        movable = {part.flag.rpartition(" ")[2] for part in frame.parts}
        labels = [f"+{step.utility}" for step in frame.steps[1:]]
        labels += [f"{s.utility} {flag}" for s in frame.steps for flag in s.flags - movable]
        absent = sum(self.without[step.utility] for step in frame.steps)
        return sum(max(self.found.odds.get(label, RARE), RARE) for label in labels) - absent


def _literal_labels(frame: Frame) -> Iterator[str]:
    for text in frame.literals:
        yield f"{frame.name} {text[:30]}"


def _first(pair: tuple[float, Filling]) -> float:
    return pair[0]
