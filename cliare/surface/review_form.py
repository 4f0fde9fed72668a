"""Judges a call as a whole: the number of its operands, and which flags go together."""

from __future__ import annotations

import shlex

from cliare.grammar.forms import flags_in, has, passes_on
from cliare.grammar.match import Misfit, misfit
from cliare.grammar.parse import parse_call, spellings_of
from cliare.surface.review import Review, parsing_of, short, title


def review_form(review: Review) -> None:
    form = _FormReview(review)
    form.required_flags()
    call, command = review.call, review.call.command
    if review.catalog.children(command.path) and not call.operands:
        if not command.positionals:
            review.note(False, "missing_command", "", f"{title(command)} expects a command.")
    elif not command.positionals_known:
        if call.operands:
            first = review.args[call.operands[0]]
            review.note(False, "unknown_operand", first, "No usage line shows its operands.")
    elif not (call.hands_over or form.too_few() or form.too_many() or form.bad_choice()):
        form.groups()


class _FormReview:
    def __init__(self, review: Review) -> None:
        self.review, self.call, self.command = review, review.call, review.call.command
        self.parsing = parsing_of(self.command)
        self.known = spellings_of(review.catalog.flags(self.command.path))
        self.places = self.command.positionals
        repaired = (review.repairs.get(g.at, "").partition("=")[0] for g in self.call.flags)
        self.flags = {given.flag.name for given in self.call.flags if given.flag}
        self.flags |= {self._name_of(spelling) for spelling in repaired if spelling}
        #: A word that no flag explains may be the flag or the operand that seems to be missing.
        self.is_understood = all(given.flag for given in self.call.flags)

    def _name_of(self, spelling: str) -> str:
        return self.known[spelling].name if spelling in self.known else spelling

    def required_flags(self) -> None:
        for flag in self.review.catalog.flags(self.command.path):
            if flag.required and flag.name not in self.flags:
                # The variable may be set, and a usage line often shows only the commonest form.
                in_usage = any(set(flags_in(f)) & set(flag.spellings) for f in self.command.forms)
                sure = flag.env is None and (not in_usage or bool(self.parsing.enforces_fewest))
                sure = sure and self.is_understood
                self.review.note(sure, "missing_flag", flag.name, f"{flag.name} is required.")

    def too_few(self) -> bool:
        needed = [
            place
            for place in self.places
            if place.required
            or (place.required_unless and self.flags.isdisjoint(place.required_unless))
        ]
        # In a program that was written by hand, any flag may stand for the operands.
        is_generated = bool(self.command.path and self.parsing.enforces_most)
        is_bare = not (self.call.flags or self.call.operands)
        sure = (
            bool(self.parsing.enforces_fewest) and (is_generated or is_bare) and self.is_understood
        )
        for place in needed[len(self.call.operands) :]:
            message = f"The operand {place.name} is missing."
            self.review.note(sure and place.required, "missing_operand", place.name, message)
        return len(needed) > len(self.call.operands)

    def too_many(self) -> bool:
        given, forms = self.call.operands, self.command.forms
        # The last place of `<pot> [-- <args>]` opens only with the dashes, which this call lacks.
        needs_dashes = bool(forms) and all(map(passes_on, forms))
        places = self.places[:-1] if needs_dashes else self.places
        if len(given) <= len(places) or any(place.variadic for place in places):
            return False
        extra = self.review.args[given[len(places)]]
        # A group's own usage is one form among those of its commands.
        is_group = bool(self.review.catalog.children(self.command.path))
        doubtful = is_group or self._may_belong_to_a_flag() or self._examples_give_more()
        sure = bool(self.parsing.enforces_most) and not (doubtful or needs_dashes)
        message = f"{title(self.command)} has no place for the operand {short(extra)}."
        self.review.note(sure, "extra_operand", extra, message)
        return True

    def bad_choice(self) -> bool:
        """Too few operands fill the required places first, as in `[<rev>] <file>`."""
        given, before = self.call.operands, len(self.review.problems) + len(self.review.warnings)
        spare = max(len(given) - sum(place.required for place in self.places), 0)
        empty = [place for place in self.places if not place.required][spare:]
        filled = [place for place in self.places if not any(place is other for other in empty)]
        for place, at in zip(filled, given, strict=False) if len(given) <= len(self.places) else ():
            if place.choices:
                closed = bool(self.parsing.enforces_most) and place.required
                self.review.check_choice(
                    place.name, self.review.args[at], place.choices, at, closed
                )
        return len(self.review.problems) + len(self.review.warnings) > before

    def groups(self) -> None:
        forms, review = self.command.forms, self.review
        if not forms or review.catalog.children(self.command.path):
            return
        if replacing := {n for p in self.places for n in p.required_unless if n in self.flags}:
            is_full = len(self.call.operands) >= len(self.places)
            if is_full and not any(place.variadic for place in self.places):
                name = min(replacing)
                review.note(False, "extra_operand", name, f"{name} stands in for an operand.")
            return
        words = [review.args[at] for at in self.call.operands]
        found = misfit(forms, self.flags, words, self._name_of)
        # The parser has shown that it needs less than usage says.
        loose = self.parsing.enforces_fewest is False
        if found and not (loose and found.kind in ("too_few", "missing_flag")):
            self._note_misfit(found)

    def _note_misfit(self, found: Misfit) -> None:
        review, names = self.review, found.flags
        noted = {problem.token for problem in (*review.problems, *review.warnings)}
        if found.kind == "conflicting_flags":
            message = f"{' and '.join(names)} cannot be given together."
            if len(names) == 1:
                message = f"No usage line has {names[0]} with these operands."
            sure = self.parsing.enforces_groups and len(names) > 1 and self._lists_every_flag()
            review.note(sure, found.kind, names[0], message)
        elif found.kind == "missing_flag":
            if noted.isdisjoint(names):
                sure = bool(self.parsing.enforces_fewest) and (
                    self._lists_every_flag() or not review.args[len(self.command.path) :]
                )
                sure = sure and self.is_understood
                review.note(sure, found.kind, names[0], f"It needs {' or '.join(names[:8])}.")
        else:
            kind = "missing_operand" if found.kind == "too_few" else "extra_operand"
            is_bare = not review.args[len(self.command.path) :]
            sure = is_bare and bool(self.parsing.enforces_fewest)
            review.note(sure, kind, "", "No usage line has these flags with these operands.")

    def _lists_every_flag(self) -> bool:
        return len(self.command.forms) == 1 and not has(self.command.forms[0], "options")

    def _may_belong_to_a_flag(self) -> bool:
        """Some flags take several words, and some parsers give an optional value the next word."""
        return any(
            given.flag is None
            or (given.flag.value_kind != "boolean" and given.value is None)
            or (
                given.value is not None
                and (given.flag.repeatable or " " in (given.flag.value_name or ""))
            )
            for given in self.call.flags
        )

    def _examples_give_more(self) -> bool:
        path = self.command.path
        for example in self.call.command.examples:
            try:
                shown = parse_call(
                    self.review.catalog, shlex.split(example.partition(" | ")[0])[1:]
                )
            except ValueError:
                continue
            if shown.command.path == path and len(shown.operands) > len(shown.command.positionals):
                return True
        return False
