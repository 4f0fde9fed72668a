"""A claim's prior, each log-odds term, and the probe output behind it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import takewhile

from cliare.extract.facts import USAGE, Source
from cliare.extract.normalise import plain
from cliare.infer.claims import Claim
from cliare.infer.inference import Inference
from cliare.model.documents import nearest
from cliare.model.errors import InputError
from cliare.model.escape import for_shell
from cliare.model.evidence import CommandPath, Record
from cliare.model.wording import counted, describe_ending
from cliare.report.screen import Screen
from cliare.report.why_effects import EffectLine, conduct_lines, effect_lines

_EXCERPT_LINES = 6
_EXCERPT_WIDTH = 160
_CITED_IDS = 6
_SHOWN_PROBES = 12


@dataclass(frozen=True, slots=True)
class Reading:
    """The lines of one page from which a recogniser read the subject."""

    probe: str
    source: Source
    lines: list[str]


@dataclass(frozen=True, slots=True)
class Explanation:
    target: str
    path: CommandPath
    flag: str | None
    claims: Sequence[Claim]
    records: Mapping[str, Record]
    readings: Sequence[Reading]
    effects: Sequence[EffectLine]
    conduct: Sequence[str]

    @property
    def cited(self) -> list[Record]:
        grounds = [*(c.evidence for c in self.claims), *(e.evidence for e in self.effects)]
        ids = dict.fromkeys(probe_id for evidence in grounds for probe_id in evidence)
        return [self.records[probe_id] for probe_id in ids]


def explain(inference: Inference, words: Sequence[str]) -> Explanation:
    """`words` are a command, perhaps after the program's name, and then perhaps one flag."""
    shape = inference.shape
    name = shape.target.name
    path = tuple(takewhile(lambda word: not word.startswith("-"), words))
    flags = [word.partition("=")[0] for word in words if word.startswith("-")]
    if len(flags) > 1:
        raise InputError(f"Ask about one flag at a time, not {' and '.join(flags)}.")
    if path[:1] == (name,) and not inference.claims_about(path):
        path = path[1:]
    if not inference.claims_about(path):
        commands = (" ".join(command.path) for command in shape.commands)
        raise _unknown(f"command {' '.join(path)} in {name}", " ".join(path), commands)
    flag = flags[0] if flags else None
    claims = inference.claims_about(path, flag)
    if flag and not claims:
        spellings = (
            spelling
            for known in shape.flags
            if known.command_path == (path[: len(known.command_path)] if known.is_global else path)
            for spelling in known.spellings
        )
        raise _unknown(f"flag {flag} on {' '.join((name, *path))}", flag, spellings)
    readings = tuple(_readings(inference, path, flag))
    effects = tuple(effect_lines(inference, path, flag))
    conduct = () if flag else tuple(conduct_lines(inference.commands[path].command))
    records = inference.facts.records
    return Explanation(name, path, flag, claims, records, readings, effects, conduct)


def _readings(inference: Inference, path: CommandPath, flag: str | None) -> Iterator[Reading]:
    node = inference.facts.nodes[path]
    listings, names = node.listings, path[-1:]
    if flag:
        listed = next(c.listed for c in inference.flags_for(path) if flag in c.flag.spellings)
        listings, names = listed.listings, listed.row.spellings
    wanted = [
        (probe, (USAGE,) if signal.startswith("usage_") else names)
        for signal, probe in listings.items()
    ]
    if not flag and node.help:
        wanted.append((node.help.record.id, (USAGE,)))
    pages = {found.record.id: found for n in inference.facts.nodes.values() for found in n.pages}
    for probe, keys in dict.fromkeys(wanted):
        sources = pages[probe].page.sources if probe in pages else {}
        if source := next((sources[key] for key in keys if key in sources), None):
            lines = plain(pages[probe].text).split("\n")[source.first - 1 : source.last]
            yield Reading(probe, source, _shortened(lines))


def _unknown(what: str, word: str, known: Iterable[str]) -> InputError:
    close = nearest(word, dict.fromkeys(known), 3)
    advice = f"Did you mean: {', '.join(close)}?" if close else "shape.json lists what it found."
    return InputError(f"The scan found no {what}. {advice}")


def show_why(screen: Screen, why: Explanation) -> None:
    screen.line(" ".join([why.target, *why.path, *filter(None, [why.flag])]), "strong")
    for claim in why.claims:
        _show_claim(screen, claim)
    if why.effects:
        screen.heading("Effect")
    for said in (*map(str, why.effects), *why.conduct):
        screen.line(f"  {said}")
    if why.readings:
        screen.heading("Read from")
    for reading in why.readings:
        first, last = reading.source.first, reading.source.last
        place = f"line {first}" if first == last else f"lines {first} to {last}"
        screen.line(f"  {reading.probe}, {place}, by the rule {reading.source.rule}")
        for text in reading.lines:
            screen.line(f"      | {text}".rstrip(), "faint")
    _show_evidence(screen, why)


def _show_claim(screen: Screen, claim: Claim) -> None:
    screen.heading(f"{claim.statement}: confidence {claim.confidence}")
    prior = _logit(claim.prior)
    screen.line(f"  {prior:+7.2f}  prior {claim.prior}")
    for term in claim.terms:
        row = f"  {term.log_odds:+7.2f}  {term.signal.name}  {_ids(term.signal.evidence)}"
        if term.counted:
            screen.line(row.rstrip())
        else:
            screen.line(f"{row}  (not counted: it repeats a stronger signal)", "faint")
    total = prior + sum(term.log_odds for term in claim.terms if term.counted)
    screen.line(f"= {total:+7.2f}  log-odds")
    if claim.ceiling is not None:
        screen.line(f"  It is no surer than the command that it belongs to: {claim.ceiling}")


def _show_evidence(screen: Screen, why: Explanation) -> None:
    cited = why.cited
    if cited:
        screen.heading("Evidence, in the target's own words")
    for record in cited[:_SHOWN_PROBES]:
        line = for_shell(record.probe.invocation.argv(why.target))
        screen.line(f"  {record.id}  {line}  ({describe_ending(record.observation.ended)})")
        for change in record.observation.changes[:_EXCERPT_LINES]:
            screen.line(f"      {change.how} {change.path}", "faint")
        for text in _excerpt(record, why):
            screen.line(f"      | {text}".rstrip(), "faint")
    if len(cited) > _SHOWN_PROBES:
        screen.line(f"  --format json has {counted(len(cited) - _SHOWN_PROBES, 'more probe')}.")


def why_json(why: Explanation) -> dict[str, object]:
    return {
        "schema_version": "cliare.why.v1",
        "target": why.target,
        "path": why.path,
        "flag": why.flag,
        "claims": [_claim_json(claim) for claim in why.claims],
        "effects": [asdict(line) for line in why.effects],
        "conduct": why.conduct,
        "readings": [
            {
                "probe": reading.probe,
                "rule": reading.source.rule,
                "first_line": reading.source.first,
                "last_line": reading.source.last,
                "excerpt": reading.lines,
            }
            for reading in why.readings
        ],
        "probes": [
            {
                "id": record.id,
                "purpose": record.probe.purpose,
                "args": record.probe.invocation.args,
                "ended": describe_ending(record.observation.ended),
                "excerpt": _excerpt(record, why),
            }
            for record in why.cited
        ],
    }


def _claim_json(claim: Claim) -> dict[str, object]:
    return {
        "kind": claim.kind,
        "statement": claim.statement,
        "prior": claim.prior,
        "prior_log_odds": round(_logit(claim.prior), 4),
        "terms": [
            {
                "signal": term.signal.name,
                "log_odds": term.log_odds,
                "counted": term.counted,
                "evidence": term.signal.evidence,
            }
            for term in claim.terms
        ],
        "ceiling": claim.ceiling,
        "confidence": claim.confidence,
    }


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _ids(ids: Sequence[str]) -> str:
    more = len(ids) - _CITED_IDS
    return " ".join(ids[:_CITED_IDS]) + (f" and {more:,} more" if more > 0 else "")


def _excerpt(record: Record, why: Explanation) -> list[str]:
    """The lines that name the subject. A command's own answer is quoted from its start."""
    seen = record.observation
    text = plain(f"{seen.stderr}\n{seen.stdout}")
    lines = [line for line in text.splitlines() if line.strip()]
    word = why.flag or (why.path[-1] if why.path and record.probe.path != why.path else None)
    if word:
        mention = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
        lines = [line for line in lines if mention.search(line)] or lines
    return _shortened(lines)


def _shortened(lines: list[str]) -> list[str]:
    shown = (line.expandtabs().rstrip() for line in lines[:_EXCERPT_LINES])
    return [re.sub(r"(?<=\S) {3,}", "  ", line)[:_EXCERPT_WIDTH] for line in shown]
