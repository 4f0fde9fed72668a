"""One command, as a check sees it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cliare.checks.program import Program
from cliare.effects.words import name_words
from cliare.extract.messages import precondition_in, says
from cliare.extract.normalise import plain
from cliare.infer.commands import CommandClaims
from cliare.infer.flags import FlagClaim
from cliare.infer.inference import Inference
from cliare.model.evidence import CommandPath, Purpose, Record
from cliare.model.score_model import Scoring
from cliare.model.shape import BELIEVED, Command, Flag, OutputContract, OutputMode, Precondition
from cliare.observe.bodies import Body
from cliare.observe.exercises import Exercise
from cliare.observe.facts import Facts, parent_takes_operands
from cliare.observe.grammar import Grammar
from cliare.observe.modes import Offer
from cliare.observe.node import Answer, CommandNode, Existence, Help
from cliare.observe.offers import offers_for, selects
from cliare.observe.thwarted import is_thwarted

#: Probes that only ask about the program, and so should change nothing.
_DISCOVERY = (Purpose.MORE_HELP, Purpose.VERSION, Purpose.UNKNOWN_COMMAND, Purpose.UNKNOWN_FLAG)


@dataclass(frozen=True)
class Subject:
    program: Program
    claims: CommandClaims
    scoring: Scoring

    @property
    def inference(self) -> Inference:
        return self.program.inference

    @property
    def first_rules(self) -> bool:
        """The models v0 and v1 are judged no harder than when they were released."""
        return not self.scoring.losses

    @property
    def facts(self) -> Facts:
        return self.inference.facts

    @property
    def node(self) -> CommandNode:
        return self.claims.node

    @property
    def command(self) -> Command:
        return self.claims.command

    @property
    def path(self) -> CommandPath:
        return self.node.path

    @property
    def grammar(self) -> Grammar:
        return self.facts.grammar(self.node)

    @property
    def bodies(self) -> tuple[Body, ...]:
        return self.claims.bodies

    @property
    def has_body(self) -> bool:
        return self.facts.has_body(self.node)

    @property
    def sees_worlds(self) -> bool:
        return self.facts.run.plan.exercise or not self.first_rules

    def in_world(self, *purposes: Purpose) -> list[Record]:
        records = self.node.of(*purposes) if self.sees_worlds else ()
        return [record for record in records if record.probe.invocation.world is not None]

    @property
    def runs(self) -> tuple[Exercise, ...]:
        return self.claims.effects.runs if self.sees_worlds else ()

    @cached_property
    def usual_runs(self) -> list[Exercise]:
        """Those in pipes with no flag under test, or only one that chooses an output mode."""
        modes = {(offer.flag,) for offer in self.offers}
        return [run for run in self.runs if run.is_ordinary and run.flags in {(), *modes}]

    @property
    def terminal_runs(self) -> list[Exercise]:
        return [run for run in self.runs if run.record.probe.invocation.terminal == "pty"]

    @cached_property
    def usual_bodies(self) -> list[Body]:
        return [*self.bodies, *(run.body for run in self.usual_runs)]

    @cached_property
    def offers(self) -> list[Offer]:
        return offers_for(self.facts, self.node)

    def mode_of(self, record: Record) -> OutputMode | None:
        args = record.probe.invocation.args
        return next((offer.mode for offer in self.offers if selects(args, offer)), None)

    @cached_property
    def page_text(self) -> str:
        """Its own pages, or else the one that it shares."""
        pages = (self.node.nearest_help, *self.node.more)
        return "\n".join(plain(found.text) for found in pages if found)

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of its name and its summary."""
        name = " ".join(self.path) or self.facts.run.target.name
        return frozenset(name_words(f"{name} {self.command.summary}"))

    @property
    def own_flags(self) -> list[FlagClaim]:
        return self.inference.flags.get(self.path, [])

    @cached_property
    def flags(self) -> list[Flag]:
        """Those that it is believed to accept, inherited ones too."""
        claims = self.inference.flags_for(self.path)
        return [claim.flag for claim in claims if claim.flag.confidence >= BELIEVED]

    def spells_out(self, claim: FlagClaim) -> bool:
        """Whether its own help lists the flag, and not a topic's page or a bundle of letters."""
        pages = [f for f in (*self.node.helps, self.node.nearest_help) if f]
        if not claim.listed.advertised or {f.record.id for f in pages}.isdisjoint(
            claim.listed.listings.values()
        ):
            return False
        name = claim.listed.row.name
        is_bundled = len(name) == len("-x") and "option_row" not in claim.listed.listings
        usage = " ".join(pattern.text for found in pages for pattern in found.page.usage)
        return not is_bundled or bool(re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", usage))

    @property
    def may_be_an_operand(self) -> bool:
        """Help seemed to list it, but it has no page, and its parent takes no command."""
        node = self.node
        if node.parent is None or node.help:
            return False
        above = node.parent.path[-1] if node.parent.path else self.facts.run.target.name
        is_sure = self.facts.existence(node)[0] is Existence.ACCEPTED
        is_placeholder = set(node.listings) <= {"usage_alternatives", "usage_choice"}
        is_doubtful = is_placeholder or parent_takes_operands(node)
        is_file = bool(re.fullmatch(r"\w+\.\w{1,4}", node.path[-1])) and not node.best_summary
        return node.path[-1] == above or is_file or (is_doubtful and not is_sure)

    @property
    def only_informs(self) -> bool:
        """It prints the program's version, its help or a completion script."""
        return not {"version", "help", "completion", "completions"}.isdisjoint(self.path)

    def is_common(self, flag: Flag) -> bool:
        """Whether the flag is the whole program's, though the command's own page may repeat it."""
        if flag.is_global or self.first_rules:
            return flag.is_global
        listed = self.grammar.flags.get(flag.name)
        return bool(self.path and listed and listed.said_global)

    @property
    def contracts(self) -> list[OutputContract]:
        return [contract for contract, _ in self.inference.contracts.get(self.path, [])]

    @property
    def long_help(self) -> Help | None:
        """The answer to `COMMAND --help`."""
        return next((found for found in self.node.helps if found.spelling == "--help"), None)

    @cached_property
    def withholds_help(self) -> bool:
        """It was asked, and no spelling gave even its parent's page."""
        helps = self.node.helps
        unparsed = any(h.answer is Answer.TEXT and h.text.count("\n") > 3 for h in helps)
        pages = any(h.gave_page or h.answer is Answer.SHARED_PAGE for h in helps)
        thwarted = any(is_thwarted(found.record) for found in helps)
        return bool(helps) and not (pages or unparsed or thwarted or self.node.is_help_command)

    @cached_property
    def shares_silent_page(self) -> bool:
        """It prints a page from above, which does not show how to call it."""
        node = self.node
        shares = any(found.answer is Answer.SHARED_PAGE for found in node.helps)
        shown = node.help or node.patterns or any(node.row_patterns) or node.is_help_command
        return shares and not shown

    @cached_property
    def lacks_manual(self) -> bool:
        """`--help` opens a manual page that this machine does not have."""
        found = self.long_help
        return bool(found and not found.page.is_help and says("no_manual", found.text))

    @cached_property
    def help_gate(self) -> Precondition | None:
        """What `--help` asked for in place of printing a page."""
        found = self.long_help
        if found is None or found.answer is not Answer.ERROR or self.lacks_manual:
            return None
        kind = precondition_in("\n".join(self.message(found.record)))
        return None if kind == "fixture_required" else kind

    @cached_property
    def records(self) -> list[Record]:
        """Those outside a world, and with stdin closed."""
        everything = (record for records in self.node.records.values() for record in records)
        others = (
            record
            for record in everything
            if record.probe.invocation.world is None and not record.probe.invocation.idle_stdin
        )
        return [*(found.record for found in self.node.helps), *others]

    @cached_property
    def discovery_records(self) -> list[Record]:
        return [*(found.record for found in self.node.helps), *self.node.of(*_DISCOVERY)]

    def cited(self, ids: Iterable[str]) -> list[Record]:
        return [self.facts.records[probe_id] for probe_id in ids]

    def message(self, record: Record) -> list[str]:
        return self.facts.reader.message(self.node, record)
