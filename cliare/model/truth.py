"""A truth file: what a CLI really accepts. A null or missing list is unknown, and not graded."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from cliare.model.documents import load_json, nearest
from cliare.model.evidence import CommandPath
from cliare.model.shape import OutputMode, Precondition


class _Entry(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_misspelt_keys(cls, given: object) -> object:
        """Notes under other keys are welcome, but a typo would silently switch grading off."""
        if isinstance(given, dict):
            known = cls.model_fields.keys()
            for key in sorted(given.keys() - known):
                if meant := nearest(key, known - given.keys(), likeness=0.8):
                    raise ValueError(f"unknown key {key!r}; did you mean {meant[0]!r}?")
        return given


class TrueFlag(_Entry):
    name: str = Field(min_length=1)
    short: str | None = None
    aliases: tuple[str, ...] | None = None
    value_kind: Literal["boolean", "required", "optional"] | None = None
    hidden: bool = False
    #: An ancestor accepts it too.
    inherited: bool = False

    @property
    def spellings(self) -> tuple[str, ...]:
        """The name first, then the others in a fixed order."""
        others = {self.short or self.name, *(self.aliases or ())} - {self.name}
        return (self.name, *sorted(others))


class TrueOperand(_Entry):
    name: str = ""
    required: bool | None = None
    variadic: bool = False


class TrueOutput(_Entry):
    mode: OutputMode
    argv_fragment: tuple[str, ...] = ()
    parseable: bool = True


class TrueCommand(_Entry):
    path: CommandPath
    aliases: tuple[str, ...] | None = None
    hidden: bool = False
    flags: tuple[TrueFlag, ...] | None = None
    positionals: tuple[TrueOperand, ...] | None = None
    preconditions: tuple[Precondition, ...] | None = None
    output_contracts: tuple[TrueOutput, ...] | None = None


class TruthFile(_Entry):
    """What a CLI really accepts. A null or missing list is unknown, and is not graded."""

    schema_version: Literal["cliare.shape-truth.v1"] = "cliare.shape-truth.v1"
    target_id: str | None = None
    version: str | None = None
    #: How the truth was obtained.
    oracle: str | None = None
    commands: tuple[TrueCommand, ...] = Field(min_length=1)

    @field_validator("commands")
    @classmethod
    def _each_path_once(cls, commands: tuple[TrueCommand, ...]) -> tuple[TrueCommand, ...]:
        first: dict[CommandPath, int] = {}
        for index, command in enumerate(commands):
            if (earlier := first.setdefault(command.path, index)) != index:
                raise ValueError(f"entries {earlier} and {index} have the same path")
        return commands


class CorpusTarget(BaseModel):
    id: str = Field(pattern=r"^\w[\w.+-]*$")
    binary: str
    framework: str


class Corpus(BaseModel):
    """The targets of a corpus. The truth of each is in truth/ID.json."""

    schema_version: Literal["cliare.corpus.v1"] = "cliare.corpus.v1"
    targets: tuple[CorpusTarget, ...] = Field(min_length=1)


def load_truth(path: Path) -> TruthFile:
    return load_json(path, TruthFile, "Correct it; truth.schema.json describes the format.")
