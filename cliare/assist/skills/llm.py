"""Asks the user's own language model for a line, and offers it only after a check."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.calls import shaped
from cliare.assist.knowledge import tldr
from cliare.assist.knowledge.index import storable
from cliare.assist.library import catalog_for
from cliare.assist.notices import notify
from cliare.assist.programs import installed, is_builtin, unwrapped
from cliare.assist.settings import Endpoint, load_settings
from cliare.assist.shell.offer import is_showable
from cliare.assist.skills.explainer import line_to_explain
from cliare.library import store as library
from cliare.model.origin import install_command
from cliare.model.redact import redact
from cliare.surface.terms import terms
from cliare.vetting.line import vet_line
from cliare.vetting.syntax import parse_line
from cliare.vetting.verdict import quoted

#: The check says that a line is well formed, and not that it does what was asked.
PASSED, UNCHECKED = 0.5, 0.25
MOST_COMMANDS, MOST_FLAGS = 3, 8
_TASK = "Turn the request into one {shell} command line for {os}. Reply with that line alone."
_REPAIR = "That is not valid. {fault} Reply with the corrected command line alone."
#: A small model answers in prose unless it is shown how.
_SAMPLE = (("user", "show the current folder"), ("assistant", "pwd"))
_FENCED = re.compile(r"```(?:\w*\n)?(.*?)```", re.S)


class Attempt(NamedTuple):
    line: str
    #: Why the line is invalid, if it is.
    fault: str = ""
    #: Whether `vet` could follow every command of it, and what `vet` said.
    passed: bool = False
    remark: str = ""


class Llm(Skill):
    description = "Asks a language model that you name, and checks its line."
    events = ("question",)

    def prepare(self) -> None:
        with suppress(ImportError):
            import_module("openai.resources.chat")

    def sense(self, state: State) -> list[Action]:
        endpoint = load_settings().llm
        if endpoint is None or line_to_explain(state.line):
            return []
        try:
            *_, last = attempts(state, endpoint)
            if last.fault:
                raise UnavailableError(f"The model gave no valid line. {last.fault}")
        except UnavailableError as error:
            # As a notice it is shown even when another skill answers.
            notify(f"llm: {error}")
            return []
        checked = "Its form was checked" if last.passed else "It could not be checked in full"
        action = Action(
            command=last.line,
            description=f"Written by {endpoint.model}. {checked}; read it before you run it.",
            explanation=last.remark,
            confidence=PASSED if last.passed else UNCHECKED,
            holds=True,
        )
        return [action]


def attempts(state: State, endpoint: Endpoint) -> Iterator[Attempt]:
    """Yields the model's line and, if that is invalid, its one repair."""
    task = _TASK.format_map({"shell": "sh", "os": "POSIX", **state.system})
    messages = [("system", "\n\n".join([task, *_relevant(state)])), *_SAMPLE, ("user", state.line)]
    until = time.monotonic() + endpoint.timeout
    yield (first := _checked(_reply(endpoint, messages, until), state))
    if first.fault:
        messages += [("assistant", first.line), ("user", _REPAIR.format(fault=first.fault))]
        yield _checked(_reply(endpoint, messages, until), state)


def _relevant(state: State) -> Iterator[str]:
    """Yields the help of the learned commands that share the most, and the rarest, words."""
    # A file's name says nothing of what is to be done with it.
    wanted = set(terms(" ".join(w for w in state.line.split() if not re.search(r"[./]\w", w))))
    found = {
        " ".join((name, *command.path)): (command, catalog.own_flags(command.path))
        for name in library.names()
        if installed(name, state) and (catalog := catalog_for(name))
        for command in catalog.routable()
    }
    held = {title: wanted & set(terms(f"{title} {c.summary}")) for title, (c, _) in found.items()}
    spread = Counter(term for shared in held.values() for term in shared)
    scores = {title: sum(spread[term] ** -0.5 for term in held[title]) for title in found}
    # The tldr pages speak of tasks, as a request does.
    examples = tldr.search(state.line, 200) if tldr.INDEX.exists() else []
    for rank, title in enumerate((each.page for each in examples if each.page in found), 2):
        scores[title] += 2 / rank
    for title in sorted(filter(scores.get, found), key=lambda t: -scores[t])[:MOST_COMMANDS]:
        command, flags = found[title]
        flags = sorted(flags, key=lambda f: -len(wanted & set(terms(f"{f.name} {f.summary}"))))
        rows = (f"  {f.name} {f.value_name or ''}: {f.summary[:100]}" for f in flags[:MOST_FLAGS])
        usage = "".join(command.usage[:1])[:200]
        yield "\n".join([f"Usage: {title} {usage}", f"  {command.summary}", *rows])


def _reply(endpoint: Endpoint, messages: list[tuple[str, str]], until: float) -> str:
    try:
        import openai
    except ImportError:
        raise UnavailableError(f"It needs an extra. Run: {install_command('llm')}") from None
    key = os.environ.get(endpoint.key_env, "")
    if endpoint.key_env and not key:
        raise UnavailableError(f"Export {endpoint.key_env}, and then run: cliare assist stop")
    sent: Any = [{"role": role, "content": _redacted(text, key)} for role, text in messages]
    try:
        # Left alone, the client sends an OpenAI account's key and ids, and follows redirects.
        with openai.OpenAI(
            base_url=endpoint.url,
            api_key=key or "none",
            max_retries=0,
            timeout=max(until - time.monotonic(), 0.01),
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        ) as client:
            no_ids = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.Omit())
            create = client.chat.completions.create
            choice = create(model=endpoint.model, messages=sent, extra_headers=no_ids).choices[0]
        # A line that was cut short may be valid, and do something else.
        return "" if choice.finish_reason == "length" else (choice.message.content or "").strip()
    except openai.APITimeoutError:
        trouble = f"did not answer within {endpoint.timeout:g} s"
    except openai.APIConnectionError:
        trouble = "cannot be reached"
    except openai.APIStatusError as error:
        trouble = f"answered with the HTTP status {error.status_code}"
    except Exception:  # The client hands on whatever came back, without checking its form.
        trouble = "did not answer with a chat completion"
    raise UnavailableError(f"{endpoint.url} {trouble}.")


def _redacted(text: str, key: str) -> str:
    """Puts a placeholder for each credential, so that a line with one opens for editing."""
    text = redact(storable(text.replace(key, "{{key}}") if key else text))[0]
    return re.sub(r"<REDACTED:([\w-]+)>", r"{{\1}}", text)


def _checked(reply: str, state: State) -> Attempt:
    reply = reply.rpartition("</think>")[2]
    block = _FENCED.search(reply) or re.fullmatch(r"\s*`([^`]+)`", reply)
    line = (block[1] if block else reply).strip().removeprefix("$ ")
    parsed = parse_line(line if is_showable(line) else "")
    if not (parsed.complete and parsed.commands):
        return Attempt(line, "It is not one whole shell line.")
    for command in parsed.commands:
        for word in (command.words[0], unwrapped(command).words[0]):
            if word.literal and not (is_builtin(word.text) or installed(word.text, state)):
                return Attempt(line, f"{quoted(word.text)} is not installed.")
        if (found := shaped(command)) and found.problems:
            return Attempt(line, found.problems[0].message)
    verdict = vet_line(line, state.cwd)
    if verdict.decision == "deny":
        return Attempt(line, verdict.reason)
    known = [each for each in verdict.commands if each.effect != "unknown"]
    passed = verdict.effect != "unknown" and len(known) >= len(parsed.commands)
    return Attempt(line, passed=passed, remark=f"vet: {verdict.reason}")
