"""What a flag's row says that it does to a call: raise its effect, lower it, or only shape it."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import Literal

from cliare.effects.launchers import starts_program
from cliare.effects.rules import Rule, Rules
from cliare.effects.summary import goes_to_disk, read_summary
from cliare.effects.words import (
    CHANGES,
    is_in,
    name_words,
    plain_kind,
    verb_kind,
    word_list,
    words_in,
)
from cliare.extract.messages import says
from cliare.model.evidence import CommandEffect

_NEGATIONS = ("no", "without", "skip", "dry", "ignore", "exclude", "show")
_PATH_VALUE = re.compile(r"(?<!pro)file|path|dir(?!ect(?:ion|ive))|folder", re.I)
_SAVES = re.compile(r"(?:write|save|store|output|dump|export|log)s?\b", re.I)
_WRITES_OUTRIGHT = re.compile(
    r"(?:(?:where|file|path|directory|folder) to (?:write|save|store)"
    r"|(?:write|save)s? .{0,40}\b(?:back\b|in \S*[./]\w)"
    r"|(?:write|save|create|generate)s? (?:a|an|the) (?:\S+ ){0,3}file(?! (?:name|list|size))\b"
    r"|(?:edit|modify|rewrite|change|update)s? .{0,40}\bin[ -]place"
    r"|(?:automatically )?(?:fix|repair|apply fixes)\b)",
    re.I,
)
_THEN_ENDS = re.compile(r"\b(?:and|then) (?:exit|quit)")
_ABOUT_ITSELF = frozenset({"help", "usage", "version", "license", "licence", "copyright"})
_LEAVES_OUT = re.compile(r"(?:do not|don't) (?:traverse|descend|recurse)\b|stop (?:when|at)\b")
_LOSES = re.compile(
    r"\b(?:overwrit|overwrote|clobber|discard|throws? away|hard reset)"
    r"|\b(?:reset|drop|replace)s? (?:\S+ ){0,4}exist"
)
_SHAPES_VIEW = re.compile(
    r"^(?:filter|only|limit|include|hide|omit)\b|\bfrom the (?:display|output|listing)\b", re.I
)

_RECEIVES = re.compile(
    r"\b(?:writ(?:e|es|ten|ing)|sav(?:e|es|ed|ing)|redirect\w*|append\w*|dump(?:s|ed)?)\b"
    r"|\b(?:file|dir\w*|folder|path) to (?:store|put|place|create|generate)\b"
    r"|^(?:the )?(?:output|destination) (?:file|dir|folder|path)"
)
_DRY_RUN = re.compile(r"(?:\w+ ){0,3}dry.?run\b|(?:only )?(?:show|print|list) what would\b")
_REHEARSES = re.compile(
    r"\bdry.?run\b|\bwhat would\b|\bwould (?:make|change)\b|\binstead of (?:chang|writ|modif)"
    r"|\b(?:do not|don't|without|avoid|never) (?:actually |really )?"
    r"(?:writ|mak|chang|modif|appl|remov|delet|do\b|perform|run)"
)


class Row:
    """A flag as the rules see it. A switch has no `value_name`."""

    def __init__(
        self, name: str, summary: str, value_name: str | None, has_choices: bool, command: str
    ) -> None:
        self.bare = name.lstrip("-")
        self.words = name_words(self.bare)
        self.summary, self.said = summary, read_summary(summary)
        self.value_name, self.has_choices, self.command = value_name, has_choices, command
        self.is_switch = value_name is None
        self.verb = plain_kind(self.words[0]) if self.words else None

    @cached_property
    def to_file(self) -> bool:
        return bool(_PATH_VALUE.search(self.value_name or "")) or goes_to_disk(self.said.text)

    @cached_property
    def shows(self) -> bool:
        said = self.said
        reads = said.opening == "read" and not CHANGES.intersection(said.kinds)
        return reads or bool(_SHAPES_VIEW.search(said.text))


RULES: Rules[Row] = Rules()


@lru_cache(maxsize=16384)
def flag_rule(
    name: str, summary: str, value_name: str | None, has_choices: bool = False, command: str = ""
) -> Rule[Row] | None:
    return RULES.first(Row(name, summary, value_name, has_choices, command))


def flag_effect(
    name: str, summary: str, value_name: str | None, has_choices: bool = False, command: str = ""
) -> CommandEffect | None:
    """The effect that this flag raises its command to, if any. A switch has no `value_name`."""
    rule = flag_rule(name, summary, value_name, has_choices, command)
    return rule.effect if rule else None


@RULES.add(None, "--no-delete  Keep the parcels")
def negated(row: Row) -> bool:
    return not row.words or row.words[0] in _NEGATIONS


@RULES.add("unknown", "--pager CMD  The pager to use")
def starts_a_program(row: Row) -> bool:
    return starts_program(row.bare, row.words, row.said.text, row.value_name, row.has_choices)


@RULES.add("write", "--keep FILE  Save the answer in FILE")
def saves_to_a_file(row: Row) -> object:
    return row.to_file and (_SAVES.match(row.said.text) or row.bare in ("output", "o"))


@RULES.add("write", "--index FILE  Send the listing to FILE")
def sends_to_its_value(row: Row) -> object:
    verbs = r"(?:\w+/)?(?:send|redirect|append|log|record|dump|update)s?"
    return row.to_file and re.match(
        rf"{verbs} .*\b(?:to|in|into) (?:\w+ )?(?:file|path)$", row.said.text
    )


@RULES.add("destructive", "--force  Overwrite the parcel that is there")
def overrides_safety(row: Row) -> object:
    """A `--force` that loses what was there, or a bare letter that deletes."""
    if row.bare != "force":
        return row.is_switch and len(row.bare) == 1 and row.said.verb in ("delete", "deletes")
    overwrites = row.command in word_list("flags", "overwrite_if_forced")
    return row.is_switch and (overwrites or _LOSES.search(row.said.text))


@RULES.add(None, "--prune NAME  Omit this parcel from the display")
def trims_the_view(row: Row) -> object:
    trims = row.shows and (row.said.opening == "read" or "from the" in row.said.text)
    return row.verb == "destructive" and (trims or _LEAVES_OUT.match(row.said.text))


@RULES.add("destructive", "--purge  All of them")
def destroying_name(row: Row) -> bool:
    agrees = row.is_switch and row.said.opening == "destructive"
    return row.verb == "destructive" or (agrees and "destructive" in map(plain_kind, row.words))


@RULES.add(None, "--log LEVEL  How much to say")
def names_a_setting(row: Row) -> bool:
    return row.bare in ("log", "out") and not (row.to_file or row.is_switch or row.shows)


@RULES.add("write", "--in-place  No backup is kept")
def writing_name(row: Row) -> bool:
    return row.bare in word_list("flags", "writes") and (row.to_file or not row.shows)


@RULES.add("write", "--mend  Automatically fix what can be fixed")
def writing_summary(row: Row) -> object:
    return _WRITES_OUTRIGHT.match(row.said.text)


@RULES.add("write", "--junit-file PATH  For the build server")
def names_an_output(row: Row) -> object:
    if row.is_switch or row.has_choices or row.said.verb in ("read", "reads", "load", "loads"):
        return False
    is_place = row.to_file or row.words[-1] in word_list("flags", "places")
    named = not word_list("flags", "outputs").isdisjoint(row.words)
    return is_place and (named or _RECEIVES.search(row.said.text))


@RULES.add("write", "--set TIME  Set the clock")
def stores_its_value(row: Row) -> bool:
    return not row.is_switch and row.bare in word_list("flags", "stores")


@RULES.add("write", "--upgrade  Take the newest")
def writing_switch(row: Row) -> bool:
    if not row.is_switch or row.shows or row.verb != "write":
        return False
    words, said = row.words, row.said
    # In "--patch: Generate patch" the name is a kind of output.
    is_thing = said.clauses[:1] == (("generate", *words),)
    acts = len(words) == 1 and said.opening in ("write", None) and not is_thing
    return acts or words[0] not in word_list("flags", "adjusts")


@RULES.add("write", "--index-refresh  Refresh the index if it is old")
def name_and_summary_agree(row: Row) -> bool:
    verb = row.said.verb.removesuffix("s")
    return row.is_switch and verb in row.words and is_in(verb, "lasting")


@RULES.add("write", "--first-run  Create the settings and exit")
def writes_and_exits(row: Row) -> bool:
    return _is_a_command(row) and row.said.opening == "write"


@RULES.add("unknown", "--self-test  Run the tests and exit")
def acts_and_exits(row: Row) -> bool:
    return _is_a_command(row)


def _is_a_command(row: Row) -> bool:
    return bool(_THEN_ENDS.search(row.said.text)) and not only_informs(row.summary)


@lru_cache(maxsize=16384)
def promises_dry_run(name: str, summary: str) -> bool:
    """Whether a switch says outright that the command will change nothing."""
    is_named = name.lstrip("-") in word_list("flags", "dry_runs")
    return is_named or (not name.startswith("--no") and bool(_DRY_RUN.match(summary.lower())))


def offers_dry_run(name: str, summary: str) -> bool:
    """Whether a flag promises a dry run, or its row speaks of one."""
    return promises_dry_run(name, summary) or "dry run" in summary.lower().replace("-", " ")


def offers_guard(name: str, summary: str, *, needs_value: bool) -> bool:
    """Whether a flag's row offers to rehearse a command, or to confirm it."""
    if offers_dry_run(name, summary):
        return True
    if needs_value:
        return name == "--confirm"
    return (
        name.lstrip("-") in word_list("flags", "guards")
        or lowering(name, summary) == "rehearsal"
        or says("answers", summary.lower())
    )


@lru_cache(maxsize=16384)
def lowering(name: str, summary: str) -> Literal["rehearsal", "view"] | None:
    """How a switch offers to spare a command its work. Only a run can show that it does."""
    row = Row(name, summary, None, False, "")
    always = "if" not in words_in(row.said.text)
    if promises_dry_run(name, summary):
        return "rehearsal"
    if row.bare in word_list("flags", "rehearses") or (always and _REHEARSES.search(row.said.text)):
        return "rehearsal"
    if flag_effect(name, summary, None) or row.bare in ("help", "h", "?"):
        return None
    views = row.said.opening == "read" and row.shows and not row.said.verb.startswith("read")
    return (
        "view" if views or row.verb == "read" or row.bare in word_list("flags", "views") else None
    )


@lru_cache(maxsize=16384)
def only_shapes(name: str, summary: str, takes_value: bool) -> bool:
    """Whether its row describes a choice of what is shown, and no action."""
    row = Row(name, summary, "" if takes_value else None, False, "")
    said = row.said
    if row.bare in word_list("flags", "shaping"):
        return True
    if row.shows or is_in(said.verb, "shapes"):
        return not CHANGES.intersection((row.verb, *said.kinds[1:]))
    kinds = {*map(verb_kind, row.words), *said.kinds}
    return takes_value and bool(said.text) and kinds <= {None, "read"}


def speaks_of_a_change(summary: str) -> bool:
    """Whether a run that changed nothing may only have found nothing to change."""
    return any(is_in(clause[0], "lasting") for clause in read_summary(summary).clauses[:1])


def may_not_end(name: str) -> bool:
    """Whether a flag asks a command to go on until it is stopped."""
    return not word_list("flags", "endless").isdisjoint(name_words(name))


def only_informs(summary: str) -> bool:
    """Whether a flag's summary says that it shows something, and does nothing else."""
    said = read_summary(summary)
    if CHANGES.intersection(said.kinds[1:]) or goes_to_disk(said.text):
        return False
    if said.opening == "read":
        return True
    tells = said.opening is None or said.verb.startswith(("output", "write"))
    return tells and said.clauses != () and not _ABOUT_ITSELF.isdisjoint(said.clauses[0][:4])


@lru_cache(maxsize=8192)
def acts_at_once(name: str, takes_value: bool) -> bool:
    """A hand-written parser may act on `--purge` or `--install` before it reads further."""
    words = name_words(name)
    if not words or words[0] in _NEGATIONS:
        return False
    kinds = [plain_kind(word) for word in words]
    if kinds[0] == "destructive" or (kinds[-1] == "destructive" and not takes_value):
        return True
    if "write" in kinds and not word_list("flags", "tasks").isdisjoint(words):
        return words[0] not in word_list("flags", "adjusts") and (
            not takes_value or words[0] in ("install", "init", "generate")
        )
    if takes_value or len(words) > 1:
        return False
    return kinds[0] == "write" or words[0] in ("open", "browse", "launch", "serve", "run")
