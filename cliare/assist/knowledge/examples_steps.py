"""A shell line as the utilities that it runs, each with its flags."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from cliare.assist.programs import layers
from cliare.vetting.syntax import SimpleCommand, Word, parse_line

RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_ONE_DASH_WORDS = re.compile(r"find|java|ffmpeg|ffprobe|convert|magick|openssl|go|gcc|xrandr|test")
_HAS_COMMANDS = re.compile(
    r"git|gh|docker|podman|kubectl|helm|npm|yarn|pnpm|pip3?|uv|poetry|cargo|go|apt|apt-get|apt-cache"
    r"|dnf|yum|brew|snap|conda|systemctl|ip|openssl|svn|hg|terraform|aws|gcloud|az|hugo|nmcli"
)
#: The tests and actions of find whose next word is a value, even if it starts with a dash.
FIND_VALUED = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|[acm](?:time|min)|size|perm|user|group|[ug]id|x?type"
    r"|m(?:ax|in)depth|[ac]?newer\w*|printf|fprint0?|links|inum|samefile|fstype|regextype|used)"
)
_OPERATORS = {"-o": "-or", "!": "-not", "-a": "-and"}


class Step(NamedTuple):
    utility: str
    flags: frozenset[str]
    #: The subcommand, for the well-known tools that have them.
    verb: str = ""


Steps = tuple[Step, ...]


@dataclass(frozen=True)
class Call:
    """A utility's own words, without those of a command that it runs."""

    utility: str
    args: tuple[Word, ...]
    program: Word


def calls_in(line: str) -> list[Call]:
    """In the order of the text, with what `xargs` and `find -exec` run, and without `sudo`."""
    calls = [call for command in parse_line(line).commands for call in _calls(command.words)]
    return sorted(calls, key=lambda call: call.program.start)


def _calls(words: tuple[Word, ...]) -> Iterator[Call]:
    nested = [layer.words for layer in layers(SimpleCommand(words))]
    for outer, inner in zip(nested, [*nested[1:], ()], strict=True):
        program, *args = outer[: len(outer) - len(inner)]
        utility, own = os.path.basename(program.text), []
        while args:
            own.append(args.pop(0))
            if utility == "find" and own[-1].text in RUNS:
                end = next((i for i, w in enumerate(args) if w.text in (";", "+")), len(args))
                if end:
                    yield from _calls(tuple(args[:end]))
                del args[: end + 1]
        if utility != "sudo" or not inner:
            yield Call(utility, tuple(own), program)


def _flags(call: Call) -> Iterator[str]:
    previous = ""
    for at, word in enumerate(arg.text for arg in call.args):
        if word == "--":
            return
        if call.utility == "find":
            if re.fullmatch(r"!|-[A-Za-z]\w*|--\w+", word) and not FIND_VALUED.fullmatch(previous):
                yield _OPERATORS.get(word, word)
        elif word.startswith("--"):
            yield word.partition("=")[0]
        elif letters := re.match(r"-([A-Za-z]+|0$)", word):
            whole = _ONE_DASH_WORDS.fullmatch(call.utility)
            yield from [letters[0]] if whole else (f"-{letter}" for letter in letters[1])
        elif at == 0 and call.utility in ("tar", "ps") and re.fullmatch(r"[A-Za-z]{1,7}", word):
            yield from (f"-{letter}" for letter in word)
        previous = word


def _verb(call: Call) -> str:
    if not _HAS_COMMANDS.fullmatch(call.utility):
        return ""
    return next((a.text for a in call.args if re.fullmatch(r"[a-z][a-z-]*", a.text)), "")


@lru_cache(maxsize=2048)
def steps_of(line: str) -> Steps:
    """Empty unless the line is whole."""
    if not parse_line(line).complete:
        return ()
    return tuple(Step(c.utility, frozenset(_flags(c)), _verb(c)) for c in calls_in(line))


def written(steps: Steps) -> str:
    """The form that is stored. Equal steps give equal text."""
    rows = ([step.utility, step.verb, *sorted(step.flags)] for step in steps)
    return "\n".join("\t".join(re.sub(r"[\t\n]", " ", field) for field in row) for row in rows)
