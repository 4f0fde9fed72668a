"""Can an agent read the result?"""

from __future__ import annotations

import re
from collections.abc import Iterable

from cliare.checks import traces
from cliare.checks.base import (
    NEVER_RAN,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    doubted,
    fail,
    not_offered,
    unmeasured,
    worst,
)
from cliare.checks.subject import Subject
from cliare.effects.words import name_words, word_list
from cliare.extract.messages import names, says
from cliare.extract.normalise import has_colour, plain
from cliare.extract.output import parse_output
from cliare.model.evidence import Purpose, Record
from cliare.model.shape import Flag, OutputContract
from cliare.model.world import MISSING
from cliare.observe.bodies import Result, crashed, read_body
from cliare.observe.flag_trials import FIRST
from cliare.observe.reader import NONSENSE_COMMAND, exit_code

_JSON_MODES = ("json", "ndjson")
_NONSENSE = (NONSENSE_COMMAND, FIRST.lstrip("-"))
_USAGE_ERRORS = (Purpose.UNKNOWN_COMMAND, Purpose.UNKNOWN_FLAG, Purpose.FLAG_BATCH)


def _does(subject: Subject, kind: str) -> bool:
    """Whether the command only reads, and its name or its summary opens with such a verb."""
    node, command = subject.node, subject.command
    if command.effect != "read" or subject.grammar.is_group:
        return False
    name = name_words(node.path[-1] if node.path else subject.facts.run.target.name)
    if not word_list("output", "not_data").isdisjoint(name):
        return False
    opening = [word.removesuffix("s") for word in name_words(command.summary)[:1]]
    return not word_list("output", kind).isdisjoint(name + opening)


def _reports_data(subject: Subject) -> bool:
    """By its words or, where it has none, by what it was seen to do."""
    if subject.command.summary or not subject.path or not subject.has_body:
        return _does(subject, "reports")
    runs = subject.usual_runs
    only_prints = any(run.answered for run in runs) and all(run.deeds.is_nothing for run in runs)
    is_other = not word_list("output", "not_data").isdisjoint(subject.words)
    return _does(subject, "reports") or (only_prints and not is_other)


def _lists(subject: Subject) -> bool:
    return _does(subject, "lists")


def _flag_words(flags: Iterable[Flag]) -> set[str]:
    return {word for flag in flags for word in name_words(flag.name)}


def _printed(subject: Subject) -> list[str]:
    ran = (body.record.observation for body in subject.usual_bodies if body.result is Result.RAN)
    return [text for seen in ran if (text := plain(seen.stdout).strip())]


def _is_structured(text: str) -> bool:
    """Whether it is JSON, YAML, CSV or TSV, or one plain value a line."""
    lines = text.split("\n")
    if text[0] in "[{" and (parse_output("json", text) or parse_output("ndjson", text)):
        return True
    if len(lines) == 1:
        return False
    is_csv = "," in lines[0] and ", " not in lines[0] and parse_output("csv", text)
    is_tsv = len({line.count("\t") for line in lines}) == 1 and "\t" in text and " \t" not in text
    keys = [line for line in lines if re.match(r"(- )?[a-z]\w*:( |$)", line)]
    is_yaml = len(keys) > 2 and parse_output("yaml", text)
    return bool(is_csv or is_tsv or is_yaml) or all(len(line.split()) <= 1 for line in lines)


@check(
    "output.machine-mode",
    "medium",
    title="A command that reports data has no machine-readable mode",
    passes_when="A command that reports data offers a machine-readable mode.",
    why="Scraping a table made for people breaks silently when its layout changes.",
    remedy="Add --json or --format json, and list it in the help.",
    needs_help=_reports_data,
)
def machine_mode(subject: Subject) -> Verdict:
    if not _reports_data(subject):
        return PASS if subject.contracts and subject.command.effect == "read" else NOT_APPLICABLE
    stable = word_list("output", "stable_flags")
    if subject.contracts or not stable.isdisjoint(_flag_words(subject.flags)):
        return PASS
    printed = _printed(subject)
    if any(map(_is_structured, printed)) or re.search(
        r"\b(JSON|YAML|CSV)\b", subject.command.summary
    ):
        return PASS
    if subject.first_rules and any(parse_output("json", text) for text in printed):
        return PASS
    if not printed and not (subject.first_rules and _lists(subject)):
        return unmeasured("No run showed what it prints.")
    is_value = all(len(text.split()) == 1 for text in printed)
    if printed and all("\n" not in text for text in printed) and (is_value or not _lists(subject)):
        return NOT_APPLICABLE  # one value needs no format
    if not subject.node.helps:
        return unmeasured("Its page was not read.")
    verdict = not_offered(subject, "Its help offers no JSON, YAML or CSV.")
    # One thing shown in words can be read. A table that grows has to be parsed.
    verdict = verdict.mild(when=not (_lists(subject) and any(map(_is_table, printed))))
    if not subject.program.has_modes:
        verdict = verdict.caused_by("No command has a mode.")
    is_mentioned = any(traces.has_format(f"{f.name} {f.summary}") for f in subject.flags)
    return doubted(subject, verdict, "One of its flags speaks of a format.", when=is_mentioned)


def _is_table(text: str) -> bool:
    return sum(bool(re.search(r"\S(\t| {2,})\S", line)) for line in text.split("\n")) > 1


@check(
    "output.parses",
    "high",
    title="Machine-readable output does not parse",
    passes_when="All of stdout parses in that mode.",
    why="One banner or progress line on stdout makes the whole result unreadable to a parser.",
    remedy="In that mode print only the document on stdout, and everything else on stderr.",
    needs_help=lambda subject: subject.command.effect == "read",
)
def parses(subject: Subject) -> Verdict:
    return worst(
        unmeasured("No run showed the output; list an invocation under [[safe]].")
        if not contract.probed
        else PASS
        if contract.parse_success
        else _unparsed(subject, contract)
        for contract in subject.contracts
        if contract.parse_success or not contract.probed or _is_about_stdout(subject, contract)
    )


def _flag_of(subject: Subject, contract: OutputContract) -> Flag | None:
    return next((f for f in subject.flags if contract.argv_fragment[0] in f.spellings), None)


def _unparsed(subject: Subject, contract: OutputContract) -> Verdict:
    shown_by = subject.cited(reversed(contract.evidence))
    verdict = fail(f"Its stdout is not {contract.mode}.", *shown_by)
    # A flag of the whole program promises less than a command's own.
    flag = _flag_of(subject, contract)
    if flag and subject.is_common(flag):
        verdict = verdict.caused_by(flag.name).mild("medium" if _reports_data(subject) else "low")
    last_line = plain(shown_by[0].observation.stdout).rpartition("\n")[2]
    return doubted(
        subject,
        verdict,
        "It opened a dialogue, and gave no result.",
        when=says("question", last_line),
    )


def _is_about_stdout(subject: Subject, contract: OutputContract) -> bool:
    """A format that a writer takes may be that of the file which it writes."""
    flag = _flag_of(subject, contract)
    if subject.command.effect == "read" or flag is None or flag.value_kind == "boolean":
        return True
    said = f"{flag.name} {flag.summary}".lower()
    is_place = re.search(r"\b(location|file|path|directory)\b", said)
    return not is_place and bool(re.search(r"\b(output|print|stdout|display|show)", said))


@check(
    "output.no-escapes",
    "low",
    title="Piped output holds terminal escapes",
    passes_when="Piped output has no terminal escapes.",
    why="Escapes cost tokens and split the words that an agent or a script looks for.",
    remedy="Use colour and hyperlinks only when the stream is a terminal.",
    shared=True,
)
def no_escapes(subject: Subject) -> Verdict:
    return worst(
        (
            fail("It printed escapes into a pipe.", record) if "\x1b" in text else PASS
            for record in (*subject.records, *(run.record for run in subject.usual_runs))
            # A batch may itself have asked for colour.
            if record.probe.invocation.terminal == "pipe"
            and not record.probe.purpose.startswith("flag_")
            and (text := record.observation.stdout + record.observation.stderr)
        ),
        NOT_APPLICABLE,
    )


@check(
    "output.errors-on-stderr",
    "medium",
    title="Errors are printed on stdout",
    passes_when="Errors leave stdout clean.",
    why="A pipeline takes whatever is on stdout for the result.",
    remedy="Print errors, and the usage that follows them, on stderr.",
    shared=True,
)
def errors_on_stderr(subject: Subject) -> Verdict:
    refused = (Result.BLOCKED, Result.MISSING_OPERAND, Result.MISSING_FLAG)
    failures = [r for r in subject.node.of(*_USAGE_ERRORS) if exit_code(r.observation)]
    failures = [record for record in failures if not _was_asked_to_print(subject, record)]
    # A command may print part of its result and then fail, so there the error itself must be on
    # stdout. In a machine-readable mode an error document on stdout is a convention.
    failures += [
        body.record
        for body in subject.bodies
        if body.result in refused
        and body.record.probe.purpose is Purpose.BARE
        and not (body.record.observation.stdout and body.record.observation.stderr)
    ]
    # A checker may well report a missing file as it reports its other findings.
    missing = [
        r
        for r in subject.in_world(Purpose.MISSING_THING)
        if exit_code(r.observation) and not (r.observation.stdout and r.observation.stderr)
        if not r.observation.stdout or MISSING in r.observation.stdout
    ]
    return worst(
        fail("It failed and printed on stdout.", r).mild(when=r in missing or _is_on_stderr(r))
        if r.observation.stdout.strip() and not r.observation.stdout.lstrip().startswith('{"')
        else PASS
        for r in (*failures, *missing)
        if not crashed(r)
    )


def _is_on_stderr(record: Record) -> bool:
    """The error itself is, and stdout has only what comes with it, such as usage or a banner."""
    seen = record.observation
    return bool(seen.stderr.strip()) and not any(word in seen.stdout for word in _NONSENSE)


def _was_asked_to_print(subject: Subject, record: Record) -> bool:
    """A flag of a batch may print before the parser comes to the nonsense."""
    seen = record.observation
    if record.probe.purpose is not Purpose.FLAG_BATCH or not (seen.stdout and seen.stderr):
        return False
    return not names(seen.stdout, FIRST) and not subject.facts.reader.page(seen.stdout).is_help


@check(
    "output.bounded-lists",
    "low",
    title="A listing cannot be limited or filtered",
    passes_when="A listing can be limited or filtered.",
    why="A listing that grows with the user's data can fill an agent's whole context.",
    remedy="Add --limit N, a filter flag, or a pattern operand.",
    needs_help=_lists,
)
def bounded_lists(subject: Subject) -> Verdict:
    if not _lists(subject):
        return NOT_APPLICABLE
    if not subject.node.helps:
        return unmeasured("Its page was not read.")
    unrelated = frozenset() if subject.first_rules else word_list("output", "not_bounding")
    flags = [flag for flag in subject.flags if unrelated.isdisjoint(name_words(flag.name))]
    own = [flag for flag in flags if not subject.is_common(flag)]
    described = " ".join(flag.summary for flag in own)
    bounding = _flag_words(subject.flags if subject.first_rules else own)
    if (
        subject.command.positionals
        or not word_list("output", "bounding_flags").isdisjoint(bounding)
        or not word_list("output", "global_bounding_flags").isdisjoint(_flag_words(flags))
        or re.search(r"\b(only|filter|limit|match\w*|at most|exclude|omit)\b", described, re.I)
    ):
        return PASS
    shaping = word_list("flags", "shaping") | word_list("output", "stable_flags") | {"output"}
    modes = {offer.flag for offer in subject.offers}
    valued = [f for f in own if f.value_kind == "required" and f.name not in modes]
    if not subject.first_rules and any(shaping.isdisjoint(name_words(f.name)) for f in valued):
        return unmeasured("A flag of its own takes a value, which may narrow the list.")
    # What a command lists in an empty home is built in. One line may only say that there is none.
    bare = (b for b in subject.bodies if b.record.probe.purpose is Purpose.BARE)
    texts = (b.record.observation.stdout.strip() for b in bare if b.result is Result.RAN)
    sizes = [len(text) // 4 for text in texts if "\n" in text]
    in_empty_home = subject.facts.run.context is None
    is_short = bool(sizes) and max(sizes) <= subject.scoring.thresholds["help_tokens"]
    if is_short and in_empty_home and len(set(_printed(subject))) <= 1 + len(subject.offers):
        return unmeasured("It printed a short list in an empty home, so the list may be fixed.")
    return not_offered(subject, "It has no flag or operand that narrows the list.")


@check(
    "output.errors-in-mode",
    "low",
    title="A failure in a machine-readable mode is prose",
    passes_when="In a machine-readable mode, a failure is machine-readable too.",
    why="A caller that asked for JSON has to match sentences to tell one failure from another.",
    remedy='In that mode print the error as a document, such as {"error": {"code": "not_found"}}.',
    shared=True,
)
def errors_in_mode(subject: Subject) -> Verdict:
    contracts = (contract for contract in subject.contracts if contract.mode in _JSON_MODES)
    if not any(each.parse_success or _is_about_stdout(subject, each) for each in contracts):
        return NOT_APPLICABLE
    failures = (Result.FAILED, Result.BLOCKED)
    records = [body.record for body in subject.usual_bodies if body.result in failures]
    for record in subject.in_world(Purpose.FAILURE_MODE):
        records += (
            [record] if read_body(subject.facts, subject.node, record).result in failures else []
        )
    verdicts = (
        PASS
        if _holds_json(record)
        else fail("It failed in JSON mode, and printed no JSON.", record)
        for record in records
        if subject.mode_of(record) in _JSON_MODES and exit_code(record.observation)
        if not (crashed(record) or says("usage_error", "\n".join(subject.message(record))))
    )
    return worst(verdicts, NOT_APPLICABLE if subject.claims.ran else NEVER_RAN)


def _holds_json(record: Record) -> bool:
    streams = (record.observation.stdout.strip(), record.observation.stderr.strip())
    parts = (part for text in streams for part in (text, *text.split("\n")[-20:]))
    return any(part.startswith(("{", "[")) and parse_output("json", part) for part in parts)


@check(
    "output.no-noise",
    "low",
    title="A banner or a progress line goes to stdout",
    passes_when="Piped stdout holds no banner and no progress line.",
    why="It costs tokens on every call, and a pipeline takes it for part of the result.",
    remedy="Print banners and progress on stderr, and only when that is a terminal.",
    shared=True,
)
def no_noise(subject: Subject) -> Verdict:
    def judge(record: Record) -> Verdict:
        text = record.observation.stdout.strip()
        if "\n" in text and text.partition("\n")[0] == subject.program.banner:
            return fail("Its answer opens with the same line as the other commands'.", record)
        if len(re.findall(r"\r(?![\r\n])", text)) > 1 and "\ufffd" not in text:
            return fail("It redrew a line in a pipe.", record)
        return PASS

    ran = [body.record for body in subject.usual_bodies if body.result is Result.RAN]
    is_open = subject.has_body and not subject.claims.ran
    return worst(map(judge, ran), NEVER_RAN if is_open else NOT_APPLICABLE)


@check(
    "output.no-color",
    "low",
    title="NO_COLOR does not turn colour off",
    passes_when="Under a terminal, NO_COLOR turns colour off.",
    why="A harness that runs commands in a terminal has no other common way to get plain text.",
    remedy="Print no colour when the variable NO_COLOR is set and not empty.",
    sampled=True,
    shared=True,
)
def no_color(subject: Subject) -> Verdict:
    asked = subject.node.of(Purpose.NO_COLOR)
    return worst(
        fail("It printed colour although NO_COLOR was set.", record)
        if has_colour(record.observation.stdout)
        else PASS
        for record in asked
    )
