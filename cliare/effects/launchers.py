"""Whether a flag hands control to other code: a program, a folder of programs or a module."""

from __future__ import annotations

import re
from functools import cache

from cliare.model.data import probe_data

_STARTS = re.compile(
    r"(?:open|launch)s?\b.{0,60}\b(?:browser|editor|pager)"
    r"|(?:run|execute|invoke)s? (?:\S+ ){0,3}(?:external|command|program|script)\b(?! in)"
    r"|runs? (?:\S+ ){0,2}(?:filters|hooks)\b"
    r"|(?:command|program|script) to (?:run|execute)"
)
_CODE = r"(?:program|executable|binary|interpreter|pre-?processor|plugin|script|pager|editor)s?"
#: What is said of a value that is code.
_NAMES_CODE = re.compile(
    rf"\b(?:path|location|name|directory|folder)s? (?:to|of|for|with) "
    rf"(?:\S+ ){{0,4}}{_CODE}(?![ -]\w)"
    rf"|^(?:\S+ ){{0,3}}(?:{_CODE}|command|tool|shell) (?:to (?:use|run|call|invoke)|used)\b"
    rf"|\b(?:{_CODE}|module|application|function|extension|library)s? to (?:load|import|execute)\b"
    rf"|\b(?:through|via|using|with) (?:\S+ ){{0,3}}(?:prog|program|interpreter|external \w+)\b"
    rf"|^(?:load|import|require|preload)s? (?:\S+ ){{0,3}}(?:plugin|module|script|extension)s?\b"
    r"|^(?:execute|invoke|spawn)s? "
)


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(probe_data("effects")["flags"][key])


def starts_program(
    bare: str, words: list[str], summary: str, value_name: str | None, has_choices: bool
) -> bool:
    """`bare` is the name without dashes, and `summary` is in lower case."""
    if bare in _listed("runs") or _STARTS.match(summary):
        return True
    if value_name is None:
        return bare == "paginate" and (not summary or "pager" in summary)
    if bare in _listed("runs_value"):
        return True
    # One of a fixed few cannot be any program, and nor can the number of a version.
    if has_choices or re.match(r"(?:\w+ ){1,2}version", summary):
        return False
    value = re.findall(r"[a-z]+", value_name.lower())
    return _is_code(words) or _is_code(value) or bool(_NAMES_CODE.search(summary))


def _is_code(words: list[str]) -> bool:
    """The last word says what a name stands for, and `exec-path` is a place of such things."""
    things = [word for word in words if word not in _listed("places")]
    return bool(things) and things[0] != "only" and things[-1] in _listed("programs")
