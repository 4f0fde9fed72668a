"""Files whose readers take them apart key by key, to word their own errors or to start fast.

These models give the schemas. A test gives one frozen sample to both the model and the reader.
"""

from __future__ import annotations

from typing import Any, Literal

from pydantic import Field

from cliare.model.artifact import Part
from cliare.model.settings import Settings, VetRules, Words
from cliare.model.table import Table


class FleetTarget(Settings):
    command: Words


class FleetManifest(Table):
    """The TOML form of what `fleet` scans."""

    defaults: Settings = Field(default_factory=Settings)
    targets: tuple[FleetTarget, ...]


class UserVetRules(VetRules):
    """The user's vet.toml."""

    aliases: dict[str, str] = Field(default_factory=dict)


class LlmEndpoint(Table):
    url: str
    model: str
    key_env: str = ""
    timeout: float | None = None


class AssistSettings(Table):
    """The user's assist.toml."""

    version: Literal[1] = 1
    inactive: tuple[str, ...] = ()
    auto: bool = False
    orchestrator: str | None = None
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    deadlines: dict[Literal["command", "failure", "question"], float] = Field(default_factory=dict)
    llm: LlmEndpoint | None = None


class BanditArm(Part):
    skill: str
    stance: str
    gram: tuple[float, ...]
    rewarded: tuple[float, ...]
    passed: int
    doublings: int


class BanditState(Part):
    version: Literal["cliare.bandit.v1"]
    skills: tuple[BanditArm, ...]


class MovedThreshold(Part):
    skill: str
    moved: float


class ThresholdState(Part):
    version: Literal["cliare.threshold.v1"]
    skills: tuple[MovedThreshold, ...]


class AssistState(Part):
    """What an orchestrator has learned. One from another package keeps what it likes."""

    schema_version: Literal["cliare.assist-state.v1"]
    state: BanditState | ThresholdState | dict[str, Any] = Field(union_mode="left_to_right")
