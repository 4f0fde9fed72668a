"""Sums up how strict each command's parser is, and how much of its help was settled."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from cliare.extract.messages import says
from cliare.infer.flags import FlagClaim
from cliare.model.evidence import Purpose
from cliare.model.shape import BELIEVED, Parsing
from cliare.observe.facts import Facts
from cliare.observe.flag_trials import DOUBTING, Reaction
from cliare.observe.node import CommandNode, Existence
from cliare.observe.operand_trials import names_missing_operand, refuses_too_few, refuses_too_many
from cliare.observe.reader import NONSENSE_COMMAND, exit_code

#: What this share of the commands that were asked did, the others are taken to do.
_AGREEMENT = 0.8
_MOST_STALE = 3
_REFUSALS = (Reaction.REJECTED, Reaction.REFUSED)


class Habits:
    """The commands of one program mostly share a parser, so those that were asked speak for all."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        nodes = [node for node in facts.commands() if not node.is_help_command]
        self._strict = {node.path: self._rejects_flags(node) for node in nodes}
        self._fewest = {node.path: refuses_too_few(facts, node) for node in nodes}
        self._most = {node.path: refuses_too_many(facts, node) for node in nodes}
        self.strict = _usual(self._strict.values())
        self.most = _usual(self._most.values())
        # An error in the words of the usage line shows that both come from one definition.
        echoes = [names_missing_operand(facts, node) for node in nodes]
        asked = any(echo is not None for echo in echoes)
        self.fewest = _usual(echoes) and _usual(self._fewest.values()) if asked else self.most
        self.commands = _usual(map(_rejects_commands, nodes))
        self.abbreviates = self._abbreviates()
        batches = ((node, record) for node in nodes for record in node.of(Purpose.FLAG_BATCH))
        self.groups = any(says("conflict", "\n".join(facts.reader.message(*b))) for b in batches)

    def of(self, node: CommandNode, flags: Sequence[FlagClaim]) -> Parsing:
        grammar, path = self.facts.grammar(node), node.path
        # Usage with several forms only sketches the parser, whatever its siblings do.
        is_plain = len(grammar.forms) == 1 and node.help is not None
        return Parsing(
            rejects_flags=bool(_first(self._strict.get(path), self.strict)),
            rejects_commands=grammar.is_group
            and bool(_first(_rejects_commands(node), self.commands)),
            abbreviates=self.abbreviates,
            lists_all_flags=self._lists_all(node),
            enforces_fewest=_first(self._fewest.get(path), self.fewest if is_plain else None),
            enforces_most=_first(self._most.get(path), self.most if is_plain else None),
            enforces_groups=self.groups and is_plain,
            unsettled=self._unsettled(node, flags),
        )

    def _rejects_flags(self, node: CommandNode) -> bool | None:
        asked = node.of(Purpose.UNKNOWN_FLAG, Purpose.FLAG_BATCH)
        reactions = [self.facts.trials.reactions.get(record.id) for record in asked]
        if any(reaction in _REFUSALS for reaction in reactions):
            return True
        return False if Reaction.IGNORED in reactions else None

    def _abbreviates(self) -> bool | None:
        for path, by_name in self.facts.trials.by_command.items():
            listed = self.facts.grammar(self.facts.nodes[path]).spellings
            for name, trials in by_name.items():
                if name not in listed and any(other[:-1] == name for other in listed):
                    return trials[0].outcome not in DOUBTING
        return None

    def _lists_all(self, node: CommandNode) -> bool:
        if node.help is None:
            # Without a table for it, `[options]` in the parent's usage could be anything.
            is_spelled_out = node.got_shared_page or not self.facts.grammar(node).has_option_slot
            return bool(node.patterns) and node.nearest_help is not None and is_spelled_out
        pages = [found.page for found in (node.help, *node.more)]
        if pages[-1].pointers and self.facts.root.more:  # the rest is on a page that was read
            return True
        only_usage = not any(page.options for page in pages)
        is_sketch = only_usage and self.facts.grammar(node).has_option_slot
        return not (pages[-1].is_partial or is_sketch)

    def _unsettled(self, node: CommandNode, flags: Sequence[FlagClaim]) -> tuple[str, ...]:
        facts, grammar = self.facts, self.facts.grammar(node)
        # Where many listed flags were refused, they more likely hold in some mode only.
        stale = sum(claim.refuted and claim.listed.advertised for claim in flags)
        settled = {
            spelling
            for claim in flags
            if (claim.refuted and stale <= _MOST_STALE) or claim.flag.confidence >= BELIEVED
            for spelling in claim.listed.row.spellings
        }
        open_flags = (name for name in grammar.named_flags if name not in settled)
        doubtful = (
            word
            for word, child in node.children.items()
            if not facts.believed(child) and facts.existence(child)[0] is not Existence.REJECTED
        )
        named = node.help.page.topics if node.help and grammar.is_group else ()
        topics = (word for word in named if not node.child_named(word) and word not in node.path)
        return tuple(sorted({*open_flags, *doubtful, *topics}))


def _rejects_commands(node: CommandNode) -> bool | None:
    """Where no command has a page, the word may have been an operand that was merely wrong."""
    for record in node.of(Purpose.UNKNOWN_COMMAND):
        seen = record.observation
        said = seen.stderr + seen.stdout
        is_about_it = NONSENSE_COMMAND in said or says("usage_error", said)
        is_plain = says("unknown_command", said) or (node.children_have_pages and is_about_it)
        return bool(exit_code(seen)) and is_plain
    return None


def _usual(answers: Iterable[bool | None]) -> bool | None:
    known = [answer for answer in answers if answer is not None]
    return True if known and sum(known) >= _AGREEMENT * len(known) else None


def _first(own: bool | None, usual: bool | None) -> bool | None:
    return usual if own is None else own
