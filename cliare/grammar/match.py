"""Matches the flags and operands of a call against a command's forms.

Flags may come in any order, so a form only says which go together. Operands keep theirs. All
readings of a form advance side by side, which keeps the work linear in the number of operands.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Literal

from cliare.grammar.forms import flags_in, mode_flags
from cliare.model.forms import Form, Leaf

#: For each number of operands taken, the sets of given flags that a reading has placed.
_States = dict[int, list[frozenset[str]]]
#: No set of flags is kept that another contains, so only a contrived form has more.
_MOST_READINGS = 32


@dataclass(frozen=True, slots=True)
class Misfit:
    kind: Literal["missing_flag", "conflicting_flags", "too_few", "too_many", "bad_operand"]
    #: The flags at fault, or those of which one is needed.
    flags: tuple[str, ...] = ()


def misfit(
    forms: Sequence[Form], flags: Set[str], operands: Sequence[str], name_of: Callable[[str], str]
) -> Misfit | None:
    """Why no form takes the call, or None if one does. `name_of` gives a spelling's flag."""
    modes = [{name_of(spelling) for spelling in mode_flags(form)} for form in forms]
    chosen = flags & {name for names in modes for name in names}
    # A flag that makes a form of its own rules out the forms that do not show it.
    fitting = [form for form in forms if chosen <= set(map(name_of, flags_in(form)))]
    if not fitting:
        return Misfit("conflicting_flags", tuple(sorted(chosen)))

    def fits(words: Sequence[str] | int, *, excludes: bool = True) -> bool:
        matcher = _Matcher(flags, words, name_of)
        return any(matcher.takes(form, excludes) for form in fitting)

    if fits(operands):
        return None
    if fits(operands, excludes=False):
        shown = {name_of(spelling) for form in fitting for spelling in flags_in(form)}
        return Misfit("conflicting_flags", _clash(fitting, flags & shown, operands, name_of))
    if fits(len(operands)):
        return Misfit("bad_operand")
    if any(fits(count) for count in range(len(operands) + 1, len(operands) + 4)):
        return Misfit("too_few")
    if any(fits(count) for count in range(min(len(operands), 8))):
        return Misfit("too_many")
    wanted = (name_of(s) for form in fitting for s in flags_in(form) if s in mode_flags(form))
    missing = tuple(dict.fromkeys(name for name in wanted if name not in flags))
    return Misfit("missing_flag", missing) if missing else Misfit("too_few")


def _clash(
    forms: Sequence[Form], flags: Set[str], operands: Sequence[str], name_of: Callable[[str], str]
) -> tuple[str, ...]:
    """The flags of which any one may go, and leave a call that fits."""
    blamed = [
        name
        for name in sorted(flags)[:20]
        if any(_Matcher(flags - {name}, operands, name_of).takes(f, True) for f in forms)
    ]
    return tuple(blamed or sorted(flags))


class _Matcher:
    def __init__(
        self,
        flags: Set[str],
        operands: Sequence[str] | int,
        name_of: Callable[[str], str],
    ) -> None:
        """Given a number in place of operands, it takes that many of any kind."""
        self.flags, self.name_of = flags, name_of
        self.words = None if isinstance(operands, int) else operands
        self.count = operands if isinstance(operands, int) else len(operands)

    def takes(self, form: Form, excludes: bool) -> bool:
        shown = self.flags & set(map(self.name_of, flags_in(form)))
        placed = self._step(form, {0: [frozenset()]}).get(self.count, [])
        return any(shown <= names for names in placed) if excludes else bool(placed)

    def _step(self, form: Form, states: _States) -> _States:
        if isinstance(form, Leaf):
            return self._leaf(form, states)
        found: _States = {}
        if form.kind == "choice":
            for item in form.items:
                _merge(found, self._step(item, states))
            return found
        if form.kind == "optional":
            _merge(found, states)
        while states:
            for item in form.items:
                states = self._step(item, states)
            fresh = _merge(found, states)
            states = fresh if form.kind == "repeat" else {}
        return found

    def _leaf(self, leaf: Leaf, states: _States) -> _States:
        if leaf.kind == "flag":
            name = self.name_of(leaf.name)
            if name not in self.flags:
                return {}
            return {at: [names | {name} for names in sets] for at, sets in states.items()}
        if leaf.kind in ("options", "separator"):
            return states
        if leaf.kind == "rest":
            return {self.count: [n for sets in states.values() for n in sets]} if states else {}
        return {at + 1: sets for at, sets in states.items() if self._fills(leaf, at)}

    def _fills(self, leaf: Leaf, at: int) -> bool:
        if at >= self.count or self.words is None:
            return at < self.count
        word = self.words[at]
        if leaf.kind == "pair":
            return "=" in word
        return not leaf.choices or word.lower() in map(str.lower, leaf.choices)


def _merge(into: _States, states: _States) -> _States:
    """Adds the readings that none already there outdoes, and returns those."""
    fresh: _States = {}
    for at, sets in states.items():
        kept = into.setdefault(at, [])
        for names in sets:
            if len(kept) < _MOST_READINGS and not any(names <= other for other in kept):
                kept[:] = [*(other for other in kept if not other < names), names]
                fresh.setdefault(at, []).append(names)
    return fresh
