"""Says what of a request a line accounts for, and so whether the line may be offered."""

from __future__ import annotations

import re

from cliare.assist.composing.filling import Line
from cliare.assist.composing.moves import Listener, Move, is_negative
from cliare.assist.effects import destroys, with_stand_ins
from cliare.assist.english import english
from cliare.vetting.syntax import parse_line

#: From here up a word is accounted for.
ACCOUNTED = 0.35
#: A word that costs less than this when it is lost, such as "file", need not be accounted for.
LIGHT = 0.8
#: The least chance at which a line is offered. The nearest of the user's own examples is worth
#: seeing even where it needs an edit.
OWN, ORDINARY, HARMFUL = 0.0005, 0.3, 0.5


class Account:
    def __init__(self, line: Line, heard: Listener) -> None:
        self.line, self.heard, self.tokens = line, heard, heard.tokens
        self.placed = {move.at: move for move in line.moves if move.at is not None}
        self.harms = self._harms()
        lost = [at for at, names in enumerate(heard.losses) if names and self._is_lost(at)]
        self.lost = [self.tokens[at] for at in lost]
        self.unused = tuple(self.tokens[at] for at in lost if not self._is_light(at))

    def tie(self, at: int) -> float:
        """The most that the model ties a word to any part of the line."""
        cues = self.heard.cues
        following = cues[at + 1][1:2] if at + 1 < len(cues) else []
        ties = [self.heard.model.ties.get(cue, {}) for cue in (*cues[at], *following)]
        labels = (label for move in self.line.moves for label in move.labels)
        return max(sum(tie.get(label, 0) for tie in ties) for label in labels)

    def _is_lost(self, at: int) -> bool:
        request, line = self.heard.request, self.line
        # An example's words still say "delete" when the flag that deletes is left out.
        if request.destroys and not self.harms and self.tokens[at].term in english().destroying:
            return line.looks or destroys(line.frame.example, request.cwd) or not line.covered[at]
        tied = (
            self.tokens[at].plain and self.tokens[at].kind != "number" and self.tie(at) >= ACCOUNTED
        )
        return self.line.covered[at] < ACCOUNTED and not tied

    def _is_light(self, at: int) -> bool:
        """Tells whether a line may pass over the word. Every command works "here" by itself."""
        token, heard = self.tokens[at], self.heard
        is_idle = token.kind == "word" and token.term in english().light and not token.means
        is_idle = is_idle and at != heard.request.verb and token.denial is None and not token.denies
        return is_idle or heard.costs[at] < LIGHT or (token.plain and token.value == ".")

    def least_chance(self) -> float | None:
        """None for a line that is never offered."""
        line, is_own = self.line, self.line.frame.source == "own"
        if not parse_line(with_stand_ins(line.command)).complete:
            return None
        if self.harms:
            return (ORDINARY if is_own else HARMFUL) if self._is_all_asked_for() else None
        # A question is not answered by doing something to what it asks about.
        plain = self.placed and not any(move.part for move in line.moves)
        if self.heard.request.reads and plain and not line.looks and not is_own:
            return None
        if not (is_own and line.looks) and not self._respects_denials():
            return None
        if is_own:
            return 0 if line.start["previews"] and line.looks else OWN
        # Showing a thing is no way to remove it, however often the two went together.
        verbs = (at for at, t in enumerate(self.tokens) if t.term in english().destroying)
        if self.heard.request.destroys and any(line.covered[at] < ACCOUNTED for at in verbs):
            return None
        lacking = [token for token in self.unused if not (token.plain and line.looks)]
        return None if lacking else ORDINARY

    def _respects_denials(self) -> bool:
        line, tokens = self.line, self.tokens
        texts = [move.part.text for move in line.moves if move.part]
        texts += [line.frame.text] if line.intact else []
        excepted = any(tokens[at].denial is not None and not tokens[at].sign for at in self.placed)
        if excepted and not any(map(is_negative, texts)):
            return False
        return not any(token.denies or token.denial is not None for token in self.unused)

    def _harms(self) -> bool:
        line = self.line
        verb = english().terms(line.frame.description)[:1]
        said = line.intact and not english().destroying.isdisjoint(verb)
        return (
            said
            or destroys(line.command, self.heard.request.cwd)
            or any(map(self._overwrites, self.placed.values()))
        )

    def _overwrites(self, move: Move) -> bool:
        """Whether the output of the line would replace a file that is there."""
        token, line = self.tokens[move.at or 0], self.line
        redirected = re.search(rf"(?<!>)> *(?:\./)?'?{re.escape(token.value)}", line.command)
        creates = any(other.part and other.part.long == "--create" for other in line.moves)
        packed = creates and move.slot and move.slot.kind == "archive"
        saved = move.part and move.part.effect == "write"
        return token.found == "file" and bool(redirected or packed or saved)

    def _is_all_asked_for(self) -> bool:
        """No word is light here, and what a line spares is too easily not what was meant."""
        nouns = {"all", *english().kinds["file"], *english().kinds["folder"]}
        whole = all(token.word in nouns for token in self.lost) and not self.unused
        spares = any(token.denial is not None and not token.sign for token in self.tokens)
        return self.heard.request.destroys and whole and not spares
