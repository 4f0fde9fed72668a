"""What the comparisons of commands, flags, outputs and verdicts share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from cliare.gate.witness import UNASKED, Fate
from cliare.model.diff import Basis, Change, Impact
from cliare.model.documents import nearest

#: Beyond this many new names, only an equal description shows a rename.
_MOST_COMPARED = 50


@dataclass(frozen=True, slots=True)
class Place:
    """The command that changes are about, by its key in a baseline."""

    key: str

    def change(
        self,
        impact: Impact,
        kind: str,
        subject: str,
        message: str,
        basis: Basis = "scan",
        to: str | None = None,
    ) -> Change:
        return Change(
            impact=impact,
            kind=kind,
            command_path=tuple(self.key.split()),
            subject=subject,
            renamed_to=to,
            message=message,
            basis=basis,
        )

    def lost(
        self, noun: str, name: str, fate: Fate, to: str | None = None, of: str = ""
    ) -> Iterator[Change]:
        """What it means that a name has left the surface. `of` is what a choice belongs to."""
        what = f"The {noun} {name}" + (f" of {of}" if of else "")
        if fate.is_kept and fate.may_be_listed and fate.state == "works":
            return
        if fate.is_kept:
            how = "deprecated" if fate.state == "deprecated" else "hidden"
            kind, message = f"{noun}_{how}", f"{what} is now {how}, and still works."
            change = self.change("additive", kind, of or name, message, "help")
        else:
            is_refused = fate.state == "refused"
            basis: Basis = "scan" if fate.may_be_listed else "probe" if is_refused else "help"
            message = f"{what} is {'gone' if is_refused else 'no longer listed'}"
            message += f"; it is probably now {to}." if to else "."
            kind = f"{noun}_{'renamed' if to else 'removed'}"
            change = self.change("breaking", kind, of or name, message, basis, to)
        yield change.model_copy(update={"evidence": fate.evidence})

    def choices(
        self, of: str, old: tuple[str, ...], new: tuple[str, ...], ask: Callable[[str], Fate]
    ) -> Iterator[Change]:
        """No choices means any value, or that help does not say. One choice reads as none."""
        fates = {choice: ask(choice) for choice in old if choice not in new}
        if not new and len({fate.may_be_listed for fate in fates.values()}) == 1:
            fates = {choice: fate for choice, fate in fates.items() if fate.state == "refused"}
        if bool(old) != bool(new) and not fates:
            now = f"only {', '.join(new)}" if new else "no choices"
            message = f"Help now lists {now} for {of}."
            yield self.change("advisory", "choices_unmeasured", of, message)
        renames = Renames({choice: "" for choice in new if old and choice not in old})
        for choice, fate in fates.items():
            # Where the row still names it, we have only read the row in another way.
            if fate.state != "unknown" or not fate.may_be_listed or (new and fate is UNASKED):
                to = None if fate.is_kept else renames.take(choice, "")
                yield from self.lost("choice", choice, fate, to, of)
        for choice in renames.left():
            yield self.change("additive", "choice_added", of, f"{of} now also takes {choice}.")


class Renames:
    """Matches each name that went with at most one that came."""

    def __init__(self, added: Mapping[str, str]) -> None:
        self._left = dict(added)
        self._by_description: dict[str, list[str]] = {}
        for name, description in added.items():
            self._by_description.setdefault(description, []).append(name)

    def take(self, name: str, description: str) -> str | None:
        same = self._by_description.get(description, []) if description else []
        found = same[0] if len(same) == 1 and same[0] in self._left else None
        if found is None and len(self._left) <= _MOST_COMPARED:
            bare = {other.lstrip("-"): other for other in self._left}
            close = nearest(name.lstrip("-"), bare, likeness=0.7)
            found = bare[close[0]] if close else None
        if found is not None:
            del self._left[found]
        return found

    def left(self) -> list[str]:
        return list(self._left)


def parent_of(key: str) -> str:
    return key.rpartition(" ")[0]


def word_of(key: str) -> str:
    return key.rpartition(" ")[2]
