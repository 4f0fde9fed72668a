"""What `--format json` prints, for the commands that build their answer from several parts.

These models give the schemas. A test holds each command's output against its model.
"""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from cliare.model.artifact import ModelInfo, Part, TargetInfo
from cliare.model.evidence import CommandEffect, CommandPath, Purpose
from cliare.model.scorecard import Coverage, Dimension, Issue, Score, Subscore, Totals, Utility
from cliare.model.shape import Basis


class Summary(Part):
    """From `scan`, `rescore` and `summary`: the scorecard without its checks, and the top fixes."""

    schema_version: Literal["cliare.summary.v1"] = "cliare.summary.v1"
    folder: str
    scan_id: str | None = None
    target: TargetInfo
    model: ModelInfo
    score: Score
    subscores: dict[Dimension, Subscore]
    coverage: Coverage
    capped_by: tuple[str, ...] = ()
    flaky: bool = False
    utility: Utility | None = None
    false_positives: int = 0
    earlier: Totals | None = None
    contexts: tuple[str, ...] = ()
    open_issues: int
    top_issues: tuple[Issue, ...]
    next: str


class WhyTerm(Part):
    signal: str
    log_odds: float
    counted: bool
    evidence: tuple[str, ...]


class WhyClaim(Part):
    kind: str
    statement: str
    prior: float
    prior_log_odds: float
    terms: tuple[WhyTerm, ...]
    ceiling: float | None
    confidence: float


class WhyEffect(Part):
    calls: str
    effect: CommandEffect
    basis: Basis
    rule: str
    evidence: tuple[str, ...]


class WhyReading(Part):
    probe: str
    rule: str
    first_line: int
    last_line: int
    excerpt: tuple[str, ...]


class WhyProbe(Part):
    id: str
    purpose: Purpose
    args: tuple[str, ...]
    ended: str
    excerpt: tuple[str, ...]


class Why(Part):
    """From `why`: the grounds for what the shape says of a command or a flag."""

    schema_version: Literal["cliare.why.v1"] = "cliare.why.v1"
    target: str
    path: CommandPath
    flag: str | None
    claims: tuple[WhyClaim, ...]
    effects: tuple[WhyEffect, ...] = ()
    conduct: tuple[str, ...] = ()
    readings: tuple[WhyReading, ...] = ()
    probes: tuple[WhyProbe, ...]


class Graded(Part):
    right: int
    graded: int


class Miss(Part):
    metric: str
    subject: tuple[str, ...]
    expected: str
    found: str


class Evaluation(Part):
    """From `eval`: how well a shape agrees with its truth."""

    schema_version: Literal["cliare.eval.v1"] = "cliare.eval.v1"
    metrics: dict[str, float]
    counts: dict[str, Graded]
    miss_count: int
    misses: tuple[Miss, ...]


class ForecastErrors(Part):
    claims: int
    false: int
    brier: float
    ece: float
    constant_brier: float
    base_brier: float


class SplitErrors(Part):
    all: ForecastErrors
    unconfirmed: ForecastErrors | None


class CalibrationReport(Part):
    """From `calibrate`: the errors of the fitted model, with each framework left out in turn."""

    schema_version: Literal["cliare.calibration.v1"] = "cliare.calibration.v1"
    model: str
    beats_constant: bool
    overall: SplitErrors
    kinds: dict[str, SplitErrors]
    frameworks: dict[str, SplitErrors]


class BaselineWritten(Part):
    file: str
    target: str
    commands: int
    flags: int
    calls: int


class StarterWritten(Part):
    written: tuple[str, ...]
    kept: tuple[str, ...]
    commands: tuple[str, ...]
    steps: tuple[str, ...]


class ExportWritten(Part):
    out: str
    files: tuple[str, ...]


class ExportedTools(Part):
    #: Each in the format of the provider that --dialect names.
    tools: tuple[dict[str, Any], ...]


class ExportedUsage(Part):
    spec: str


class ExportedCall(Part):
    program: str
    args: tuple[str, ...]


class HookEdited(Part):
    harness: str
    settings: str
    changed: bool


class HookInstalled(HookEdited):
    command: str
    skills: tuple[str, ...]
    next_steps: tuple[str, ...]


class Removed(Part):
    removed: str


class LearnedProgram(Part):
    name: str
    folder: str
    commands: int


class FailedProgram(Part):
    target: str
    error: str


class Learned(Part):
    learned: tuple[LearnedProgram, ...]
    failed: tuple[FailedProgram, ...]


class Indexed(Part):
    index: str
    indexed: int
    left_out: int


class Step(BaseModel):
    model_config = ConfigDict(defer_build=True)

    command: str | None
    confidence: float
    description: str
    explanation: str
    #: Absent unless further steps follow.
    then: tuple[Step, ...] = ()


class Suggested(Step):
    skill: str


class Suggestions(Part):
    actions: tuple[Suggested, ...]


class Plugin(Part):
    name: str
    description: str
    error: str | None


class SkillRow(Plugin):
    active: bool


class Skills(Part):
    skills: tuple[SkillRow, ...]


class Orchestration(Part):
    orchestrator: str
    options: dict[str, Any]
    auto: bool
    orchestrators: tuple[Plugin, ...]


class Daemon(Part):
    pid: int
    version: str
    socket: str
    shells: int
    ready: bool


class AssistStatus(Part):
    daemon: Daemon | None
    skills: tuple[str, ...]
    orchestrator: str
    auto: bool
    learned: tuple[str, ...]
    settings: str
    data: str
    state: str


class Replies(Part):
    """The short replies that have no schema_version. Each property describes one command's."""

    baseline_written: BaselineWritten
    init: StarterWritten
    export_out: ExportWritten = Field(description="export --out, and export skill")
    export_tools: ExportedTools
    export_usage: ExportedUsage
    export_call: ExportedCall
    hook_install: HookInstalled
    hook_uninstall: HookEdited
    library_add: Learned = Field(description="library add, and assist learn")
    library_remove: Removed
    assist_ask: Suggestions = Field(description="assist ask, and assist fix")
    assist_index: Indexed
    assist_skills: Skills
    assist_orchestrate: Orchestration
    assist_status: AssistStatus
