"""Works from a saved log, without the target."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from cliare.model import saved
from cliare.model.errors import CannotMeasureError
from cliare.model.evidence import Record, Run
from cliare.model.files import StagedFiles
from cliare.model.results import Results
from cliare.model.score_model import ScoreModel
from cliare.model.settings import Disposition, Settings
from cliare.observe.facts import Facts
from cliare.observe.knowledge import Knowledge
from cliare.scanning.artifacts import Summariser, derive, stage
from cliare.scanning.folder import locked
from cliare.scanning.models import chosen_model, keep_model, kept_model
from cliare.score.dispositions import require_known_checks


def facts_from(run: Run, records: Iterable[Record]) -> Facts:
    knowledge = Knowledge(run)
    for record in records:
        knowledge.observe(record)
    return knowledge.final_facts()


def recall(scan: saved.SavedScan, settings: Settings) -> Facts:
    """What the log says. An `[effects]` table, even an empty one, replaces the logged one."""
    run = scan.evidence.header.to_run()
    if "effects" in settings.model_fields_set:
        run = replace(run, plan=replace(run.plan, effects=settings.effect_overrides))
    facts = facts_from(run, scan.evidence.records)
    if not facts.answered:
        raise CannotMeasureError(
            f"{scan.folder / saved.EVIDENCE} holds no usable answer from {run.target.name}. "
            "Scan it again."
        )
    return facts


def derive_again(
    scan: saved.SavedScan,
    settings: Settings,
    model: ScoreModel,
    dispositions: tuple[Disposition, ...],
) -> Results:
    """The artifacts that the saved log gives under the present rules. The scan keeps its id."""
    log = scan.evidence
    return derive(recall(scan, settings), model, log.stop_reason, dispositions, log.scan_id)


def rescore(scan: saved.SavedScan, settings: Settings, summarise: Summariser) -> Results:
    """Rebuilds every artifact, with the model of the scan unless the settings name another."""
    require_known_checks(settings.dispositions)
    chosen = chosen_model(settings.model) if settings.model else None
    with locked(scan.folder):
        model = chosen or kept_model(scan.folder, scan.evidence.header.model)
        results = derive_again(scan, settings, model, settings.dispositions)
        keep_model(scan.folder, settings.model, model)
        with StagedFiles() as staged:
            stage(staged, scan.folder, results, summarise)
            staged.publish()
    return results
