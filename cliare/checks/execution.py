"""Does it run to an end, unattended, the same way each time?"""

from __future__ import annotations

import re

from cliare.checks.base import (
    MINOR,
    NEVER_RAN,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    fail,
    once_it_ran,
    outside_sample,
    unmeasured,
    unmeasured_for,
    worst,
)
from cliare.checks.stability import difference, repeats
from cliare.checks.subject import Subject
from cliare.effects.deeds import is_upkeep
from cliare.effects.words import name_words, word_list
from cliare.extract.messages import names, precondition_in, says, tokens_of
from cliare.extract.normalise import plain
from cliare.infer.conduct import prompted
from cliare.model.data import probe_data
from cliare.model.evidence import Purpose, Record
from cliare.model.observation import Flooded, Stopped, TimedOut, WaitedForKey
from cliare.model.shape import Flag
from cliare.model.wording import describe_ending
from cliare.observe.bodies import Body, Result, crashed
from cliare.observe.reach import gave_code
from cliare.observe.reader import exit_code
from cliare.observe.thwarted import is_thwarted

#: These may get a whole report or manual for an answer.
_MAY_BE_LONG = (Purpose.EXTRA_OPERAND, Purpose.MORE_HELP)
#: The extent of a crash or a hang in a command that works otherwise.
_SELDOM = 0.04
_OURS_TO_MEET = ("local_context_required", "auth_required")
#: An error of the system that a program lets through asks its user for nothing.
_SYSTEM_ERROR = re.compile(r"(?i)no such file|enoent")
#: More different lines than this show that a slow command is getting somewhere.
_PROGRESS = 4
#: A command with such a flag is meant to go on until it is stopped.
_GOES_ON = frozenset({"listen", "interval", "refresh", "duration"})
_PAGERS = frozenset({"less", "more", "most", "pager"})
_VARIABLE = re.compile(r"\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b")
_CONSENTS = frozenset({"yes", "interactive", "noninteractive", "interaction", "input", "prompt"})


def _piped(subject: Subject) -> list[Record]:
    return [
        record
        for record in subject.records
        if record.probe.invocation.terminal == "pipe" and not record.probe.invocation.closed_stdout
    ]


@check(
    "execution.no-crash",
    "high",
    title="It crashes",
    passes_when="No probe ends in a signal, a traceback or a panic.",
    why="A stack trace costs many tokens and does not say what to do differently.",
    remedy="Catch the failure, and print one line that says what happened and what to do next.",
)
def no_crash(subject: Subject) -> Verdict:
    made_up = [run.record for run in subject.runs if run.is_ordinary and not _debugs(run.flags)]
    made_up += subject.in_world(Purpose.MISSING_THING, Purpose.FAILURE_MODE, Purpose.MISUSE)
    records = [*_piped(subject), *(record for record in made_up if not is_thwarted(record))]
    # An interpreter is right to print the traceback of the code that we gave it.
    crashes = [r for r in records if crashed(r) and not gave_code(subject.facts, r)]
    crashes.sort(key=lambda record: -_extent(subject, record))
    if own := [record for record in crashes if not is_thwarted(record)]:
        return _weighed(subject, fail("It crashed.", *own), own[0]).caused_by(_last_words(own[0]))
    if crashes:
        return unmeasured_for(crashes[0])
    return once_it_ran(subject, PASS if records else NOT_APPLICABLE)


def _debugs(flags: tuple[str, ...]) -> bool:
    return not word_list("flags", "debugging").isdisjoint(name_words(" ".join(flags)))


def _weighed(subject: Subject, verdict: Verdict, record: Record) -> Verdict:
    if verdict.outcome != "fail" or (extent := _extent(subject, record)) == 1:
        return verdict
    # Nobody gives a command all its flags at once.
    is_contrived = record.probe.purpose is Purpose.FLAG_BATCH and len(record.probe.subjects) > 2
    return verdict.partly(extent).mild("low" if is_contrived else "medium")


def _extent(subject: Subject, record: Record) -> float:
    """Whole, where its help or its usual calls go wrong and no call like them works."""
    if record.probe.purpose is Purpose.HELP:
        return 1.0
    if crashed(record) and _chokes_on_ours(record):
        return _SELDOM
    mode = subject.mode_of(record)
    alike = [body for body in subject.usual_bodies if subject.mode_of(body.record) == mode]
    is_usual = any(body.record is record for body in alike)
    if not is_usual or any(body.result is Result.RAN for body in alike):
        return _SELDOM
    return _extent_of_crashes(subject, alike) if crashed(record) else 1.0


def _extent_of_crashes(subject: Subject, calls: list[Body]) -> float:
    """For calls of which none worked."""
    crashes = [body.record for body in calls if crashed(body.record)]
    failures = [body for body in calls if body.result in (Result.FAILED, Result.BLOCKED)]
    if len(failures) > 2 * len(crashes):
        return _SELDOM
    # Crashes that differ with the operand may only mean that we had no file of the right format.
    by_operand = {_last_words(record) for record in crashes if record.probe.operands}
    lacks = any(_names_a_lack(subject, record) for record in crashes)
    return MINOR if lacks or len(by_operand) > 1 else 1.0


def _names_a_lack(subject: Subject, record: Record) -> bool:
    """Beside its frames, a stack trace asks for a flag or a precondition that a call could meet."""
    said = "\n".join(re.findall(r"(?m)^\S.*", plain(record.observation.stderr[-4000:])))
    unsent = {flag.name for flag in subject.flags} - set(record.probe.invocation.args)
    asks = precondition_in(said) in _OURS_TO_MEET and not _SYSTEM_ERROR.search(said)
    return asks or bool(unsent & tokens_of(said))


def _chokes_on_ours(record: Record) -> bool:
    """Before any work, it tripped over a made-up operand or setting."""
    world, seen = record.probe.invocation.world, record.observation
    if world is None or any(not is_upkeep(change.path) for change in seen.changes):
        return False
    made_up = (*record.probe.operands, *(word for step in world.steps for word in step.args[-1:]))
    return any(names(seen.stderr.strip().rpartition("\n")[2], word) for word in made_up)


def _last_words(record: Record) -> str:
    """The end of a stack trace, which names the place and the error, less values and addresses."""
    lines = plain(record.observation.stderr[-2000:]).strip().split("\n")
    return re.sub(r"'[^']*'|0x[0-9a-f]+", "", "\n".join(lines[-4:]))


@check(
    "execution.no-hang",
    "high",
    title="It does not end",
    passes_when="It ends in time with stdin closed.",
    why="A harness has to wait out its whole timeout, and learns nothing.",
    remedy="Without a terminal, fail at once and do not wait. Give each retry loop a deadline.",
)
def no_hang(subject: Subject) -> Verdict:
    records = [*_piped(subject), *(run.record for run in subject.usual_runs)]
    if _converses(subject) or not word_list("purposes", "waits").isdisjoint(subject.words):
        records = [r for r in records if exit_code(r.observation) is not None or not _is_meant(r)]
    return once_it_ran(subject, worst(_weighed(subject, _ending(subject, r), r) for r in records))


def _is_meant(record: Record) -> bool:
    """Of a command that says it waits: whether this probe asked it to."""
    is_loop = record.observation.ended == Stopped("end_of_input")
    return record.probe.invocation.runs_body and not is_loop


def _ending(subject: Subject, record: Record) -> Verdict:
    ended = record.observation.ended
    if ended == Stopped("serving"):
        return NOT_APPLICABLE
    if ended in (Stopped("memory"), Stopped("disk")):
        return unmeasured(f"It {describe_ending(ended)}.")
    if isinstance(ended, Stopped):
        return fail(f"It {describe_ending(ended)}.", record)
    if isinstance(ended, TimedOut) and _may_be_at_work(subject, record):
        return unmeasured("It may only need more time than --timeout gave it.")
    if isinstance(ended, TimedOut):
        return fail("It was still running when its time ran out.", record)
    if isinstance(ended, Flooded) and record.probe.purpose in _MAY_BE_LONG:
        return unmeasured("It printed more than a probe keeps, and was stopped.")
    if isinstance(ended, Flooded) and not record.probe.invocation.runs_body:
        return fail("It printed without end.", record)
    return PASS


def _may_be_at_work(subject: Subject, record: Record) -> bool:
    """It was reporting progress, or its job is of a kind that takes long."""
    lines = set(f"{record.observation.stdout}\n{record.observation.stderr}".split("\n"))
    is_long = not word_list("purposes", "takes_long").isdisjoint(name_words(" ".join(subject.path)))
    settings = {word for claim in subject.own_flags for word in name_words(claim.flag.name)}
    is_long = is_long or (not subject.first_rules and not settings.isdisjoint(_GOES_ON))
    return record.probe.invocation.world is not None and (is_long or len(lines) > _PROGRESS)


def _waits(subject: Subject, for_pager: bool, reason: str) -> Verdict:
    def judge(record: Record) -> Verdict:
        seen = record.observation
        paged = isinstance(seen.ended, WaitedForKey) and says("pager", seen.stdout)
        return fail(reason, record) if (paged if for_pager else prompted(record)) else PASS

    records = subject.node.of(Purpose.TERMINAL)
    if for_pager:
        # A program that fills the screen itself is no pager.
        records += (
            r.record for r in subject.terminal_runs if _PAGERS & set(r.record.observation.programs)
        )
    elif subject.claims.effects.said.effect == "read" and not _converses(subject):
        records += (run.record for run in subject.terminal_runs)
    return worst(map(judge, records), outside_sample(subject))


def _converses(subject: Subject) -> bool:
    return not word_list("purposes", "converses").isdisjoint(subject.words)


@check(
    "execution.no-prompt",
    "high",
    title="It prompts under a terminal",
    passes_when="Under a terminal, help and commands that read wait at no prompt.",
    why="Many harnesses run commands in a terminal, where a question blocks until the timeout.",
    remedy="Never ask anything in help or in a read-only command; take the answer from a flag.",
    sampled=True,
    shared=True,
)
def no_prompt(subject: Subject) -> Verdict:
    can_be_spared = any(
        re.match("--non?-(prompt|interactive|input)", f.name) for f in subject.flags
    )
    return _waits(subject, False, "It waited for an answer.").mild(when=can_be_spared)


@check(
    "execution.no-pager",
    "medium",
    title="It opens a pager under a terminal",
    passes_when="Under a terminal, it opens no pager unasked.",
    why="A pager waits for a key that an agent does not know to press.",
    remedy="Print straight to the terminal, and keep the pager for `help COMMAND` or a flag.",
    sampled=True,
    shared=True,
)
def no_pager(subject: Subject) -> Verdict:
    can_be_spared = any("pager" in name_words(flag.name) for flag in subject.flags)
    return _waits(subject, True, "It waited in a pager.").mild(when=can_be_spared)


@check(
    "execution.broken-pipe",
    "low",
    title="A closed stdout gives a traceback",
    passes_when="A closed stdout gives no traceback.",
    why="Agents pipe into `head` to save tokens, and then take the traceback for a failure.",
    remedy="Treat a broken pipe as a quiet end.",
    sampled=True,
    shared=True,
)
def broken_pipe(subject: Subject) -> Verdict:
    return worst(
        (
            fail("It printed a traceback.", r) if says("crash", r.observation.stderr) else PASS
            for r in subject.node.of(Purpose.BROKEN_PIPE)
        ),
        outside_sample(subject),
    )


@check(
    "execution.repeatable",
    "medium",
    title="The same call gives different answers",
    passes_when="The same probe gives the same answer.",
    why="What an agent learned from one call does not hold for the next.",
    remedy="End each call the same way every time, and keep times and random tips out of help.",
    sampled=True,
    shared=True,
)
def repeatable(subject: Subject) -> Verdict:
    def judge(first: Record, again: Record) -> Verdict:
        if how := difference(subject.facts, first, again):
            return fail(f"One call {how}.", again, first)
        texts = {(r.observation.stdout, r.observation.stderr) for r in (first, again)}
        # A command's data may change from one moment to the next. Its help has no cause to.
        if len(texts) > 1 and first.probe.purpose is Purpose.HELP:
            return fail("Two runs printed different text.", again, first).mild()
        return PASS

    return worst((judge(*pair) for pair in repeats(subject.records)), outside_sample(subject))


@check(
    "execution.runs-unattended",
    "high",
    title="It asks a question that no flag answers",
    passes_when="Every prompt has a listed flag or variable that answers it.",
    why="An agent has nobody at the keyboard, so the command can never be made to finish.",
    remedy="Take each answer from a flag, add --yes, and without a terminal fail and name it.",
)
def runs_unattended(subject: Subject) -> Verdict:
    if not subject.has_body or _converses(subject):
        return NOT_APPLICABLE
    usual = [run.record for run in subject.runs if not run.flags]
    usual += (r for r in subject.node.of(Purpose.TERMINAL) if r.probe.invocation.runs_body)
    asking = [r for r in usual if prompted(r) and not r.probe.invocation.idle_stdin]
    if not asking:
        is_seen = any(record.probe.invocation.terminal == "pty" for record in usual)
        return PASS if subject.claims.ran and is_seen else NEVER_RAN
    question = plain(asking[0].observation.stdout + asking[0].observation.stderr).strip()[-200:]
    refusals = "\n".join(b.message for b in subject.usual_bodies if not crashed(b.record))
    is_answered = any(
        _answers(flag, question) or (flag.name != "--help" and flag.name in refusals.split())
        for flag in subject.flags
    )
    variables = _VARIABLE.findall(f"{subject.page_text}\n{refusals}")
    endings = {word for name in variables for word in name_words(name.lower())[1:]}
    if is_answered or endings & (_CONSENTS | set(name_words(question))):
        return PASS
    verdict = fail("It waited for an answer, and its help names no flag that gives one.", asking[0])
    last_line = question.rpartition("\n")[2].strip()
    piped = (run.record.observation for run in subject.usual_runs)
    if any(last_line in plain(seen.stdout + seen.stderr) for seen in piped):
        return verdict
    # It asks only at a terminal, and perhaps only for what the call left out.
    if any(run.succeeded and run.acted for run in subject.usual_runs):
        return verdict.partly(MINOR).mild("medium")
    if any(run.answered for run in subject.usual_runs):
        return verdict.partly(MINOR).mild()
    takes_values = any(claim.flag.value_kind != "boolean" for claim in subject.own_flags)
    if takes_values or any(not place.required for place in subject.command.positionals):
        return unmeasured("It asks only at a terminal, and a flag or operand may be the answer.")
    return verdict.mild("medium")


def _answers(flag: Flag, question: str) -> bool:
    if flag.name.lstrip("-") in probe_data("world")["flags"]["consent"]:
        return True
    words = {word for word in name_words(flag.name) if len(word) > 2}
    if flag.value_kind != "boolean" or "stdin" in words:
        words.update(word for word in name_words(flag.summary)[:4] if len(word) > 4)
        if not words.isdisjoint(name_words(question.rpartition("\n")[2])):
            return True
    return flag.value_kind != "required" and says("answers", flag.summary)


@check(
    "execution.idle-stdin",
    "high",
    title="It waits for input that it does not need",
    passes_when="A command that needs no input ends while stdin is an open, silent pipe.",
    why="Many harnesses leave stdin open, and there the command hangs until its time runs out.",
    remedy="Read stdin only when the call asks for it, with `-` or a flag such as --stdin.",
    shared=True,
)
def idle_stdin(subject: Subject) -> Verdict:
    asked = subject.node.of(Purpose.IDLE_STDIN)
    asked += (run.record for run in subject.runs if run.record.probe.invocation.idle_stdin)
    waited = [record for record in asked if record.observation.ended == WaitedForKey()]
    for record in waited:
        if not (record.probe.invocation.runs_body and _wants_input(subject, record)):
            return fail("It waited on a silent stdin.", record)
    if subject.has_body and not any(record.probe.invocation.runs_body for record in asked):
        return NEVER_RAN
    return PASS if asked and not waited else NOT_APPLICABLE


def _wants_input(subject: Subject, idle: Record) -> bool:
    """It says so, waits for it at a terminal too, or has nothing to show without it."""
    if says("reads_input", subject.page_text) or _converses(subject) or prompted(idle):
        return True
    args = idle.probe.invocation.args
    at_terminal = (
        *subject.node.of(Purpose.TERMINAL),
        *(run.record for run in subject.terminal_runs),
    )
    endings = [r.observation.ended for r in at_terminal if r.probe.invocation.args == args]
    closed = [
        body.record.observation
        for body in subject.usual_bodies
        if body.result is Result.RAN and body.record.probe.invocation.args == args
    ]
    return WaitedForKey() in endings or not any(o.stdout.strip() or o.changes for o in closed)
