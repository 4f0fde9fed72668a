"""Searches for the operands and flags with which one frame accounts best for a request."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import combinations, pairwise

from cliare.assist.composing.frames import Frame, Part, Slot
from cliare.assist.composing.model import Features
from cliare.assist.composing.moves import Move
from cliare.assist.composing.options import Options
from cliare.assist.composing.writing import DAY, FILES, line_of, values_of
from cliare.model.escape import for_shell

BEAM, LINES_OF_ONE = 6, 5
MOST_SWITCHES = 7
#: A move that loses more than this is not worth following.
WORST = -5.0


@dataclass(frozen=True)
class Line:
    frame: Frame
    command: str
    #: The first is the frame itself, and the last rates the line as a whole.
    moves: tuple[Move, ...]
    #: How well each token is accounted for.
    covered: tuple[float, ...]
    #: The names of the placeholders.
    missing: tuple[str, ...]
    score: float
    #: Its command is not known to change anything.
    looks: bool

    @property
    def start(self) -> Features:
        return self.moves[0].features

    @property
    def intact(self) -> bool:
        """Whether it has the flags of its frame, and no others."""
        return bool(self.moves[-1].features[f"{self.frame.source}_intact"])


@dataclass(frozen=True)
class _Draft:
    score: float
    moves: tuple[Move, ...]
    covered: tuple[float, ...]


class Filling:
    def __init__(self, frame: Frame, start: Move, options: Options) -> None:
        self.frame, self.start, self.options, self.heard = frame, start, options, options.heard
        #: A flag with several slots is as fixed as an operand.
        self.own = [part for part in frame.parts if part.flag and len(part.slots) < 2]
        # Without predictions, nothing says that the user's example works without a flag.
        if frame.source == "own" and not options.odds:
            self.own = [part for part in self.own if part.slots]
        self.fixed = [part for part in frame.parts if part not in self.own]
        self.slots = [slot for part in self.fixed for slot in part.slots]

    def promise(self) -> float:
        """A rough score, to choose the frames that are worth filling."""
        heard, model = self.heard, self.heard.model
        draft = self._with(_Draft(0, (), (0.0,) * len(heard.tokens)), self.start)
        for part in self.own:
            more = self._with(draft, self.options.flag(part, self.frame.source))
            draft = max(draft, more, key=_score)
        reach = Move({}, 0, {at: 0.6 * worth for at, worth in self.options.reach.items()})
        draft = self._with(draft, reach)
        operands = [at for at in heard.values if heard.sorts[at] != "word"]
        room = len(self.slots) + sum(bool(part.slots) for part in self.own)
        placed = sum(heard.costs[at] for at in operands[:room])
        needed = sum(not (slot.optional or slot.kind == "folder") for slot in self.slots)
        lacking = max(0, needed - len(operands)) * model.weights.get("missing", 0) / 3
        return draft.score + 0.6 * placed + lacking

    def lines(self) -> list[Line]:
        heard, options, source = self.heard, self.options, self.frame.source
        beam = [self._with(_Draft(0, (), (0.0,) * len(heard.tokens)), self.start)]
        for at in heard.values:
            placings = [
                heard.placing(at, slot, f"{self.frame.name}#{n}", self.frame.text, None)
                for n, slot in enumerate(self.slots)
            ]
            placings += [options.placing(at, part, source) for part in self.own if part.slots]
            added = filter(self._may_add, options.valued(at))
            beam = self._grown(beam, [*filter(None, placings), *added])
        switches = [options.flag(p, source) for p in self.own]
        others = filter(self._may_add, options.switches)
        switches += nlargest(MOST_SWITCHES, others, key=lambda m: self._with(beam[0], m).score)
        for move in switches:
            beam = self._grown(beam, [move])
        return nlargest(LINES_OF_ONE, map(self._finished, beam), key=lambda line: line.score)

    def _may_add(self, move: Move) -> bool:
        part = move.part
        if part is None or self.frame.rigid or any(part.key == own.key for own in self.frame.parts):
            return False
        if part is self.options.regexp and any(slot.kind == "pattern" for slot in self.slots):
            return False
        if self.start.features["previews"] and part.effect != "read":
            return False
        if part.ends:
            return not re.search(r"[>&]|\bwc\b", self.frame.example)
        # An action would come before the command that the frame ends with, and escape its test.
        return not (part.late and part.effect != "read" and self.frame.parts[-1].ends)

    def _with(self, draft: _Draft, move: Move, bonus: float = 0) -> _Draft:
        covered, score = list(draft.covered), draft.score + move.score + bonus
        for at, worth in move.cover.items():
            if worth > covered[at]:
                score += self.heard.costs[at] * (worth - covered[at])
                covered[at] = worth
        return _Draft(score, (*draft.moves, move), tuple(covered))

    def _grown(self, beam: list[_Draft], moves: list[Move]) -> list[_Draft]:
        grown = list(beam)
        for draft in beam:
            for move in moves:
                if (bonus := self._bonus(draft, move)) is not None:
                    longer = self._with(draft, move, bonus)
                    grown += [longer] if longer.score - draft.score > WORST else []
        return nlargest(BEAM, grown, key=_score)

    def _bonus(self, draft: _Draft, move: Move) -> float | None:
        """What the finished line will gain by the move. None if the draft has no room for it."""
        flag = move.part.flag if move.part else None
        same = [
            other
            for other in draft.moves[1:]
            if (other.part.flag == flag if other.part else other.slot is move.slot)
        ]
        model = self.heard.model
        if not same:
            if sum(self.options.is_mode(m.part) for m in (*draft.moves, move) if m.part) > 1:
                return None
            if move.part is None and move.slot:
                return -model.score(self._unfilled(move.slot)[1])
            bare = move.part.slots if move.part and move.at is None else ()
            return sum(model.score(self._unfilled(slot)[1]) for slot in bare)
        last = same[-1]
        if move.at is None or last.at is None or not (move.slot and move.slot.whole):
            return None
        token = self.heard.tokens[move.at]
        runs_on = last.at + 1 == move.at and (move.slot.several or move.slot.kind not in FILES)
        # A shape says how many operands there may be, where an example only shows some.
        has_room = move.part or move.slot.several or self.frame.source != "shape"
        if move.slot.kind == "pattern" and not move.part:
            has_room = self.options.regexp is not None
        is_pinned = len(same) > 1 and self._pins(same[-2], last)
        listed = token.follows == last.at and has_room
        joins = listed or (runs_on and not is_pinned) or (self._pins(last, move) and not is_pinned)
        if last.slot is not move.slot or not joins:
            return None
        return model.score(self._of_pair(last, move))

    def _pins(self, one: Move, other: Move) -> bool:
        """Whether two values are a package and its version."""
        versions = sum(self.heard.tokens[move.at or 0].is_version for move in (one, other))
        return bool(one.slot and one.slot.kind == "package") and versions == 1

    def _of_pair(self, one: Move, other: Move) -> Features:
        second = self.heard.tokens[other.at or 0]
        if one.slot is other.slot and self._pins(one, other):
            return {"pinned": 1}
        if one.slot is other.slot and one.slot:
            how = "listed" if second.follows is not None else f"run:{second.plain}"
            return {f"{how}:{one.slot.several}": 1, f"{how}:{one.slot.kind}": 1}
        listed = second.follows == one.at
        found: Features = {"listed_apart": listed, f"{self.frame.name}=listed_apart": listed}
        if one.slot and other.slot:
            found["listed_as_unlike"] = listed and one.slot.kind != other.slot.kind
        if one.slot and other.slot and None not in (one.slot.order, other.slot.order):
            found["turned_from_example"] = (other.slot.order or 0) < (one.slot.order or 0)
        elif one.slot in self.slots and other.slot in self.slots:
            turned = self.slots.index(other.slot) < self.slots.index(one.slot)
            found |= {f"turned:{listed}": turned, f"{self.frame.name}=turned@{second.role}": turned}
        return found

    def _unfilled(self, slot: Slot) -> tuple[str, Features]:
        """What becomes of a slot that the request does not fill."""
        is_operand = slot.whole and slot in self.slots
        ways = {
            "comma": any(slot in p.slots and p.long == "--delimiter" for p in self.own)
            and any(t.ending == ".csv" for t in self.heard.tokens),
            "kept": slot.default,
            "left_out": slot.optional,
            # The working folder is a safe guess only for a command that looks at it.
            "here": slot.kind in ("folder", "path") and is_operand and self.options.looks,
            "derived": slot.kind == "archive" and bool(slot.ending) and slot.whole,
            "missing": True,
        }
        way = next(way for way, able in ways.items() if able)
        place = self.slots.index(slot) if slot in self.slots else slot.name
        return way, {way: 1, f"{self.frame.name}#{place}={way}": 1}

    def _finished(self, draft: _Draft) -> Line:
        heard, moves = self.heard, draft.moves[1:]
        places: dict[Slot, list[int]] = defaultdict(list)
        for move in moves:
            if move.slot and move.at is not None:
                places[move.slot].append(move.at)
        flags = list(dict.fromkeys(move.part for move in moves if move.part))
        owners = {slot: part.flag for part in (*flags, *self.fixed) for slot in part.slots}
        values = {slot: self._values(slot, at, owners[slot]) for slot, at in places.items()}
        whole: Features = defaultdict(float)
        for name, value in self._of_whole(moves, flags, draft.covered):
            whole[name] += value
        missing = []
        recurses = self.options.searches and any(part.long == "--recursive" for part in flags)
        for slot in (slot for slot in owners if slot not in places):
            way, features = self._unfilled(slot)
            words = self._stand_in(slot, way, places)
            if words is None:
                missing.append(slot.name)
                features = {"missing": 1} if way != "missing" else features
            if words == [] and slot.kind in FILES and recurses:
                words = ["."]
            values[slot] = [f"{{{{{slot.name}}}}}"] if words is None else words
            whole["reads_input"] += way == "left_out" and slot.kind == "file" and not flags
            for name, value in features.items():
                whole[name] += value
        for one, other in pairwise(move for move in moves if move.at is not None):
            for name, value in self._of_pair(one, other).items():
                whole[name] += value
        for names, worth in zip(heard.losses, draft.covered, strict=True):
            for name in names:
                whole[name] += 1 - worth
        times = (heard.tokens[at] for each in places.values() for at in each)
        by_minutes = any(token.kind == "time" and int(token.value) % DAY for token in times)
        written = [*flags, *(part for part in self.fixed if part.flag)]
        command = line_of(self.frame, written, values, by_minutes)
        moves = (*draft.moves, heard.move(whole, {}))
        score = sum(move.score for move in moves)
        looks = self.options.looks and all(part.effect == "read" for part in flags)
        return Line(self.frame, command, moves, draft.covered, tuple(missing), score, looks)

    def _values(self, slot: Slot, places: Sequence[int], flag: str) -> list[str]:
        """Several patterns cannot be one operand, so each is given with the flag for a pattern."""
        words, regexp = values_of(slot, places, self.heard.request, flag), self.options.regexp
        if slot.kind == "pattern" and words[1:] and regexp and not flag:
            return [f" {regexp.flag} ".join(["", *words])]
        return words

    def _stand_in(self, slot: Slot, way: str, places: Mapping[Slot, list[int]]) -> list[str] | None:
        """None for a placeholder."""
        if way == "derived":
            tokens = [self.heard.tokens[at] for each in places.values() for at in each]
            name = os.path.basename(tokens[0].value.rstrip("/")) if len(tokens) == 1 else ""
            return [for_shell([name + slot.ending])] if name[:1].isalnum() else None
        words = {"kept": [for_shell([slot.sample])], "left_out": [], "here": ["."], "comma": [","]}
        return words.get(way)

    def _of_whole(
        self, moves: Sequence[Move], flags: Sequence[Part], covered: Sequence[float]
    ) -> Iterator[tuple[str, float]]:
        source, name, shares = self.frame.source, self.frame.name, self.options.shares
        intact = set(flags) == set(self.own)
        yield f"{source}_intact", intact
        yield f"{source}_intact_behind", intact * self.start.features[f"{source}_behind"]
        yield "flagless", not flags and bool(shares) and sum(shares.values()) / 2
        modeless = self.options.needs_mode and not any(map(self.options.is_mode, flags))
        yield from (("modeless", modeless), (f"{name}=modeless", modeless))
        yield (
            "format_lacking",
            bool(self.heard.formats - {p.long for p in flags})
            and any(part.long == "--create" for part in flags),
        )
        if self.options.odds:
            pairs = zip(self.heard.losses, covered, strict=True)
            yield "lost_beside_predictions", sum(1 - worth for names, worth in pairs if names)
        yield "bare", not moves and bool(self.slots)
        claims = Counter(at for m in (self.start, *moves) for at, w in m.cover.items() if w > 0.5)
        switches = (move for move in moves if move.at is None)
        yield (
            "idle",
            sum(all(claims[at] > 1 for at, w in m.cover.items() if w > 0.5) for m in switches),
        )
        values = {move.at for move in moves}
        yield (
            "value_reused",
            sum(w for m in moves for at, w in m.cover.items() if at in values - {m.at}),
        )
        plain = (at for at in values if at and self.heard.sorts[at] == "word")
        yield "flag_word_as_value", sum(self.options.reach.get(at, 0) for at in plain)
        yield "name_as_value", sum(self.start.cover.get(at or 0, 0) >= 0.9 for at in values if at)
        for move in moves:
            if move.slot in self.slots and move.at is not None:
                sort = f"{self.slots.index(move.slot)}:{self.heard.sorts[move.at]}"
                yield f"{name}={sort}", not flags
                for part in flags:
                    yield f"{name}={sort} {part.key}", 1
                    yield f"{self.heard.sorts[move.at]} {part.long}", part.long == "--recursive"
        for one, other in combinations(sorted(part.key for part in flags), 2):
            yield f"{name}={one} with {other}", 1
            apart = (one, other) not in self.options.together
            yield "shown_apart", apart * min(shares.get(one, 0), shares.get(other, 0))


def _score(draft: _Draft) -> float:
    return draft.score
