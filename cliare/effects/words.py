"""What a command or a flag does, judged by its name and summary.

Calling a command that writes `read` is the worst error that we can make, so `read` needs a reading
verb and no sign of anything else.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from cliare.effects.launchers import starts_program
from cliare.model.data import probe_data
from cliare.model.evidence import CommandEffect, CommandPath

#: From the most harmless up. An effect can only be raised.
RANK: dict[CommandEffect, int] = {"read": 0, "write": 1, "unknown": 2, "destructive": 3}

_KINDS = ("destructive", "write", "open_ended", "read")
_CHANGES = frozenset({"destructive", "write"})
_NEGATIONS = ("no", "without", "skip", "dry", "ignore", "exclude", "show")

_SENTENCE = re.compile(r"[;()\[\]]|[.:!](?:\s|$)|\s[-–—]\s")
_CLAUSE = re.compile(r"[,/&+]|\b(?:and|or|but|then|by|before|after|while)\s")
_LEADING_TAG = re.compile(r"^\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_REQUEST = re.compile(r"\b(?:pull|merge|change)[ -](?=requests?\b)")
_TO_DISK = re.compile(
    r"\b(?:to|into|onto) (?:\S+ ){0,3}<?(?:file(?:name|s)?|dir|directory|folder|path|disk)\b", re.I
)
_PATH_TO = re.compile(r"\b(?:path|links?|relative|changes|according|applied) to\b", re.I)
#: What a summary that opens with a reading verb may still give away.
_HIDDEN_EFFECT = re.compile(
    r"\b(?:a|an) (?:new|fresh)\b|\bin[ -]place\b|\bas (?:read|seen|done)\b|\bnext (?:message|job)\b"
    r"|\bchecks? (?:out|in)\b|\b(?:using|with|in) (?:\S+ ){0,3}(?:tools?|pager|viewer)\b"
    r"|\b(?:is|are|will be|gets?) (?:then |also )?(?:deleted|removed|overwritten) (?:after|once)"
)
#: Package managers resolve a project before they draw it, and save the result as a lock file.
_RESOLVES = re.compile(r"\bdependency (?:tree|graph)\b|\b(?:tree|graph) of (?:\S+ )?dependencies")
#: "A screen for adding and removing things" does neither until it is asked.
_OFFERS = re.compile(r"\bfor \w+ing(?:,| and) ")
#: In "Clean install a project" the first word says how, and the second what.
_MANNER = re.compile(r"^clean[ -](?=(?:re)?(?:install|build)s? (?:a|an|the|all)\b)")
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


@dataclass(frozen=True, slots=True)
class Judgement:
    effect: CommandEffect
    #: The names of the signals that agree with it.
    reasons: tuple[str, ...] = ()


@cache
def word_list(*keys: str) -> frozenset[str]:
    entry = probe_data("effects")
    for key in keys:
        entry = entry[key]
    return frozenset(entry)


@lru_cache(maxsize=65536)
def verb_kind(word: str) -> str | None:
    """The list that holds the word, in its plain form or as `lists`, `fetches`, `deleting`."""
    stems = [word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)]
    if word.endswith("ing"):
        stems += [word[:-3], word[:-3] + "e", word[:-4]]
    for kind in _KINDS:
        if not word_list(kind).isdisjoint(stems):
            return kind
    return None


def _plain_kind(word: str) -> str | None:
    """In a name, `labels` and `releases` are things and not verbs."""
    return next((kind for kind in _KINDS if word in word_list(kind)), None)


def name_words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text)


def _is_in(word: str, key: str) -> bool:
    return not word_list(key).isdisjoint((word, word.removesuffix("s"), word.removesuffix("es")))


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") and not word.endswith("ply")


@dataclass(frozen=True, slots=True)
class _Summary:
    text: str
    #: The words of each clause, from the place where its verb would stand.
    clauses: tuple[tuple[str, ...], ...]

    @property
    def verb(self) -> str:
        return self.clauses[0][0] if self.clauses else ""

    @property
    def opening(self) -> str | None:
        return self.kinds[0] if self.clauses else None

    @property
    def kinds(self) -> list[str | None]:
        return [None if _is_noun_phrase(words) else verb_kind(words[0]) for words in self.clauses]

    def mentions(self, key: str) -> bool:
        return not word_list(key).isdisjoint(_words(self.text))


def _is_noun_phrase(words: tuple[str, ...]) -> bool:
    """As in "Packages with a later version"."""
    plural = words[0].endswith("s") and _is_in(words[0], "also_things")
    return plural and words[1:2] in (("of",), ("with",), ("that",))


def _read_summary(summary: str, program: str = "") -> _Summary:
    text = _REQUEST.sub("", _LEADING_TAG.sub("", summary.lower())).strip()
    text = _MANNER.sub("", text)
    clauses: list[tuple[str, ...]] = []
    for sentence in _SENTENCE.split(text):
        comparing = False
        for place, clause in enumerate(_CLAUSE.split(sentence)):
            words = tuple(
                word
                for word in _words(clause)
                if word not in word_list("fillers") and word != program and not _is_adverb(word)
            )
            # As an opening, "use" selects something. Later on it is advice or a default.
            if not words or (clauses and words[0] in ("use", "uses", "using")):
                continue
            continues = bool(place and clauses)
            if not (continues and _is_thing(words, clauses[0][0], comparing)):
                clauses.append(words)
            comparing = comparing or "between" in words
    return _Summary(text, tuple(clauses))


def _is_thing(words: tuple[str, ...], first_verb: str, comparing: bool) -> bool:
    """Joined verbs agree in form, so in "List branches and tags" the last word is no verb."""
    has_object = not {"a", "an", "the", "it", "them", "all"}.isdisjoint(words[1:2])
    if has_object or not _is_in(words[0], "also_things"):
        return False
    plural = words[0] not in word_list("also_things")
    return (plural and not first_verb.endswith("s")) or (comparing and len(words) == 1)


def _goes_to_disk(text: str) -> bool:
    return bool(_TO_DISK.search(_PATH_TO.sub("", text)))


@lru_cache(maxsize=131072)
def command_effect(path: CommandPath, summary: str, program: str = "") -> Judgement:
    steps = [name_words(part) for step in path or (program,) for part in step.split(":")]
    words = steps[-1]
    above = [word for step in steps[:-1] for word in step]
    said = _read_summary(summary, program.lower())
    if _only_shows(words, above, said):
        return Judgement("read", ("name",))
    named = _name_kinds(words, said)
    if changes := _changes(named, said):
        return changes
    if "open_ended" in (*named, *said.kinds):
        return Judgement("unknown")
    sure = _name_reads(words, said)
    parents = _CHANGES.intersection(map(_plain_kind, above))
    if parents and not sure and said.opening != "read":
        return Judgement("destructive" if "destructive" in parents else "write", ("name",))
    if parents and said.text and said.opening != "read":
        return Judgement("unknown")
    if "destructive" in parents and not (sure and said.opening == "read"):
        return Judgement("unknown")
    if _gives_doubt(words, said, sure) or not (sure or _summary_reads(named, said)):
        return Judgement("unknown")
    reasons = ("name",) * ("read" in named) + ("summary",) * (said.opening == "read")
    return Judgement("read", reasons)


def _name_kinds(words: list[str], said: _Summary) -> list[str]:
    named = [kind for word in words if (kind := _plain_kind(word))]
    # In `get-label`, with a summary that agrees, the later word is a thing.
    agreed = bool(words) and _plain_kind(words[0]) == "read" == said.opening
    if agreed and not {"and", "or"} & set(words):
        return [kind for kind in named if kind != "write"]
    return named


def _changes(named: list[str], said: _Summary) -> Judgement | None:
    kinds = said.kinds
    # "Set or delete" destroys only when asked to.
    offers = "or" in _words(said.text) or _OFFERS.search(said.text)
    if "destructive" not in (*named, said.opening) and offers:
        kinds = ["write" if kind == "destructive" else kind for kind in kinds]
    if "destructive" in (*named, *kinds):
        reasons = ("name",) * ("destructive" in named) + ("summary",) * ("destructive" in kinds)
        return Judgement("destructive", reasons)
    if "write" in (*named, *kinds) and "open_ended" not in (*named, said.opening):
        return Judgement(
            "write", ("name",) * ("write" in named) + ("summary",) * ("write" in kinds)
        )
    return None


def _only_shows(words: list[str], above: list[str], said: _Summary) -> bool:
    """The two uses of a writing verb that by custom mean printing."""
    others = {_plain_kind(word) for word in (*above, *words) if word != "generate"}
    if (others | set(said.kinds[1:])) - {None, "read"} or _gives_doubt(words, said, sure=True):
        return False
    if said.verb in ("generate", "generates"):
        is_completion = not {"completion", "completions"}.isdisjoint((*above, *words))
        return is_completion and not said.mentions("artefacts")
    return (
        said.verb in ("fetch", "fetches")
        and "read" in others
        and said.mentions("information")
        and not said.mentions("artefacts")
    )


def _name_reads(words: list[str], said: _Summary) -> bool:
    """Whether the name is enough, when the summary is not understood."""
    sure = word_list("read") - word_list("read_if_summary_agrees")
    verbs = sure - word_list("read_things")
    if not words or {"and", "or"} & set(words):
        return False
    if not said.text and words[-1] in word_list("may_open_viewer"):
        return False
    # "Cut the next release" opens with a verb that we do not know.
    opens_with_verb = bool(said.clauses) and said.clauses[0][1:2] in (("a",), ("an",), ("the",))
    if opens_with_verb and said.opening is None and words[0] not in word_list("output", "lists"):
        return False
    return words[0] in sure or words[-1] in verbs


def _summary_reads(named: list[str], said: _Summary) -> bool:
    """Whether the summary is enough, when the name is not."""
    if said.opening != "read":
        return False
    if not _is_in(said.verb, "read_if_summary_agrees"):
        return True
    # `log` may record an entry and `query` may run any statement. Saying it twice settles nothing.
    if said.verb.startswith(("log", "quer")):
        return False
    asks = not {"if", "whether", "where", "how", "what"}.isdisjoint(said.clauses[0][1:2])
    mends = said.verb.startswith(("check", "verif", "validat", "lint", "dump"))
    return "read" in named or asks or not mends


def _gives_doubt(words: list[str], said: _Summary, sure: bool) -> bool:
    """Signs against `read` that are too faint to say what the command does instead."""
    mentioned = _words(said.text)
    warnings = word_list("warnings") - ({"daemon"} if sure else set())
    if not warnings.isdisjoint(mentioned) or said.mentions("changes_abroad"):
        return True
    if _HIDDEN_EFFECT.search(said.text) or _goes_to_disk(said.text):
        return True
    if _RESOLVES.search(said.text) and "installed" not in mentioned:
        return True
    # In "Print and burn the code", a word joined to the verb is a verb too.
    joined = re.match(r"\w+ (?:and|or|then) (\w+)", said.text)
    if joined and said.opening == "read" and verb_kind(joined[1]) != "read":
        return True
    if said.verb in ("get", "gets", "retrieve", "retrieves") or (
        "get" in words and said.opening is None
    ):
        about = {*words, *(said.clauses[0][:4] if said.clauses else ())}
        if about & word_list("artefacts") and not about & word_list("information"):
            return True
    if sure:
        return False
    return "into" in mentioned or any(
        verb_kind(word) in _CHANGES and not _is_in(word, "also_things") for word in mentioned
    )


def flag_effect(
    name: str, summary: str, value_name: str | None, has_choices: bool = False, command: str = ""
) -> CommandEffect | None:
    """The effect that this flag raises its command to, if any. A switch has no `value_name`."""
    bare = name.lstrip("-")
    words = name_words(bare)
    if not words or words[0] in _NEGATIONS:
        return None
    said = _read_summary(summary)
    is_switch = value_name is None
    if starts_program(bare, words, said.text, value_name, has_choices):
        return "unknown"
    to_file = bool(_PATH_VALUE.search(value_name or "")) or _goes_to_disk(said.text)
    if to_file and (_SAVES.match(said.text) or bare in ("output", "o")):
        return "write"
    shows = said.opening == "read" and not _CHANGES.intersection(said.kinds)
    shows = shows or bool(_SHAPES_VIEW.search(said.text))
    if is_switch and _overrides_safety(bare, said, command):
        return "destructive"
    if _plain_kind(words[0]) == "destructive":
        # `--prune` stays destructive whatever its row says first, unless it trims the display.
        trims = said.opening == "read" or "from the" in said.text
        return None if (shows and trims) or _LEAVES_OUT.match(said.text) else "destructive"
    if is_switch and said.opening == "destructive" and "destructive" in map(_plain_kind, words):
        return "destructive"
    if bare in word_list("flags", "writes") and (to_file or not shows):
        is_setting = bare in ("log", "out") and not (to_file or is_switch)
        return None if is_setting else "write"
    if _WRITES_OUTRIGHT.match(said.text):
        return "write"
    if is_switch and not shows and _plain_kind(words[0]) == "write":
        adjusts = words[0] in word_list("flags", "adjusts")
        # In "--patch: Generate patch" the name is a kind of output.
        is_thing = said.clauses[:1] == (("generate", *words),)
        if not adjusts or (len(words) == 1 and said.opening in ("write", None) and not is_thing):
            return "write"
    if _THEN_ENDS.search(said.text) and not only_informs(summary):  # a command of its own
        return "write" if said.opening == "write" else "unknown"
    return None


def only_informs(summary: str) -> bool:
    """Whether a flag's summary says that it shows something, and does nothing else."""
    said = _read_summary(summary)
    if _CHANGES.intersection(said.kinds[1:]) or _goes_to_disk(said.text):
        return False
    if said.opening == "read":
        return True
    tells = said.opening is None or said.verb.startswith(("output", "write"))
    return tells and said.clauses != () and not _ABOUT_ITSELF.isdisjoint(said.clauses[0][:4])


def _overrides_safety(bare: str, said: _Summary, command: str) -> bool:
    """A `--force` that loses what was there, or a bare letter that deletes."""
    if bare != "force":
        return len(bare) == 1 and said.verb in ("delete", "deletes")
    return command in word_list("flags", "overwrite_if_forced") or bool(_LOSES.search(said.text))


@lru_cache(maxsize=8192)
def acts_at_once(name: str, takes_value: bool) -> bool:
    """A hand-written parser may act on `--purge` or `--install` before it reads further."""
    words = name_words(name)
    if not words or words[0] in _NEGATIONS:
        return False
    kinds = [_plain_kind(word) for word in words]
    if kinds[0] == "destructive" or (kinds[-1] == "destructive" and not takes_value):
        return True
    if "write" in kinds and not word_list("flags", "tasks").isdisjoint(words):
        return words[0] not in word_list("flags", "adjusts") and (
            not takes_value or words[0] in ("install", "init", "generate")
        )
    if takes_value or len(words) > 1:
        return False
    return kinds[0] == "write" or words[0] in ("open", "browse", "launch", "serve", "run")
