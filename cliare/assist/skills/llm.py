"""Asks the user's own language model for a line, and offers it only after a check."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from cliare.assist.api import Action, Skill, State, UnavailableError
from cliare.assist.calls import shaped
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
from cliare.model.shape import Flag
from cliare.surface.terms import terms
from cliare.vetting.line import vet_line
from cliare.vetting.syntax import parse_line
from cliare.vetting.verdict import quoted

#: The check says that a line is well formed, and not that it does what was asked.
PASSED, UNCHECKED = 0.5, 0.25
MOST_COMMANDS, MOST_FLAGS = 3, 8
_TASK = "Turn the request into one {shell} command line for {os}. Reply with that line alone."
_REPAIR = "That is not valid. {fault} Reply with the corrected command line alone."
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
    messages = [("system", "\n\n".join([task, *_relevant(state)])), ("user", state.line)]
    until = time.monotonic() + endpoint.timeout
    yield (first := _checked(_reply(endpoint, messages, until), state))
    if first.fault:
        messages += [("assistant", first.line), ("user", _REPAIR.format(fault=first.fault))]
        yield _checked(_reply(endpoint, messages, until), state)


def _relevant(state: State) -> Iterator[str]:
    """Yields the help of the learned commands that share the most words with the request."""
    wanted = set(terms(state.line))

    def shared(*texts: str) -> int:
        return len(wanted.intersection(terms(" ".join(texts))))

    def worth(flag: Flag) -> int:
        return shared(flag.name, flag.summary)

    found = []
    for name in library.names():
        if installed(name, state) and (catalog := catalog_for(name)):
            for command in catalog.routable():
                title = " ".join((name, *command.path))
                flags = sorted(catalog.own_flags(command.path), key=worth, reverse=True)
                flags = flags[:MOST_FLAGS]
                about = f"{title} {''.join(command.usage[:1])[:200]}\n  {command.summary}"
                score = 2 * shared(title) + shared(command.summary) + sum(map(worth, flags[:1]))
                if score:
                    found.append((score - len(command.path), about, flags))
    for _, about, flags in sorted(found, key=lambda each: -each[0])[:MOST_COMMANDS]:
        rows = (f"  {flag.name} {flag.value_name or ''}: {flag.summary[:100]}" for flag in flags)
        yield "\n".join([f"Usage: {about}", *rows])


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
