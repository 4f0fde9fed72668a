"""Names of skills and orchestrators, and where their classes are. Nothing loads until asked."""

from __future__ import annotations

import pkgutil
import re
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from cliare.assist.notices import notify
from cliare.model.errors import InputError

SKILLS = {
    "fixit": "cliare.assist.skills.fixit:Fixit",
    "preflight": "cliare.assist.skills.preflight:Preflight",
    "tips": "cliare.assist.skills.tips:Tips",
    "manpage": "cliare.assist.skills.manpage:Manpage",
    "explainer": "cliare.assist.skills.explainer:Explainer",
    "helpme": "cliare.assist.skills.helpme:Helpme",
    "howdoi": "cliare.assist.skills.howdoi:Howdoi",
    "dataxplore": "cliare.assist.skills.dataxplore:Dataxplore",
    "cloudbot": "cliare.assist.skills.cloudbot:Cloudbot",
    "gitbot": "cliare.assist.skills.gitbot:Gitbot",
    "nlc2cmd": "cliare.assist.skills.nlc2cmd:Nlc2cmd",
    "examples": "cliare.assist.skills.examples:Examples",
    "llm": "cliare.assist.skills.llm:Llm",
}
ORCHESTRATORS = {
    "max": "cliare.assist.orchestrators.highest:Highest",
    "threshold": "cliare.assist.orchestrators.moving:MovingThreshold",
    "preference": "cliare.assist.orchestrators.preference:Preference",
    "bandit": "cliare.assist.orchestrators.bandit:Bandit",
}
DEFAULT_ORCHESTRATOR = "max"

# A name is typed in shells, and becomes part of a file's name.
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def skills() -> dict[str, str]:
    return _with_installed(SKILLS, "cliare.skills")


def orchestrators() -> dict[str, str]:
    return _with_installed(ORCHESTRATORS, "cliare.orchestrators")


def require(name: str, places: Mapping[str, str], what: str) -> str:
    if name not in places:
        raise InputError(f"There is no {what} {name!r}. There are: {', '.join(places)}.")
    return places[name]


def load(place: str, kind: type) -> Any:
    """The subclass of `kind` at `module:Class`. It runs the module, which may raise anything."""
    found = pkgutil.resolve_name(place)
    if not (isinstance(found, type) and issubclass(found, kind)):
        raise TypeError(f"{place} is not a subclass of cliare.assist.{kind.__name__}")
    return found


def _with_installed(built_in: Mapping[str, str], group: str) -> dict[str, str]:
    places = dict(built_in)
    try:
        entries = sorted(entry_points(group=group), key=lambda entry: (entry.name, entry.value))
    except Exception as error:  # Any installed package's metadata may be malformed.
        notify(f"The installed {group} cannot be listed ({type(error).__name__}).")
        return places
    for entry in entries:
        place = entry.value.partition("[")[0].replace(" ", "")
        if not _NAME.fullmatch(entry.name):
            notify(f"{place} is skipped: {entry.name!r} is not a short, plain word.")
        elif places.setdefault(entry.name, place) != place:
            notify(f"{place} is skipped: the name {entry.name} is taken.")
    return places
