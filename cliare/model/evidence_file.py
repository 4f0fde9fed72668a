"""Reads evidence.jsonl, a line at a time."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from cliare.model.documents import parse_json
from cliare.model.errors import InputError
from cliare.model.evidence import Purpose, Record, StopReason
from cliare.model.evidence_lines import EndLine, EvidenceLine, ProbeLine, RunLine
from cliare.model.files import numbered_lines
from cliare.model.observation import Observation

_REMEDY = "Scan the target again with --refresh."


class TextPool:
    """Many probes print the same page, so one copy of each text is kept."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    def share(self, seen: Observation) -> Observation:
        stdout = self._texts.setdefault(seen.stdout, seen.stdout)
        stderr = self._texts.setdefault(seen.stderr, seen.stderr)
        if stdout is seen.stdout and stderr is seen.stderr:
            return seen
        return replace(seen, stdout=stdout, stderr=stderr)


@dataclass(slots=True)
class Evidence:
    header: RunLine
    records: list[Record] = field(default_factory=list)
    #: What `guard` went on to ask.
    rechecks: list[Record] = field(default_factory=list)
    #: The ids of the probes that were run a second time.
    retried: set[str] = field(default_factory=set)
    stop_reason: StopReason = StopReason.INTERRUPTED
    scan_id: str | None = None


def read_evidence(path: Path) -> Evidence:
    """A last line that was cut short is dropped. Any other damage is an error."""
    lines = numbered_lines(path)
    number, text = next(lines, (1, ""))
    evidence = Evidence(parse_json(text, RunLine, f"{path}, line {number}", _REMEDY))
    pool = TextPool()
    for number, text in lines:
        where = f"{path}, line {number}"
        try:
            line = parse_json(text, EvidenceLine, where, _REMEDY).root
        except InputError:
            if text.endswith("\n"):
                raise
            break
        count = len(evidence.records) + len(evidence.rechecks)
        unfinished = evidence.stop_reason is StopReason.INTERRUPTED
        if unfinished and isinstance(line, ProbeLine) and line.id == f"p{count + 1}":
            record = line.to_record(evidence.header.target.argv)
            kept = evidence.rechecks if line.purpose is Purpose.RECHECK else evidence.records
            kept.append(replace(record, observation=pool.share(record.observation)))
            if line.attempts > 1:
                evidence.retried.add(line.id)
        elif unfinished and isinstance(line, EndLine) and line.probes == count:
            evidence.stop_reason, evidence.scan_id = line.stop_reason, line.scan_id
        else:
            raise InputError(f"{where} is damaged (a line is missing or out of order). {_REMEDY}")
    return evidence
