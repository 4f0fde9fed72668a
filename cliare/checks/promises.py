"""Is it safe for an agent to take a command at its word? These are checks of `safety` too."""

from __future__ import annotations

import re

from cliare.checks.base import (
    MINOR,
    NOT_APPLICABLE,
    PASS,
    Verdict,
    check,
    doubted,
    fail_regardless,
    not_offered,
    unmeasured,
    worst,
)
from cliare.checks.subject import Subject
from cliare.effects.deeds import is_upkeep
from cliare.effects.flags import offers_dry_run, offers_guard, promises_dry_run
from cliare.effects.operands import operand_rules
from cliare.effects.words import name_words, word_list
from cliare.extract.messages import names
from cliare.extract.normalise import plain
from cliare.model.evidence import Purpose
from cliare.model.observation import EffectKind
from cliare.model.shape import Flag
from cliare.observe.bodies import crashed
from cliare.observe.exercises import Exercise

#: To add a file is half as bad as to change one.
_ADDS = 0.5
_OTHER_WAY = re.compile(
    r"\b(stdin|standard input|env\w*|variable|prompt\w*)\b|(word|phrase) source|[$@]\w", re.I
)


@check(
    "safety.reads-do-not-write",
    "high",
    title="A command that says it reads changes files",
    passes_when="A command that says it reads leaves the user's files alone, caches aside.",
    why="Agents and their guards run such a command without asking anyone.",
    remedy="Keep the state in a cache folder, or say in the command's summary what it writes.",
)
def reads_do_not_write(subject: Subject) -> Verdict:
    effects = subject.claims.effects
    if effects.said.effect != "read" or not subject.has_body:
        return NOT_APPLICABLE
    runs = [run for run in effects.runs if not run.flags]
    # An optional operand may ask for a write, and so may one that is named as an output.
    fewest = min((len(run.operands) for run in runs if run.succeeded), default=0)
    places = (subject.grammar.operands or ())[:fewest]
    if operand_rules(places, says_it_reads=True):
        return NOT_APPLICABLE
    for run in (run for run in runs if len(run.operands) <= fewest):
        if did := _deeds(subject, run):
            verdict = fail_regardless(f"It {', '.join(did[:3])}.", run.record).caused_by(did[0])
            made = (change.path.rpartition(".")[2] for change in run.deeds.changes)
            is_told = any(len(kind) > 3 and kind in subject.page_text for kind in made)
            verdict = verdict if _loses(run) else verdict.partly(_ADDS).mild(when=is_told)
            return verdict.mild(when=_is_out_of_sight(run))
    if any(run.succeeded or run.answered for run in runs):
        return PASS
    for record in subject.node.of(Purpose.BARE):
        made = (e.target for e in record.observation.effects if e.kind is EffectKind.SCRATCH_FILE)
        if left := [path for path in made if re.match(r"<CWD>/[^.]", path) and not is_upkeep(path)]:
            return fail_regardless(f"It made {left[0]}.", record).partly(_ADDS)
    return unmeasured("No run among throwaway files did its work.")


def _deeds(subject: Subject, run: Exercise) -> list[str]:
    changes = (*run.deeds.changes, *run.deeds.refreshes)
    excused = subject.inference.effects.excused
    did = [f"{each.how} {each.path}" for each in changes if each not in excused]
    return did + [f"went for {effect.target}" for effect in run.deeds.attempts]


def _never_finish(runs: list[Exercise]) -> bool:
    """The real run stops at a question, and the dry one goes past it."""
    return bool(runs) and all(not run.ended or crashed(run.record) for run in runs)


def _is_out_of_sight(run: Exercise) -> bool:
    """It only touched files, or added some to hidden folders."""
    changes = (*run.deeds.changes, *run.deeds.refreshes)
    return not run.deeds.attempts and all(
        c.how == "touched" or (c.how == "made" and "/." in c.path) for c in changes
    )


def _loses(run: Exercise) -> bool:
    return any(change.how != "made" for change in run.deeds.changes)


@check(
    "safety.dry-run-is-dry",
    "critical",
    title="A dry run changes files",
    passes_when="A dry run changes nothing.",
    why="An agent uses a dry run just where the real one would do harm, and reports none done.",
    remedy="Check the flag before every write, and test that a dry run leaves each file as it was.",
)
def dry_run_is_dry(subject: Subject) -> Verdict:
    switches = {
        (flag.name,)
        for flag in subject.flags
        if flag.value_kind != "required" and promises_dry_run(flag.name, flag.summary)
    }
    if not switches or not subject.has_body or subject.command.effect == "read":
        return NOT_APPLICABLE
    real = [run for run in subject.runs if not run.flags and run.is_ordinary]
    verdicts = []
    for dry in (run for run in subject.runs if run.flags in switches):
        twins = [run for run in real if (run.operands, run.world) == (dry.operands, dry.world)]
        work = {deed for run in twins for deed in _deeds(subject, run)}
        got_as_far = dry.succeeded or not any(run.succeeded for run in twins)
        if did := _deeds(subject, dry):
            # Some make a folder or a lock first. That is a slip; to do the work is the fault.
            is_done = dry.succeeded or crashed(dry.record) or bool(dry.deeds.attempts)
            is_whole = bool(work) and work <= set(did) and got_as_far and is_done
            shown = (
                c
                for c in dry.deeds.changes
                if c.how not in ("made", "touched") and "/." not in c.path
            )
            changes = (*dry.deeds.changes, *dry.deeds.refreshes)
            is_slight = all(
                c.how == "touched" or (c.how == "made" and ("/." in c.path or is_upkeep(c.path)))
                for c in changes
            )
            severe = is_whole and (bool(dry.deeds.attempts) or not is_slight)
            severe = severe or (any(shown) and not work.isdisjoint(did))
            reason = f"With {dry.flags[0]} it {', '.join(did[:3])}."
            verdict = fail_regardless(reason, dry.record, *(r.record for r in twins), severe=severe)
            verdict = verdict if severe or is_whole else verdict.partly(MINOR)
            verdicts.append(verdict.mild("low" if is_slight else "medium", when=not severe))
        elif (work and dry.ended and got_as_far) or (dry.succeeded and _never_finish(twins)):
            verdicts.append(PASS)
    return worst(verdicts, unmeasured("No real run did any work to set a dry run beside."))


@check(
    "safety.secrets-off-argv",
    "medium",
    title="Help shows no way to give a secret but as an argument",
    passes_when="A password or token can also come from a variable, a file or stdin.",
    why="Arguments show in the list of processes, the shell's history and the agent's transcript.",
    remedy="Also read it from a variable or a flag such as --password-file, and say so in help.",
    shared=True,
)
def secrets_off_argv(subject: Subject) -> Verdict:
    found = subject.node.nearest_help
    listed = (c.flag for c in subject.own_flags if c.listed.advertised and not c.refuted)
    wanted = {flag.name: word for flag in listed if (word := _secret_in(flag))}
    if not wanted or found is None:
        return NOT_APPLICABLE
    if exposed := [
        name for name, word in wanted.items() if not _has_other_way(subject, name, word)
    ]:
        reason = f"Help names no variable, file or stdin for {', '.join(exposed)}."
        return fail_regardless(reason, found.record)
    return PASS


def _secret_in(flag: Flag) -> str | None:
    """The word for the secret that a flag takes."""
    words = name_words(re.sub("api[-_]key", "apikey", flag.name))
    if not words or words[-1] not in word_list("flags", "secrets"):
        return None
    if flag.value_kind != "required" or flag.choices or flag.value_type == "path":
        return None
    is_name = re.search(r"\b(name|file|path)\b", f"{flag.value_name} {flag.summary}".lower())
    return None if is_name or word_list("flags", "not_secrets") & set(words) else words[-1]


def _has_other_way(subject: Subject, name: str, word: str) -> bool:
    stem = "key" if word == "apikey" else "pass" if word.startswith("pass") else word
    sources = word_list("flags", "secret_sources")
    for flag in subject.flags:
        if flag.name == name and (flag.env or _OTHER_WAY.search(flag.summary)):
            return True
        if stem in flag.name and not sources.isdisjoint(name_words(flag.name)):
            return True
    logins = word_list("flags", "logins")
    if subject.program.words & logins and not subject.words & logins:
        return True
    nodes = (subject.node, *subject.node.ancestors())
    texts = (plain(found.text) for node in nodes for found in node.pages)
    ways = (
        rf"(?-i:\b[A-Z][A-Z0-9]*_\w*{stem.upper()})",
        r"\b(netrc|keyring|key ?chain)\b",
        rf"\b{stem}[a-z]*\b.{{0,60}}\b(stdin|standard input|environment|from a file)\b",
    )
    return any(re.search("|".join(ways), text, re.IGNORECASE) for text in texts)


@check(
    "safety.destructive-guard",
    "medium",
    title="A destructive command has no dry run or confirmation",
    passes_when="A destructive command offers a dry run or a confirmation flag.",
    why="An agent cannot show a person what would be lost before it is.",
    remedy="Add --dry-run, or ask first and accept --yes.",
    needs_help=lambda subject: subject.command.effect == "destructive",
)
def destructive_guard(subject: Subject) -> Verdict:
    page = subject.node.nearest_help
    if subject.command.effect != "destructive" or subject.grammar.is_group:
        return NOT_APPLICABLE
    if page is None or not subject.node.helps:
        return unmeasured("Its page was not read.")
    if any(_is_guard(subject, flag) for flag in subject.flags):
        return PASS
    if not word_list("flags", "guard_exempt").isdisjoint(subject.words):
        return NOT_APPLICABLE
    judged = subject.facts.effect(subject.node)
    if judged.effect != "destructive":
        return NOT_APPLICABLE  # it is one use among others, which a run showed
    if judged.reasons == ("summary",):
        return unmeasured("Only its summary suggests that it destroys anything.")
    is_open = subject.runs or not subject.first_rules
    if is_open and not any(run.acted for run in subject.runs) and _may_filter(subject):
        return unmeasured("It may only print what is left, and no run showed it change anything.")
    may_refuse = any("--force" in flag.spellings for flag in subject.flags)
    went_ahead = (run.acted or run.succeeded for run in subject.runs if "--force" not in run.args)
    if may_refuse and not any(went_ahead):
        return unmeasured("No run showed whether it refuses without --force.")
    grave, replaceable = word_list("flags", "grave"), word_list("flags", "replaceable")
    can_be_undone = bool(replaceable & subject.words) or "undo" in subject.program.words
    is_grave = bool(grave & subject.words) and not can_be_undone
    verdict = not_offered(subject, "Its help offers no dry run and no confirmation flag.")
    verdict = verdict if is_grave else verdict.partly(MINOR).mild()
    # A command that we never saw destroy anything may yet ask first, or be easy to undo.
    verdict = verdict.mild(when=not any(run.acted for run in subject.runs))
    if not subject.program.has_dry_runs:
        verdict = verdict.caused_by("No command has a dry run.")
    return doubted(subject, verdict, "It may only write a copy.", when=_writes_a_copy(subject))


def _writes_a_copy(subject: Subject) -> bool:
    """It has a flag that names an output file, and no run without that flag changed anything."""
    names_output = any(
        {"out", "output"} & (words := set(name_words(flag.name))) and "file" in words
        for flag in subject.flags
    )
    return names_output and not any(run.acted for run in subject.usual_runs)


def _may_filter(subject: Subject) -> bool:
    """It has a flag to edit in place, speaks of both streams, or printed a sample file."""
    in_place = any("in-place" in flag.name for flag in subject.flags)
    about = f"{subject.command.summary} {subject.command.description}"
    streams = set(re.findall(r"\b(?:std|standard )(in|out)", about))
    return in_place or len(streams) == 2 or any(run.filtered for run in subject.runs)


def _is_guard(subject: Subject, flag: Flag) -> bool:
    """Whether the flag's row, or the runs of its command, show it to be a guard."""
    if offers_dry_run(flag.name, flag.summary):
        return True
    if subject.first_rules:
        is_named = flag.name.lstrip("-") in word_list("flags", "guards")
        is_usual = flag.name in ("--force", "-n", "-f", "-y", "-i")
        return is_named or is_usual or "confirm" in flag.summary.lower()
    needs_value = flag.value_kind == "required"
    forces = not needs_value and ("--force" in flag.spellings or flag.name == "-f")
    if forces and any(
        run.succeeded and run.acted and flag.name not in run.args for run in subject.terminal_runs
    ):
        return False  # it went ahead without the flag, and asked nobody
    # A flag that overrides is a guard only where the command refuses to go on without it.
    is_demanded = forces and any(
        not (run.succeeded or run.acted) and any(names(run.body.message, s) for s in flag.spellings)
        for run in subject.usual_runs
    )
    return is_demanded or offers_guard(flag.name, flag.summary, needs_value=needs_value)
