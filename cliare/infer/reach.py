"""How far a probe got: to the parser only, or perhaps into a command's body or a script."""

from __future__ import annotations

from cliare.extract.facts import OptionRow
from cliare.extract.messages import names, says
from cliare.infer.effects import name_words
from cliare.infer.flag_trials import Reaction
from cliare.infer.knowledge import Knowledge
from cliare.infer.launchers import starts_program
from cliare.infer.node import CommandNode
from cliare.infer.reader import NONSENSE_COMMAND, exit_code
from cliare.model.evidence import Purpose, Record

_VARIANTS = (Purpose.REPEAT, Purpose.TERMINAL, Purpose.BROKEN_PIPE)


def strayed(knowledge: Knowledge, record: Record) -> bool:
    """Whether a probe that asked for no work may have run a body or a script all the same."""
    probe, node = record.probe, _node_of(knowledge, record)
    if probe.invocation.runs_body:
        return False
    if not probe.invocation.args:
        return True
    if probe.purpose in _VARIANTS:
        same = (
            h.record for h in node.helps if h.record.probe.invocation.args == probe.invocation.args
        )
        first = next(same, None)
        return strayed(knowledge, first) if first else not refused_by_parser(knowledge, record)
    if reaction := knowledge.trials.reactions.get(record.id):
        return reaction in (Reaction.IGNORED, Reaction.FAILED) or _gave_code(knowledge, record)
    if probe.purpose is Purpose.VERSION and exit_code(record.observation) == 0:
        return not any(character.isdigit() for character in record.observation.stdout[:2000])
    page, _ = knowledge.reader.best_page(record.observation)
    return not (page.is_help or refused_by_parser(knowledge, record))


def refused_by_parser(knowledge: Knowledge, record: Record) -> bool:
    """Whether the probe ended in a usage error, which comes before any work."""
    seen = record.observation
    if not exit_code(seen) or says("crash", seen.stderr):
        return False
    if reaction := knowledge.trials.reactions.get(record.id):
        return reaction not in (Reaction.IGNORED, Reaction.FAILED)
    message = "\n".join(knowledge.reader.message(_node_of(knowledge, record), record))
    return names(message, NONSENSE_COMMAND) or any(
        says(kind, message) for kind in ("usage_error", "missing_operand", "missing_flag")
    )


def takes_code(row: OptionRow) -> bool:
    """Whether the flag's value is a program or a script."""
    bare = row.name.lstrip("-")
    return row.value_kind == "required" and starts_program(
        bare, name_words(bare), row.summary.lower(), row.value_name or "", bool(row.choices)
    )


def _gave_code(knowledge: Knowledge, record: Record) -> bool:
    """After a script, the nonsense is that script's argument, and an error may name it as such."""
    node = _node_of(knowledge, record)
    if says("usage_error", "\n".join(knowledge.reader.message(node, record))):
        return False
    tables = [knowledge.grammar(owner).flags for owner in (node, knowledge.root)]
    sent = (table[name] for table in tables for name in record.probe.subjects if name in table)
    return any(takes_code(flag.row) for flag in sent)


def _node_of(knowledge: Knowledge, record: Record) -> CommandNode:
    return knowledge.tree.nodes.get(record.probe.path, knowledge.root)
