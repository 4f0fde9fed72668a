"""Turns files into models, with errors that name the file, the place and the remedy."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from cliare.model.errors import InputError
from cliare.model.files import read_text

Document = TypeVar("Document", bound=BaseModel)

_VERSION = re.compile(r"(?P<family>.+)\.v(?P<number>\d{1,9})")


def dump_json(document: BaseModel) -> bytes:
    return to_json(document, by_alias=True, indent=2) + b"\n"


def load_json(path: Path, kind: type[Document], remedy: str) -> Document:
    """`kind` has a `schema_version` field whose default is the version that we write."""
    return parse_json(read_text(path), kind, str(path), remedy)


def parse_json(text: str, kind: type[Document], where: str, remedy: str) -> Document:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        problems = error.errors(include_url=False)
    for problem in problems:
        if problem["loc"] == ("schema_version",):
            _refuse_newer(problem["input"], kind.model_fields["schema_version"].default, where)
    first = problems[0]
    detail = f"{place_of(first['loc'])}: {first['msg']}" if first["loc"] else first["msg"]
    raise InputError(f"{where} is damaged ({detail}). {remedy}")


def _refuse_newer(found: object, known: str, where: str) -> None:
    theirs, ours = _VERSION.fullmatch(str(found)), _VERSION.fullmatch(known)
    if not theirs or not ours or theirs["family"] != ours["family"]:
        return
    if int(theirs["number"]) > int(ours["number"]):
        raise InputError(
            f"{where} has the newer format {found}, and this cliare reads {known}. "
            "Upgrade cliare to open it."
        )


def place_of(location: Sequence[str | int]) -> str:
    """`safe[0].args` for ("safe", 0, "args")."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in location)
    return "".join(steps).removeprefix(".")


def nearest(word: str, known: Iterable[str], count: int = 1, *, likeness: float = 0.5) -> list[str]:
    """The known words most like `word` in any case, best first; none if nothing is close.

    `likeness` is the least share of their letters that two close words have in common.
    """
    spelt = {each.lower(): each for each in known}
    return [spelt[each] for each in difflib.get_close_matches(word.lower(), spelt, count, likeness)]
