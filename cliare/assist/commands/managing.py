"""The `cliare assist` commands that show or change its settings."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import tomlkit
import typer

from cliare.assist import registry
from cliare.assist.api import Orchestrator, Skill
from cliare.assist.commands.answering import print_notices
from cliare.assist.notices import notify
from cliare.assist.settings import (
    Endpoint,
    Settings,
    editing,
    endpoint_from,
    load_settings,
    settings_file,
)
from cliare.assist.worker import load_failure, one_line
from cliare.model import folders
from cliare.model.errors import InputError
from cliare.model.escape import for_terminal
from cliare.terminal.options import Format, FormatOption, new_app, registrar
from cliare.terminal.streams import print_json, print_result

SkillNames = Annotated[
    list[str], typer.Argument(metavar="SKILL...", help="Names from `cliare assist skills`.")
]

app = new_app()
command = registrar(app, "cliare assist")


@command("skills", "skills --format json")
def skills(output: FormatOption = Format.TEXT) -> None:
    """List the skills, and say which are active."""
    is_active = _settings().is_active
    found = [
        {"name": name, "active": is_active(name), **_about(place, Skill, is_active(name))}
        for name, place in registry.skills().items()
    ]
    print_notices()
    if output is Format.JSON:
        print_json({"skills": found})
    else:
        states = ("broken" if s["error"] else "active" if s["active"] else "off" for s in found)
        _table([(s["name"], state, _said(s)) for s, state in zip(found, states, strict=True)])


@command("activate tips")
def activate(names: SkillNames) -> None:
    """Turn skills on."""
    if "llm" in names and load_settings().llm is None:
        raise InputError("llm has no endpoint yet. Run: cliare assist llm URL MODEL")
    _set_active(names, True)


@command("deactivate tips")
def deactivate(names: SkillNames) -> None:
    """Turn skills off."""
    _set_active(names, False)


def _set_active(names: Sequence[str], active: bool) -> None:
    installed = registry.skills()
    names = list(dict.fromkeys(names))
    with editing() as document:
        inactive = document.get("inactive", [])
        for name in names:
            if name not in inactive:
                registry.require(name, installed, "skill")
                if not active:
                    document.setdefault("inactive", [])
                    document["inactive"].append(name)
            while active and name in inactive:
                inactive.remove(name)
    for name in names:
        print_result(for_terminal(f"{name} is {'active' if active else 'off'}."))


@command("orchestrate", "orchestrate max --option threshold=0.8", "orchestrate --no-auto")
def orchestrate(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The orchestrator to use.")
    ] = None,
    pairs: Annotated[
        list[str] | None,
        typer.Option(
            "--option", metavar="KEY=VALUE", help="Set an option; KEY= removes it. Repeatable."
        ),
    ] = None,
    auto: Annotated[
        bool | None,
        typer.Option("--auto/--no-auto", help="Run suggestions that only read, without asking."),
    ] = None,
    output: FormatOption = Format.TEXT,
) -> None:
    """Show or set how one suggestion is picked."""
    places = registry.orchestrators()
    if name is not None or pairs or auto is not None:
        changes = dict(map(_option, pairs or ()))
        with editing() as document:
            if name is not None or changes:
                _set_orchestrator(document, name, changes, places)
            if auto is not None:
                document["auto"] = auto
    settings = _settings()
    options = _plain(settings.options.get(settings.orchestrator, {}))
    known = [{"name": n, **_about(place, Orchestrator, True)} for n, place in places.items()]
    print_notices()
    if output is Format.JSON:
        chosen = {"orchestrator": settings.orchestrator, "options": options, "auto": settings.auto}
        print_json({**chosen, "orchestrators": known})
        return
    shown = ", ".join(f"{key} = {json.dumps(value)}" for key, value in options.items())
    _table(
        [
            ("Orchestrator", settings.orchestrator),
            ("Options", shown or "its defaults"),
            ("Auto mode", _auto_mode(settings.auto)),
        ]
    )
    if name is None and not pairs and auto is None:
        print_result("")
        _table([(entry["name"], _said(entry)) for entry in known])


@command("llm http://localhost:11434/v1 qwen3", "llm https://example.com/v1 big --key-env MY_KEY")
def llm(
    url: Annotated[str, typer.Argument(metavar="URL", help="An OpenAI-compatible endpoint.")],
    model: Annotated[str, typer.Argument(metavar="MODEL", help="Its name at that endpoint.")],
    key_env: Annotated[
        str, typer.Option(metavar="NAME", help="The variable that holds the key.")
    ] = "",
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long to wait for the model.")
    ] = Endpoint.timeout,
) -> None:
    """Send your questions to a language model too."""
    table = {"url": url, "model": for_terminal(model), "key_env": key_env, "timeout": timeout}
    try:
        endpoint_from(table)
    except ValueError as error:
        raise InputError(f"{error}.") from None
    with editing() as document:
        document["llm"] = table
    _set_active(["llm"], True)
    print_result(
        f"Each question now goes to {url}, without credentials in known forms, and with the names "
        "of your system and shell and parts of your learned programs' help.\n"
        "To stop that: cliare assist deactivate llm"
    )


@command("status", "status --format json")
def status(output: FormatOption = Format.TEXT) -> None:
    """Show the daemon, the settings and the learned programs."""
    from cliare.assist.shell import client
    from cliare.library import store as library

    daemon, settings, programs = client.status(), _settings(), library.names()
    active = list(filter(settings.is_active, registry.skills()))
    files = {
        "settings": str(settings_file()),
        "data": str(folders.data_folder()),
        "state": str(folders.state_folder()),
    }
    print_notices()
    if output is Format.JSON:
        chosen = {"orchestrator": settings.orchestrator, "auto": settings.auto}
        print_json({"daemon": daemon, "skills": active, **chosen, "learned": programs, **files})
        return
    running = f"running, process {daemon.get('pid')}" if daemon else "not running; starts on demand"
    _table(
        [
            ("Daemon", running),
            ("Skills", ", ".join(active) or "none is active"),
            ("Orchestrator", settings.orchestrator),
            ("Auto mode", _auto_mode(settings.auto)),
            ("Learned", ", ".join(programs) or "nothing yet. Run: cliare assist learn PROGRAM"),
            *((title.capitalize(), path) for title, path in files.items()),
        ]
    )


def _settings() -> Settings:
    """An unknown name is no error, since its package may only be missing for now."""
    settings, path, skills = load_settings(), settings_file(), registry.skills()
    for name in settings.inactive:
        if name not in skills:
            notify(f"{path} turns off {name!r}, but there is no such skill.")
    if settings.orchestrator not in registry.orchestrators():
        unknown, default = settings.orchestrator, registry.DEFAULT_ORCHESTRATOR
        notify(f"{path} names {unknown!r}, but there is no such orchestrator. {default} is used.")
    return settings


def _set_orchestrator(
    document: Any, name: str | None, changes: Mapping[str, Any], places: Mapping[str, str]
) -> None:
    settings = load_settings()
    chosen = settings.orchestrator if name is None else name
    place = registry.require(chosen, places, "orchestrator")
    merged = {**settings.options.get(chosen, {}), **changes}
    try:
        registry.load(place, Orchestrator)({k: v for k, v in merged.items() if v is not None})
    except ValueError as error:
        raise InputError(f"{chosen}: {one_line(error)}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{chosen} cannot be loaded ({load_failure(error)}).") from None
    document["orchestrator"] = chosen
    for key, value in changes.items():
        if value is None:
            document.get("options", {}).get(chosen, {}).pop(key, None)
        elif "options" not in document:
            document["options"] = {chosen: {key: value}}
        elif chosen not in document["options"]:
            # A header added after dotted keys would capture the settings below it.
            document["options"][chosen] = tomlkit.inline_table().add(key, value)
        else:
            document["options"][chosen][key] = value


def _option(pair: str) -> tuple[str, Any]:
    """A value is TOML if it parses as that, and otherwise text. None stands for removal."""
    key, equals, text = (part.strip() for part in pair.partition("="))
    if not key or not equals or not pair.isprintable():
        raise InputError(f"--option takes KEY=VALUE, such as threshold=0.8, not {pair!r}.")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return key, text or None


def _plain(options: Mapping[str, Any]) -> Any:
    """TOML has dates, and JSON has not."""
    return json.loads(json.dumps(options, default=str))


def _about(place: str, kind: type, wanted: bool) -> dict[str, Any]:
    # Turning off another package's skill is how a user keeps its code from running.
    if not wanted and not place.startswith("cliare."):
        return {"description": f"From {place}.", "error": None}
    try:
        return {"description": one_line(registry.load(place, kind).description), "error": None}
    except (Exception, SystemExit) as error:
        return {"description": "", "error": load_failure(error)}


def _said(entry: Mapping[str, Any]) -> str:
    return str(entry["error"] or entry["description"])


def _auto_mode(auto: bool) -> str:
    return "on: a suggestion that only reads runs without asking" if auto else "off"


def _table(rows: Sequence[Sequence[Any]]) -> None:
    cells = [[for_terminal(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print_result("  ".join(map(str.ljust, row, widths)).rstrip())
