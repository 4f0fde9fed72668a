"""What `guard` demands. Where the Rust CLIARE's policy has a key, the name is the same."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from cliare.model.documents import nearest
from cliare.model.observation import Containment
from cliare.model.scorecard import Dimension
from cliare.model.table import Table

#: What a scan can leave unmeasured.
Unmeasured = Literal[Dimension, "changes", "score", "stopped_early", "side_effects"]


def _require_known(words: Iterable[object], known: Sequence[str]) -> None:
    for word in words:
        if word not in known:
            close = nearest(str(word), known)
            advice = f"you may mean {close[0]}" if close else f"use one of {', '.join(known)}"
            raise ValueError(f"{word} is unknown; {advice}")


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _dimensions(value: object) -> object:
    if isinstance(value, dict):
        _require_known(value, get_args(Dimension))
    return value


def _unmeasured(value: object) -> object:
    if isinstance(value, bool):
        return get_args(Unmeasured) if value else ()
    if isinstance(value := _listed(value), list):
        _require_known(value, get_args(Unmeasured))
    return value


def _percentage(value: float) -> float:
    if 0 < value < 1:
        raise ValueError(f"runs from 0 to 100, so write {100 * value:g}")
    return value


Points = Annotated[float, Field(ge=0, le=100, strict=True)]
Minimum = Annotated[Points, AfterValidator(_percentage)]
Names = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(_listed, json_schema_input_type=list[str] | str),
]


class SideEffects(Table):
    allow_paths: Names = ()
    max_unapproved: int | None = Field(default=None, ge=0, strict=True)
    deny_credential_like: bool = Field(default=False, strict=True)

    @property
    def most_unapproved(self) -> int | None:
        """To list the allowed paths is to forbid the others, unless a number says otherwise."""
        if self.max_unapproved is None and "allow_paths" in self.model_fields_set:
            return 0
        return self.max_unapproved

    @property
    def has_rules(self) -> bool:
        return self.most_unapproved is not None or self.deny_credential_like


class Policy(Table):
    schema_version: Literal["cliare.policy.v1"] = "cliare.policy.v1"
    min_total_score: Minimum | None = None
    min_subscores: Annotated[dict[Dimension, Minimum], BeforeValidator(_dimensions)] = Field(
        default_factory=dict
    )
    #: Points that the total may fall below the baseline's.
    allowed_drop: Points | None = None
    required_checks: Names = ()
    side_effects: SideEffects | None = None
    min_containment: Containment | None = None
    #: The percentage of the applicable verdicts that must be a pass or a fail.
    min_coverage: Minimum | None = None
    allow_unmeasured: Annotated[
        tuple[Unmeasured, ...],
        BeforeValidator(_unmeasured, json_schema_input_type=list[Unmeasured] | Unmeasured | bool),
    ] = ()

    @property
    def stands_alone(self) -> bool:
        """It demands something even where there is no baseline."""
        minimums = (self.min_total_score, self.min_containment, self.min_coverage)
        return (
            any(minimum is not None for minimum in minimums)
            or bool(self.min_subscores or self.required_checks)
            or bool(self.side_effects and self.side_effects.has_rules)
        )
