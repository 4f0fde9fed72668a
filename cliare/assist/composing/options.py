"""The flags that one command may be given for a request."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from heapq import nlargest
from itertools import combinations

from cliare.assist.composing.frames import Frame, Part, Text, merge, slot_named
from cliare.assist.composing.from_shapes import shaped
from cliare.assist.composing.model import Features
from cliare.assist.composing.moves import Cover, Listener, Move
from cliare.assist.english import english
from cliare.effects.commands import command_effect

MOST_VALUED = 3
#: What the shell can do with the output of any command.
COUNTED = Part(("| wc -l",), "| wc -l", "", "| wc -l", {"count": 1}, ends=True)
SAVED = Part(("> ", slot_named("output_file")), ">", "", ">", {"save": 1, "write": 0.8}, ends=True)


class Options:
    """The flags that a command may be given, from its examples and its shape."""

    def __init__(self, heard: Listener, frames: Sequence[Frame], odds: Mapping[str, float]) -> None:
        self.heard, self.odds, self.head = heard, odds, frames[0].head
        self.name = frames[0].name
        examples = [frame for frame in frames if frame.source != "shape"]
        shown = [part for frame in examples for part in frame.parts if part.flag]
        self.shares = {k: n / len(examples) for k, n in Counter(p.key for p in shown).items()}
        self.together = {
            pair
            for frame in examples
            for pair in combinations(sorted(part.key for part in frame.parts), 2)
        }
        tool = shaped(self.head[0])
        self.command = tool.catalog.commands.get(self.head[1:]) if tool else None
        summary = (examples or frames)[0].description
        guessed = command_effect(self.head[1:], summary, self.head[0]).effect
        self.effect = self.command.effect if self.command else guessed
        known = tool.options(self.head[1:]) if tool else shown
        self.needs_mode = len(english().modes.intersection(part.long for part in known)) > 2
        operands = (slot for f in frames for p in f.parts if not p.flag for slot in p.slots)
        self.searches = any(slot.kind == "pattern" for slot in operands)
        self.looks = self.effect in ("read", "unknown")
        self.parts: dict[tuple[str, bool], Part] = {}
        self.texts: dict[str, Text] = defaultdict(dict)
        self.regexp = next((part for part in known if part.long == "--regexp"), None)
        saves = any(t.role in ("to", "named") and t.kind == "file" for t in heard.tokens)
        endings = (COUNTED, *[SAVED] * saves) if self.looks else ()
        for part in (*shown, *(known if tool else ()), *endings):
            tied = heard.ties.get(f"{self.name} {part.key}", 0) + heard.ties.get(part.long, 0)
            said = not heard.senses.keys().isdisjoint(part.text) or part.flag in heard.request.text
            said = (
                said or part.long in (*heard.formats, "--recursive") or part.long in english().modes
            )
            if (
                part.key in self.shares
                or said
                or tied > 0
                or self._odds(part) > -3
                or _speaks(part)
            ):
                merge(self.texts[part.key], part.text)
                if len(part.slots) < 2 and all(slot.whole for slot in part.slots):
                    self.parts.setdefault((part.key, bool(part.slots)), part)
        self.flag = cache(self._flag)
        self.valued = cache(self._valued)

    def is_mode(self, part: Part) -> bool:
        """Tells whether it is one of the flags of which the command needs exactly one."""
        return self.needs_mode and part.long in english().modes

    def _odds(self, part: Part) -> float:
        each = (self.odds.get(f"{self.head[0]} {flag}", -6) for flag in part.flag.split(" "))
        return sum(max(odds, -6) for odds in each)

    def _flag(self, part: Part, source: str = "") -> Move:
        """`source` is that of the frame, if the frame has the flag itself."""
        sorts = set(self.heard.sorts)
        in_folders = bool(sorts & {"folder", "here"}) or not sorts & {"file", "glob"}
        more: Features = {
            f"recurses:{in_folders}": self.searches and part.long == "--recursive",
            "flag_is_mode": self.is_mode(part),
            f"flag_in:{source}": 1,
            "flag_unshown": part.key not in self.shares,
            "flag_share": self.shares.get(part.key, 0),
            "flag_beside_predictions": bool(self.odds),
            "flag_predicted": f"+{self.head[0]}" in self.odds and self._odds(part) / 5,
        }
        return self.heard.flag(self.name, part, self.texts[part.key], more)

    @cached_property
    def switches(self) -> list[Move]:
        return [self.flag(part) for part in self.parts.values() if not part.slots]

    @cached_property
    def reach(self) -> Cover:
        """What any of the flags could account for."""
        text: Text = {}
        for each in self.texts.values():
            merge(text, each)
        return self.heard.cover(text)

    def placing(self, at: int, part: Part, source: str = "") -> Move | None:
        where, text = f"{self.name} {part.flag}", self.texts[part.key]
        return self.heard.placing(at, part.slots[0], where, text, self.flag(part, source))

    def _valued(self, at: int) -> list[Move]:
        sort, moves = self.heard.sorts[at], []
        for part in (part for part in self.parts.values() if part.slots):
            flag = self.flag(part)
            near = any(abs(other - at) < 4 for other in flag.cover)
            tied = self.heard.ties.get(flag.labels[0], 0) > 0
            if near or tied or (sort != "word" and (part.key in self.shares or _speaks(part))):
                moves.append(self.placing(at, part))
        costs = self.heard.costs
        return nlargest(
            MOST_VALUED,
            filter(None, moves),
            key=lambda move: move.score + sum(costs[at] * w for at, w in move.cover.items()),
        )


def _speaks(part: Part) -> bool:
    """A value can call for this flag by its look, though no word names the flag."""
    kinds = ("archive", "glob", "time", "size", "folder", "url")
    return part is SAVED or any(slot.kind in kinds or slot.choices for slot in part.slots)
