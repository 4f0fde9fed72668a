"""cliare.toml. A new table is a `Table` subclass and one field of `Settings`."""

from __future__ import annotations

import re
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError
from pydantic_core import ErrorDetails

from cliare.model.documents import nearest, place_of
from cliare.model.errors import InputError
from cliare.model.evidence import CommandEffect, CommandPath, PlanSettings, ProfileName
from cliare.model.files import read_text
from cliare.model.policy import Policy
from cliare.model.score_model import bundled_models
from cliare.model.scorecard import DispositionStatus
from cliare.model.table import Table as Table

SETTINGS_FILE = "cliare.toml"


def _split(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _text(value: str) -> str:
    if not value or "\0" in value:
        raise ValueError("must not be empty or hold a NUL")
    return value


def _variable_name(value: str) -> str:
    if not re.fullmatch(r"[^=\s\0]+", value):
        raise ValueError("give only the variable's name; its value comes from your environment")
    return value


Text = Annotated[str, AfterValidator(_text)]
#: A list of words, or one string that is split as a shell would.
Words = Annotated[tuple[Text, ...], BeforeValidator(_split, json_schema_input_type=list[str] | str)]
VariableName = Annotated[str, AfterValidator(_variable_name)]
#: Wherever a list is asked for, one string stands for a list of one.
_ONE_OR_MORE = BeforeValidator(_listed, json_schema_input_type=list[str] | str)
_ONE_OR_MORE_LINES = BeforeValidator(_listed, json_schema_input_type=list[Words] | str)
Texts = Annotated[tuple[Text, ...], _ONE_OR_MORE]
VariableNames = Annotated[tuple[VariableName, ...], _ONE_OR_MORE]


class SafeInvocation(Table):
    #: Everything after the program's name.
    args: Words
    #: The name of a scan's target. Without it, every target.
    target: Text | None = None
    #: The status that it is expected to end in.
    exit: int = Field(default=0, ge=0, le=255, strict=True)


def _effect_key(value: str) -> str:
    if any(word.startswith("-") for word in value.split()[:-1]):
        raise ValueError('name a command, and after it at most one flag, as in "db sync --force"')
    return value


def _context_name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", value):
        raise ValueError("a context's name is up to 64 letters, digits, dots, dashes and _")
    return value


def _command(value: tuple[str, ...]) -> tuple[str, ...]:
    if not value:
        raise ValueError("must name a program")
    return value


class Context(Table):
    """A project, a login or a service for the commands that need one."""

    #: A folder that is copied into each probe's working folder.
    fixture: Text | None = None
    #: Run once inside the sandbox, in order, with no shell.
    setup: Annotated[
        tuple[Annotated[Words, AfterValidator(_command)], ...], _ONE_OR_MORE_LINES
    ] = ()
    #: Like `allow`, given only to set-up and to probes that run a command's body.
    env: VariableNames = ()
    #: `host:port` or `unix:PATH`.
    allow: Texts = ()
    safe: tuple[SafeInvocation, ...] = ()


def _reason(value: str) -> str:
    if not value.strip():
        raise ValueError("must say why")
    return value


class Disposition(Table):
    """A maintainer's word on the findings of one check."""

    check: Text
    #: `open` makes an exception to a broader entry.
    status: Literal["open", DispositionStatus]
    reason: Annotated[Text, AfterValidator(_reason)]
    #: The name of a scan's target. Without it, every target.
    target: Text | None = None
    #: Without it, every command. The root is "", and "db *" is `db` and all below it.
    commands: Annotated[tuple[Words, ...], _ONE_OR_MORE_LINES, Field(min_length=1)] = ()


class VetRules(Table):
    """A project's rules for `vet`, which reads them by itself and takes no notice of `allow`."""

    deny: Texts = ()
    ask: Texts = ()
    allow: Texts = ()


class Settings(Table):
    """The top-level keys are `scan`'s options, with underscores."""

    out: Text | None = None
    name: Text | None = None
    profile: ProfileName = "standard"
    jobs: int | None = Field(default=None, ge=1, le=256, strict=True)
    max_probes: int | None = Field(default=None, ge=1, strict=True)
    max_depth: int | None = Field(default=None, ge=0, strict=True)
    timeout: float = Field(default=10.0, gt=0, le=3600, strict=True)
    only: Annotated[tuple[Words, ...], _ONE_OR_MORE_LINES] = ()
    fail_under: float | None = Field(default=None, ge=0, le=100, strict=True)
    model: Text | None = None
    allow_read: Texts = ()
    allow_write: Texts = ()
    env: VariableNames = ()
    trust: bool = Field(default=False, strict=True)
    exercise: bool = Field(default=False, strict=True)
    context: Text | None = None
    scheduler: Text | None = None

    contexts: dict[Annotated[str, AfterValidator(_context_name)], Context] = Field(
        default_factory=dict
    )
    safe: tuple[SafeInvocation, ...] = ()
    policy: Policy = Field(default_factory=Policy)
    vet: VetRules = Field(default_factory=VetRules)
    dispositions: tuple[Disposition, ...] = ()
    effects: dict[Annotated[str, AfterValidator(_effect_key)], CommandEffect] = Field(
        default_factory=dict
    )

    @property
    def effect_overrides(self) -> tuple[tuple[CommandPath, CommandEffect], ...]:
        return tuple(sorted((tuple(key.split()), value) for key, value in self.effects.items()))

    def chosen_context(self) -> Context:
        """The context that `context` names. A plain scan has an empty one."""
        if self.context is None:
            return Context()
        if self.context in self.contexts:
            return self.contexts[self.context]
        if close := nearest(self.context, list(self.contexts)):
            advice = f"Did you mean {close[0]}?"
        elif self.contexts:
            advice = f"The known contexts are {', '.join(self.contexts)}."
        else:
            advice = f"Add a [contexts.{self.context}] table to {SETTINGS_FILE}."
        raise InputError(f"There is no context named {self.context}. {advice}")

    def plan_for(self, target: str) -> PlanSettings:
        listed = (*self.safe, *self.chosen_context().safe)
        return _with_safe(self.plan, [each for each in listed if each.target in (None, target)])

    @property
    def plan(self) -> PlanSettings:
        """What holds for every target and context."""
        plan = PlanSettings(
            profile=self.profile,
            max_probes=self.max_probes,
            max_depth=self.max_depth,
            only=self.only,
            trust=self.trust,
            effects=self.effect_overrides,
            exercise=self.exercise,
        )
        return _with_safe(plan, [each for each in self.safe if not each.target])

    def with_options(self, **options: object) -> Settings:
        """Command-line options win over the file. None stands for an option not given."""
        given = {key: value for key, value in options.items() if value is not None}
        try:
            checked = Settings.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            option = str(problem["loc"][0]).replace("_", "-")
            raise InputError(f"--{option}: {_complaint(problem)}.") from error
        update = {key: getattr(checked, key) for key in given}
        for key in ("allow_read", "allow_write", "env"):
            update[key] = tuple(dict.fromkeys(getattr(self, key) + getattr(checked, key)))
        return self.model_copy(update=update)


def _with_safe(plan: PlanSettings, listed: Sequence[SafeInvocation]) -> PlanSettings:
    exits = {entry.args: entry.exit for entry in listed}
    failing = tuple((args, status) for args, status in exits.items() if status)
    return replace(plan, safe=tuple(exits), safe_exits=failing)


def find_settings(explicit: Path | None = None) -> Path | None:
    if explicit is not None:
        return explicit
    return Path(SETTINGS_FILE) if Path(SETTINGS_FILE).exists() else None


def load_settings(path: Path | None) -> Settings:
    """Paths in the file are relative to the file. No file gives the defaults."""
    if path is None:
        return Settings()
    settings = load_toml(path, Settings)

    def anchored(value: str) -> str:
        try:
            return str(path.parent / Path(value).expanduser())
        except RuntimeError as error:
            raise InputError(f"{path}: {value} names a user who has no home folder.") from error

    def anchored_address(address: str) -> str:
        socket = address.removeprefix("unix:")
        if socket == address or socket[:1] in ("", "@"):
            return address
        return f"unix:{Path(anchored(socket)).absolute()}"

    update: dict[str, object] = {
        key: tuple(map(anchored, getattr(settings, key))) for key in ("allow_read", "allow_write")
    }
    update["contexts"] = {
        name: context.model_copy(
            update={
                "fixture": context.fixture and anchored(context.fixture),
                "allow": tuple(map(anchored_address, context.allow)),
            }
        )
        for name, context in settings.contexts.items()
    }
    if settings.out:
        update["out"] = anchored(settings.out)
    if settings.model and settings.model not in bundled_models():
        update["model"] = anchored(settings.model)
    return settings.model_copy(update=update)


AnyTable = TypeVar("AnyTable", bound=Table)


def load_toml(path: Path, kind: type[AnyTable]) -> AnyTable:
    text = read_text(path)
    try:
        return kind.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    except ValidationError as error:
        # A misspelt key also shows up as a missing one; the misspelling is the useful report.
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(f"{path}{_line_of(text, problem)}: {_explain(kind, problem)}") from error


def explain_invalid(kind: type[Table], error: ValidationError) -> str:
    """For a table that did not come from TOML."""
    return _explain(kind, min(error.errors(), key=lambda found: found["type"] != "extra_forbidden"))


def _explain(kind: type[Table], problem: ErrorDetails) -> str:
    location = problem["loc"]
    key = str(location[-1])
    if problem["type"] != "extra_forbidden":
        # TOML files a key under the last table header, which is easy to miss.
        if len(location) > 1 and key in kind.model_fields:
            return f"{place_of(location)}: {_complaint(problem)}. {_move_up(key)}"
        return f"{place_of(location)}: {_complaint(problem)}."
    known = _keys_at(kind, location[:-1])
    value = problem["input"]
    if len(location) > 1 and key in kind.model_fields:
        advice = _move_up(key)
    elif isinstance(value, Mapping) and value and set(value) <= set(known):
        advice = f"Its keys need no [{key}] header: move them to the top of the file."
    elif close := nearest(key, known):
        advice = f"Did you mean {close[0]}?"
    else:
        advice = f"The known keys are {', '.join(known)}."
    return f"unknown key {place_of(location)}. {advice}"


def _move_up(key: str) -> str:
    return f"To set {key} for the scan, move it above the first table."


def _complaint(problem: ErrorDetails) -> str:
    wording = {"tuple_type": "should be a list", "model_type": "should be a table"}
    message = wording.get(problem["type"], problem["msg"])
    return message.removeprefix("Value error, ").removeprefix("Input ")


def _keys_at(kind: type[Table], location: Sequence[str | int]) -> list[str]:
    """Walks down by field name; list positions and the names in a mapping are stepped over."""
    in_mapping = False
    for step in location:
        if in_mapping or isinstance(step, int):
            in_mapping = False
            continue
        annotation = kind.model_fields[step].annotation
        in_mapping = getattr(annotation, "__origin__", None) is dict
        kind = _table_in(annotation) or kind
    return list(kind.model_fields)


def _table_in(annotation: Any) -> type[Table] | None:
    if isinstance(annotation, type) and issubclass(annotation, Table):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)


def _line_of(text: str, problem: ErrorDetails) -> str:
    """tomllib keeps no positions, so the line is given only when the key stands on just one."""
    key = next(step for step in reversed(problem["loc"]) if isinstance(step, str))
    pattern = re.compile(rf"""\s*\[*\s*["']?{re.escape(key)}["']?\s*[=\].]""")
    lines = [n for n, line in enumerate(text.split("\n"), 1) if pattern.match(line)]
    return f", line {lines[0]}" if len(lines) == 1 and problem["type"] != "missing" else ""
