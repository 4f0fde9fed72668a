"""Each thing that a line can make of a request's words, with the features that rate it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from math import log1p

from cliare.assist.composing.frames import Part, Slot, Text
from cliare.assist.composing.model import Features, Model
from cliare.assist.composing.writing import can_take
from cliare.assist.english import NO, english
from cliare.assist.knowledge import tldr
from cliare.assist.request import Request, Token
from cliare.surface.terms import stem

#: How well something accounts for each token, by its place.
Cover = dict[int, float]
SYNONYM, SHORTENED = 0.7, 0.6


@dataclass(frozen=True, eq=False)
class Move:
    """A flag, a token put in a slot, or both."""

    features: Features
    score: float
    cover: Cover = field(default_factory=dict)
    #: The commands and flags that it brings, which the model ties to words.
    labels: tuple[str, ...] = ()
    part: Part | None = None
    slot: Slot | None = None
    at: int | None = None


class Listener:
    """A request as the model hears it."""

    def __init__(self, request: Request, model: Model) -> None:
        self.request, self.tokens, self.model = request, request.tokens, model
        #: How many tldr examples have each word. One that is common is seldom a name.
        self.common = tldr.counts_of([token.word for token in self.tokens if token.term])
        self.sorts = [self._sort(at) for at in range(len(self.tokens))]
        self.cues = [self._cues(at) for at in range(len(self.tokens))]
        self.all_cues = sorted({"", *(cue for cues in self.cues for cue in cues)})
        self.ties = model.ties_of(self.all_cues)
        #: The features of each token that is not accounted for, and what they cost.
        self.losses = [self._losses(at) for at in range(len(self.tokens))]
        self.costs = [max(0.0, -model.score(dict.fromkeys(names, 1))) for names in self.losses]
        self.senses: dict[str, Cover] = {}
        for at in range(len(self.tokens)):
            for term, sureness in self._senses(at).items():
                self.senses.setdefault(term, {})[at] = sureness
        self.phrases = {at: token.means for at, token in enumerate(self.tokens) if token.means}
        #: The flag for the compression of an archive that is yet to be made.
        self.formats = {
            f"--{english().formats[token.ending]}"
            for token, sort in zip(self.tokens, self.sorts, strict=True)
            if sort == "archive" and not token.found
        } - {"--tar"}
        self.values = [at for at, token in enumerate(self.tokens) if _may_be_value(token, at)]
        self.of_value = cache(self._of_value)

    def _near(self, at: int) -> tuple[str, str]:
        before = self.tokens[at - 1] if at else Token("^", plain=True)
        ends = at + 1 == len(self.tokens) or self.tokens[at].comma
        after = Token("$", plain=True) if ends else self.tokens[at + 1]
        return before.word if before.plain else "_", after.word if after.plain else "_"

    def _sort(self, at: int) -> str:
        token, (before, after) = self.tokens[at], self._near(at)
        if token.ending in english().formats and token.kind != "glob":
            return "zip" if token.ending == ".zip" else "archive"
        if token.is_version:
            return "version"
        if token.value in (".", "~", "/") and token.plain:
            return "here"
        nouns = english().kinds["folder"]
        if before in ("called", "named"):
            before = self._near(at - 1)[0]
        noun = (after in nouns and before == "the") or before in nouns
        named = noun and token.kind in ("word", "text", "path") and (token.term or not token.plain)
        if token.found == "folder" or named or (token.kind == "path" and token.value[-1] == "/"):
            return "folder"
        return "quoted" if token.quoted and token.kind == "text" else token.kind

    def _cues(self, at: int) -> list[str]:
        """What of a token may be tied to a command or a flag."""
        token, sort, known = self.tokens[at], self.sorts[at], english()
        said = stem(token.word) if token.plain else f":{sort}"
        if token.word in known.determiners - {"all", "each", "every"}:
            return []
        earlier = (t for t in reversed(self.tokens[:at]) if t.word not in known.determiners)
        previous = next(earlier, Token("^", plain=True))
        lead = stem(previous.word) if previous.plain else "_"
        cues = [f"no {said}" if token.denial is not None else said, f"{lead} {said}"]
        if token.means:
            cues.append(f"#{' '.join(token.means)}")
        if at == self.request.verb:
            cues += [f"~{term}" for term in (token.term, *known.synonyms.get(token.term, ()))]
        if sort != "word":
            cues += [f":{sort}", f"{token.role}:{sort}{token.sign}"]
        if token.ending:
            cues += [token.ending, f"{token.ending}:{token.found}"]
        if sort in ("text", "quoted") and re.search(r"\||[\])][+{]", token.text):
            cues.append(":regex")
        return cues

    def _losses(self, at: int) -> tuple[str, ...]:
        token = self.tokens[at]
        if not token.plain or (token.found and token.role and not token.term):
            return "lost:operand", f"lost:{self.sorts[at]}"
        if token.means:
            first = not at or self.tokens[at - 1].means != token.means
            return ("lost:phrase", f"lost={' '.join(token.means)}") * first
        if not token.term:
            return ()
        sort = "denial" if token.denies else "verb" if at == self.request.verb else self.sorts[at]
        return "lost:plain", f"lost:~{sort}", f"lost:{_weight(token)}", f"lost={token.term}"

    def _senses(self, at: int) -> Text:
        token, known = self.tokens[at], english()
        if token.means:
            own = {token.term: SHORTENED} if token.term not in ("", NO) else {}
            synonyms = known.synonyms.get(" ".join(token.means), ())
            return own | dict.fromkeys(synonyms, SYNONYM) | dict.fromkeys(token.means, 1)
        # "The first line" is not what prints the first ten.
        if token.kind == "number":
            return {token.value: 1}
        if not token.term:
            return {stem(token.word): 1} if token.text.isalnum() and not token.plain else {}
        word, (before, after) = token.word, self._near(at)
        senses = dict.fromkeys(map(stem, (word[:n] for n in range(3, len(word) - 2))), SHORTENED)
        senses |= dict.fromkeys(known.synonyms.get(token.term, ()), SYNONYM)
        spelt = (*re.split("[-.]", word), word.replace("-", ""), word + after, before + word)
        return senses | dict.fromkeys((*map(stem, spelt), token.term), 1)

    def cover(self, text: Text) -> Cover:
        found: Cover = {}
        for term in self.senses.keys() & text.keys():
            for at, sureness in self.senses[term].items():
                found[at] = max(found.get(at, 0), sureness * text[term])
        for at, terms in self.phrases.items():
            if len(terms) > 1 and at in found:
                worths = [text.get(term, 0) for term in terms]
                found[at] = sum(worths) / len(worths) * (1 if all(worths) else 0.5)
        # "Without extracting" is no reason to extract.
        return {
            at: worth
            for at, worth in found.items()
            if self.tokens[at].denial is None or is_negative(text)
        }

    def contradicts(self, text: Text) -> bool:
        denied = (token.term for token in self.tokens if token.denial is not None)
        return not is_negative(text) and any(text.get(term, 0) >= 0.8 for term in denied)

    def unsaid(self, text: Text, least: float) -> list[str]:
        return [term for term, worth in text.items() if worth >= least and term not in self.senses]

    def move(
        self, features: Features, cover: Cover, labels: tuple[str, ...] = (), **where: object
    ) -> Move:
        score = self.model.score(features) + sum(self.ties.get(label, 0) for label in labels)
        return Move(features, score, cover, labels, **where)  # type: ignore[arg-type]

    def flag(self, head: str, part: Part, text: Text, more: Features) -> Move:
        """`text` is all that is known of the flag, from any source."""
        cover = self.cover(text)
        typed = [at for at, t in enumerate(self.tokens) if t.text in (part.flag, part.long)]
        name = [term for term, worth in text.items() if worth == 1]
        said = sum(max(self.senses.get(term, {0: 0}).values()) for term in name)
        negative = text.get(NO, 0) >= 0.8
        features = {
            "flag": 1,
            "flag_short": len(part.flag) == 2,
            "flag_valued": bool(part.slots),
            "flag_unheard": not (cover or typed),
            "flag_name_said": 1 if typed else said / max(len(name), 1),
            "flag_name_whole": bool(name) and said == len(name),
            "flag_name_long": len(name) > 1 and said == len(name),
            "flag_unsaid": log1p(len(self.unsaid(text, 0.7))),
            "flag_denies_unasked": negative and NO not in self.senses,
            "flag_contradicts": self.contradicts(text),
            "flag_destroys_unasked": part.effect == "destructive" and not self.request.destroys,
            "flag_is_format": part.long in self.formats,
            "flag_light": bool(cover)
            and all(self.tokens[at].term in english().light for at in cover),
            f"mode_is_verb:{part.long in english().modes}": cover.get(self.request.verb or 0, 0),
            "flag_acts": part.effect != "read",
            f"ending:{bool(part.slots)}": part.ends,
        }
        labels = (f"{head} {part.key}", *[part.long] * (part.long[:2] == "--" or part.ends))
        return self.move(features | more, cover | dict.fromkeys(typed, 1), labels, part=part)

    def _of_value(self, at: int) -> Features:
        token, (before, after) = self.tokens[at], self._near(at)
        if not token.plain:
            return {"operand": 1}
        if self.sorts[at] not in ("word", "folder", "file"):
            return {f"said_in_words:{self.sorts[at]}": 1, f"plain={token.term}": 1}
        return {
            "plain": 1,
            "plain_found": bool(token.found),
            "plain_inflected": token.word.endswith(("ly", "ing", "ed")),
            "plain_plural": token.word.endswith("s"),
            f"plain_{_weight(token)}": not token.found,
            "plain_counted": bool(self.common) and not token.found,
            "plain_count": log1p(self.common.get(token.word, 0)) / 4 * (not token.found),
            "plain_is_noun": token.word in english().kinds["folder"] | english().kinds["file"],
            "plain_is_verb": at == self.request.verb,
            f"plain_role:{token.role}": 1,
            f"plain_after:{before}": 1,
            f"plain_before:{after}": 1,
            f"plain={token.term}": 1,
        }

    def placing(
        self, at: int, slot: Slot, where: str, text: Text, flag: Move | None
    ) -> Move | None:
        """A token in a slot. `where` names the slot, and `text` tells of its flag or command."""
        token, sort = self.tokens[at], self.sorts[at]
        if not can_take(slot, token):
            return None
        nouns = slot.terms | _nouns(slot.kind) | _nouns(sort) | {sort}
        near = [o for o in (at - 2, at - 1, at + 1) if 0 < o < len(self.tokens)]
        named = [other for other in near if self.tokens[other].term in nouns]
        names = [f"{sort}>{slot.kind}", f"{token.role}@{slot.kind}", f"{sort}>>{bool(flag)}"]
        names += [f"{where}={mark}" for mark in ("", sort, f"@{token.role}", f"!{token.found}")]
        names += [f"{mark}@@{term}" for term in slot.terms for mark in (token.role, f"!{sort}")]
        names.append(f"{where}={token.ending}")
        names.append(f"{token.found}!{token.plain}>{slot.kind}")
        features: Features = dict.fromkeys(names, 1)
        features |= self.of_value(at)
        features |= {
            "noun": any(
                self.tokens[other].term not in _nouns(sort) - slot.terms for other in named
            ),
            "choice": bool(slot.choices),
            "inside_word": not slot.whole,
            "same_sample": token.value == slot.sample,
            "same_role": slot.role == token.role,
            "other_role": slot.role not in (None, token.role),
            "same_ending": bool(slot.ending) and token.ending == slot.ending,
            "other_ending": bool(slot.ending) and not token.ending.startswith(slot.ending),
            "value_described": token.plain and text.get(token.term, 0),
            "before_operand": token.plain and self._near(at)[1] == "_",
            f"denied:{token.denial is not None}:{bool(flag) and is_negative(text)}": 1,
        }
        cover = dict.fromkeys((at, *token.said_by), 1.0) | dict.fromkeys(named, 0.9)
        if flag is None:
            return self.move(features, cover, slot=slot, at=at)
        heard = {other: worth for other, worth in flag.cover.items() if other != at}
        features["flag_near"] = max((w / abs(o - at) for o, w in heard.items()), default=0)
        # A summary may list the choices that the shape lacks.
        features["offered"] = at in flag.cover and token.role in ("named", "in", "with")
        if token.denial is not None and is_negative(text):
            cover[token.denial] = 1
        whole = {**flag.features, **features}
        return self.move(whole, heard | cover, flag.labels, part=flag.part, slot=slot, at=at)


def is_negative(text: Mapping[str, float]) -> bool:
    return any(text.get(term, 0) >= 0.5 for term in (NO, *english().keeping))


@cache
def _nouns(kind: str) -> frozenset[str]:
    return frozenset(map(stem, english().kinds.get(kind, ())))


def _weight(token: Token) -> str:
    known = english()
    sorts = {"light": known.light, "ordinary": known.ordinary, "common": known.synonyms}
    return next((name for name, terms in sorts.items() if token.term in terms), "rare")


def _may_be_value(token: Token, at: int) -> bool:
    if not token.plain:
        return token.kind != "flag"
    if token.kind != "word":
        return True
    return bool(token.term) and at > 0 and not (token.denies or token.means)
