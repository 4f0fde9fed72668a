"""Answers `explain LINE` with each command, flag and redirection of the line, and its effect."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from cliare.assist.api import Action, Skill, State
from cliare.assist.effects import destroys
from cliare.assist.knowledge import man
from cliare.assist.library import catalog_for
from cliare.assist.programs import installed, is_builtin, layers
from cliare.assist.skills.manpage import entries_of
from cliare.grammar.parse import parse_call
from cliare.vetting.line import vet_line
from cliare.vetting.syntax import descendants, parse_line, parse_tree, typed

#: A line of bare words may also be a topic, as in "explain file permissions".
SURE, BARE_WORDS = 0.99, 0.85
_ASKED = re.compile(r"""explain\s+(?:([`'"])((?:(?!\1).)+)\1|(.+))""", re.I | re.S)
_EFFECTS = {
    "read": "This line only reads.",
    "write": "This line writes.",
    "destructive": "This line may destroy data.",
    "unknown": "The effect of this line is not known. {why}",
}
_OPERATORS = {
    "|": "passes the output on to the next command",
    "|&": "passes the output and the errors on to the next command",
    "&&": "runs what follows only after a success",
    "||": "runs what follows only after a failure",
    "&": "leaves that running in the background",
    "$(": "puts the output of the next command in its place",
    ">": "writes {stream} over {target}",
    ">>": "appends {stream} to {target}",
    "&>": "writes the output and the errors over {target}",
    ">&": "sends {stream} to the same place as {target}",
    "<": "reads the input from {target}",
    "<<<": "gives {target} as the input",
}
_STREAMS = {"1": "the output", "2": "the errors"}


class Explainer(Skill):
    description = "Explains a whole line: its commands, flags, redirections and effect."
    events = ("question",)

    def sense(self, state: State) -> list[Action]:
        text = line_to_explain(state.line) or (state.line if state.addressed else "")
        line = parse_line(text)
        if not (line.complete and line.commands):
            return []
        first = line.commands[0].argv[0]
        is_a_sentence = not (installed(first, state) or is_builtin(first) or " -" in text)
        if is_a_sentence and line.plain and len(line.commands) == 1:
            return []
        parts = list(_operators(text))
        for command in line.commands:
            for outer, inner in pairwise([*(layer.words for layer in layers(command)), ()]):
                argv = [word.text for word in outer[: len(outer) - len(inner)]]
                parts += ((outer[0].start, said) for said in _command(argv, state))
        told = [said for _, said in sorted(parts, key=lambda part: part[0])]
        verdict = vet_line(text, state.cwd)
        effect = "destructive" if destroys(text, state.cwd) else verdict.effect
        headline = _EFFECTS[effect].format(why=verdict.reason)
        sure = BARE_WORDS if re.fullmatch(r"[a-z ]+", text) else SURE
        return [Action(description=headline, explanation="\n".join(told), confidence=sure)]


def line_to_explain(question: str) -> str | None:
    found = _ASKED.fullmatch(question.strip())
    return found and (found[2] or found[3])


def _command(argv: list[str], state: State) -> Iterator[str]:
    """Yields what the command does, then each flag: by its shape, or else by its man page."""
    name, args = os.path.basename(argv[0]), argv[1:]
    catalog = catalog_for(name)
    call = parse_call(catalog, args) if catalog else None
    path = call.command.path if call else takewhile(str.isalpha, args)
    page = man.page_for([name, *path]) if man.INDEX.exists() else None
    entries = page.entries() if page else []
    if call:
        title, summary = " ".join((name, *call.command.path)), call.command.summary
        flags = [(g.spelling, g.value, g.flag and g.flag.summary) for g in call.flags]
        flags += ((args[stray.at], None, "no command that is known") for stray in call.strays)
    else:
        title = page.name if page else name
        summary = "built into the shell" if is_builtin(name) else ""
        flags = [(a.partition("=")[0], None, None) for a in args if re.match(r"--?\w", a)]
    # The first line of a program's help is often no summary, and that of its own page always is.
    if page and page.name == title.replace(" ", "-"):
        summary = page.summary
    yield f"{title}: {summary or 'not known'}"
    for spelling, value, said in flags:
        paged = " ".join(re.split(r"(?<=\.) ", e.text)[0] for e in entries_of(entries, spelling))
        given = f"{spelling} {value}" if value else spelling
        yield f"  {given}: {said or paged or 'not known'}"
    if call and call.operands:
        yield f"  operands: {' '.join(args[at] for at in call.operands)}"


def _operators(text: str) -> Iterator[tuple[int, str]]:
    """Yields where each pipe, list operator and redirection stands, and what it does."""
    for node in descendants(parse_tree(text)):
        if node.is_named or not node.parent or node.parent.type.endswith("expression"):
            continue
        if node.parent.type.endswith("redirect") and node.next_sibling:
            source, target = node.prev_sibling, typed(node.next_sibling)
            number = typed(source) if source else "1"
            form = _OPERATORS.get(node.type, "a redirection that is not known")
            if target == "/dev/null" and node.type in (">", ">>"):
                form = "discards {stream}"
            said = form.format(
                stream=_STREAMS.get(number, f"descriptor {number}"),
                target=_STREAMS.get(target, target) if node.type == ">&" else target,
            )
            yield node.start_byte, f"{number if source else ''}{node.type}{target}: {said}"
        elif node.type in _OPERATORS:
            yield node.start_byte, f"{node.type}: {_OPERATORS[node.type]}"
