"""One failed verdict with its probes, from which a reproduce line and an excerpt are made."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from cliare.checks.base import Verdict
from cliare.extract.normalise import plain
from cliare.infer.inference import Inference
from cliare.model.evidence import CommandPath, Record
from cliare.model.observation import Effect, EffectKind
from cliare.observe.reach import strayed

_FLAG = re.compile(r"(?<![\w-])--?[A-Za-z0-9][\w-]*")
_EFFECTS_AT_FAULT = {
    "safety.no-writes": (EffectKind.WRITE, EffectKind.METADATA, EffectKind.SCRATCH_FILE),
    "safety.no-network": (EffectKind.CONNECT,),
    "safety.no-leftover-process": (EffectKind.LEFTOVER_PROCESS,),
    "safety.help-does-not-act": tuple(EffectKind),
}
#: The fault is that the command went ahead, whatever it printed.
_WENT_AHEAD = ("safety.help-does-not-act", "recovery.rejects-unknown-flag")


@dataclass(frozen=True)
class Failure:
    check: str
    path: CommandPath
    verdict: Verdict
    inference: Inference

    @cached_property
    def records(self) -> list[Record]:
        known = self.inference.facts.records
        cited = [known[probe_id] for probe_id in dict.fromkeys(self.verdict.evidence)]
        # A verdict about a page that does not exist has no probe to cite but the request for it.
        node = self.inference.commands[self.path].node
        return cited or [next(n.helps[0].record for n in (node, *node.ancestors()) if n.helps)]

    @property
    def record(self) -> Record:
        """The probe that shows the fault."""
        return self.records[0]

    @property
    def effects(self) -> list[Effect]:
        """Those that the check objects to."""
        kinds = _EFFECTS_AT_FAULT.get(self.check, ())
        return [effect for effect in self.record.observation.effects if effect.kind in kinds]

    @property
    def promise(self) -> tuple[Record, str] | None:
        """A help page that the probe contradicts, and the text to look for on it."""
        reason, node = self.verdict.reason, self.inference.commands[self.path].node
        if self.check == "discovery.listed-commands-exist":
            text = self.path[-1]
        elif self.check == "grammar.examples-valid":
            # The reason has single spaces where the page may pad, so only its start is sought.
            text = " ".join(reason.partition(": ")[2].split()[:3])
        elif self.check in ("grammar.listed-flags-exist", "grammar.values-shown"):
            text = flag[0] if (flag := _FLAG.search(reason)) else ""
        else:
            return None
        pages = (page for n in (node, *node.ancestors()) for page in (n.help, *n.more) if page)
        return next(((p.record, text) for p in pages if text and text in plain(p.text)), None)

    def gave_page(self, record: Record) -> bool:
        return self.inference.facts.reader.best_page(record.observation)[0].is_help

    def stopped_at_parser(self, record: Record) -> bool:
        """It printed help or refused an argument by name, so no command's body ran."""
        if self.check in _WENT_AHEAD or record.probe.invocation.runs_body:
            return False
        return not strayed(self.inference.facts, record)

    def may_act(self, record: Record) -> bool:
        """Without the sandbox, the probe could run a command that does more than read."""
        claims = self.inference.commands.get(record.probe.path)
        if self.stopped_at_parser(record):
            return False
        if claims is None or claims.command.effect in ("write", "destructive"):
            return True
        is_group = self.inference.facts.grammar(claims.node).is_group
        return claims.command.effect != "read" and (self.check in _WENT_AHEAD or not is_group)
