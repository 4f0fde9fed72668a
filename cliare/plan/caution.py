"""Decides which commands may be asked a question, by what the answers so far have shown.

Under containment a command that ignores `--help` does no harm, so every command is asked once.
Without it, not asking is the only protection there is.
"""

from __future__ import annotations

from collections import Counter

from cliare.model.evidence import Probe, Purpose, Record
from cliare.model.observation import Containment
from cliare.observe.facts import Facts
from cliare.observe.knowledge import Knowledge
from cliare.observe.node import Answer, CommandNode, Help, is_deaf, ran_through
from cliare.observe.reach import refused_by_parser, strayed
from cliare.observe.reader import exit_code

#: These are answered with neither help nor an error, and rightly.
_WITHOUT_ERROR = (Purpose.VERSION, Purpose.MORE_HELP, Purpose.MANUAL)


class Caution:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self.contained = knowledge.facts.run.containment is not Containment.ENVIRONMENT
        #: More than help and version may be run.
        self.free = self.contained or knowledge.facts.run.plan.trust
        #: Nothing is contained and a command may have acted, so no writer is asked anything more.
        self._alarmed = False
        #: For each spelling of help, how often it gave a page.
        self.honoured: Counter[str] = Counter()
        #: Spellings that some command ran straight through.
        self._ignored: set[str] = set()
        #: Spellings to which a harmless command answered with its own page.
        self._vouched: set[str] = set()

    @property
    def facts(self) -> Facts:
        return self._knowledge.facts

    def is_harmless(self, node: CommandNode) -> bool:
        """Whether it only reads. Unconfined, `deploy status` may be `deploy` with an operand."""
        if self.facts.effect(node).effect != "read":
            return False
        above = node.parent
        if self.contained or above is None or not above.path:
            return True
        return self.is_harmless(above) or any(map(_is_plainly_own_page, above.helps))

    def learn(self, node: CommandNode, found: Help) -> None:
        if found.gave_page or found.answer is Answer.SHARED_PAGE:
            # Usage after a complaint is no help, but it does show that nothing ran.
            self.honoured[found.spelling] += 1
        if node.is_help_command:
            return
        if node.advertised and ran_through(node, found):
            self._ignored.add(found.spelling)
        if node.path and self.is_harmless(node) and _is_plainly_own_page(found):
            self._vouched.add(found.spelling)
        if self.contained:
            return
        if _is_neither_help_nor_error(found):
            self._alarmed |= node.advertised or not self.is_harmless(node)
        elif node.path and not self.may_ask_again(node):
            self._alarmed = True

    def notice(self, node: CommandNode, record: Record) -> None:
        """Takes the answer to any probe but one for help."""
        if self.contained or self.is_harmless(node) or record.probe.purpose in _WITHOUT_ERROR:
            return
        if not exit_code(record.observation) and strayed(self.facts, record):
            self._alarmed = True

    def permits(self, probe: Probe) -> bool:
        """Whether a probe that was planned earlier may still be sent."""
        if not self._alarmed or probe.invocation.runs_body or probe.purpose is Purpose.VERSION:
            return True
        return self.is_harmless(self.facts.nodes[probe.path])

    def may_ask(self, node: CommandNode, spelling: str) -> bool:
        """Whether a command below the root may be sent this spelling of help."""
        if self.is_harmless(node):
            return True
        if not self.contained:
            return spelling in self._vouched and self.may_ask_again(node)
        if not node.helps:
            return True
        deaf = spelling != "help" and is_deaf(node)
        return not deaf and spelling not in self._ignored and bool(self.honoured[spelling])

    def may_ask_again(self, node: CommandNode) -> bool:
        """Whether its answers so far leave room for another question."""
        if self.contained or self.is_harmless(node):
            return True
        # Any other failure may have come from the middle of its work.
        return not self._alarmed and all(
            found.page.is_help or refused_by_parser(self.facts, found.record)
            for found in node.helps
        )

    def may_send_control(self, parent: CommandNode, spelling: str) -> bool:
        """Whether a command may be sent a nonsense subcommand, which may pass for an operand."""
        if self.is_harmless(parent):
            return True
        return self.free and (not parent.path or spelling not in self._ignored)


def _is_plainly_own_page(found: Help) -> bool:
    """A usage line with a failure may be the answer to any argument, help or not."""
    succeeded = exit_code(found.record.observation) == 0 or bool(found.page.options)
    return found.answer is Answer.OWN_PAGE and succeeded and not found.complained


def _is_neither_help_nor_error(found: Help) -> bool:
    if found.answer is Answer.OTHER_PAGE:
        # A command's report of its work may look like a table of commands.
        return not (found.page.usage or found.page.options)
    return found.answer in (Answer.TEXT, Answer.NOTHING)
