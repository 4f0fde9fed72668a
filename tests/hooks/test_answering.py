import json
import shlex
import subprocess
import sys

import pytest

from cliare.hooks.answering import reply_to
from cliare.hooks.launcher import own_argv
from cliare.hooks.protocols import PROTOCOLS
from cliare.vetting.verdict import Verdict

ALL = list(PROTOCOLS)
REWRITING = ["claude", "codex", "gemini"]


def pre_tool_use(decision):
    decided = {"permissionDecision": decision, "permissionDecisionReason": "cliare: Why."}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decided}}


@pytest.fixture
def vetted():
    """The line and folder of each call that `reply` had judged."""
    return []


@pytest.fixture
def reply(monkeypatch, project, vetted):
    """The reply to an event, given the verdict. "unknown" is an ask that may be confined."""
    monkeypatch.chdir(project)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project))

    def reply(harness, event, decision, confine=False, can_seal=True):
        def vet_line(line, cwd):
            vetted.append((line, cwd))
            unknown = decision == "unknown"
            return Verdict("ask" if unknown else decision, "Why.", "unknown", None, (), unknown)

        monkeypatch.setattr("cliare.vetting.line.vet_line", vet_line)
        if confine:
            monkeypatch.setattr("cliare.sandbox.inplace.can_seal", lambda: can_seal)
        return reply_to(PROTOCOLS[harness], event, confine)

    return reply


@pytest.mark.parametrize(
    ("harness", "decision", "expected"),
    [
        ("claude", "allow", pre_tool_use("allow")),
        ("claude", "deny", pre_tool_use("deny")),
        ("codex", "allow", {}),
        ("codex", "deny", pre_tool_use("deny")),
        ("gemini", "allow", {"decision": "allow", "reason": "cliare: Why."}),
        ("gemini", "deny", {"decision": "deny", "reason": "cliare: Why."}),
        ("cursor", "allow", {"permission": "allow"}),
        (
            "cursor",
            "deny",
            {"permission": "deny", "user_message": "cliare: Why.", "agent_message": "cliare: Why."},
        ),
        *((harness, decision, {}) for harness in ALL for decision in ("ask", "unknown")),
    ],
)
def test_each_decision_in_each_protocol(reply, event, harness, decision, expected):
    assert reply(harness, event(harness, "ls"), decision) == expected


@pytest.mark.parametrize("harness", ALL)
def test_a_line_is_judged_where_it_will_run(reply, event, vetted, project, harness):
    reply(harness, event(harness, "ls", project / "src"), "allow")
    assert vetted == [("ls", str(project / "src"))]


@pytest.mark.parametrize("harness", ALL)
@pytest.mark.parametrize("place", ["project-two", "project/link"])
def test_outside_the_project_there_are_only_denials(reply, event, tmp_path, harness, place):
    (tmp_path / "project-two").mkdir()
    (tmp_path / "project/link").symlink_to(tmp_path / "project-two")
    sent = event(harness, "ls", tmp_path / place)
    assert reply(harness, sent, "allow") == {}
    assert reply(harness, sent, "unknown", confine=True) == {}
    assert "deny" in json.dumps(reply(harness, sent, "deny"))


@pytest.mark.parametrize(
    ("harness", "fields"),
    [
        ("claude", {"dangerouslyDisableSandbox": True}),
        ("claude", {"a_field_of_a_later_release": "/"}),
        ("codex", {"sandbox_permissions": "require_escalated"}),
        ("gemini", {"additional_permissions": {"network": True}}),
        ("cursor", {"cwd": ""}),
    ],
)
def test_a_call_that_may_get_more_than_it_shows_is_not_allowed(reply, event, harness, fields):
    sent = event(harness, "ls", **fields)
    assert reply(harness, sent, "allow") == {}
    assert reply(harness, sent, "unknown", confine=True) == {}


@pytest.mark.parametrize("harness", REWRITING)
@pytest.mark.parametrize(
    "change", [{"tool_name": "mcp__db__run"}, {"hook_event_name": "PermissionRequest"}]
)
def test_other_tools_and_events_are_not_judged(reply, event, vetted, harness, change):
    assert reply(harness, event(harness, "ls") | change, "allow") == {}
    assert vetted == []


@pytest.mark.parametrize(
    ("harness", "key", "fields"),
    [
        ("claude", "updatedInput", {"timeout": 5, "dangerouslyDisableSandbox": False}),
        ("codex", "updatedInput", {}),
        ("gemini", "tool_input", {"dir_path": "src"}),
    ],
)
def test_a_rewrite_quotes_the_line_and_keeps_the_other_fields(reply, event, harness, key, fields):
    line = "sed -n '1p' \"$(echo a)\"\necho done"
    answer = reply(harness, event(harness, line, **fields), "unknown", confine=True)
    tool_input = answer["hookSpecificOutput"][key]
    argv = shlex.split(tool_input.pop("command"))
    assert argv == [*own_argv(), "run", "--sealed", "--", "bash", "-c", line]
    assert tool_input == fields


@pytest.mark.parametrize(
    ("harness", "decision", "can_seal"),
    [("claude", "unknown", False), ("claude", "ask", True), ("cursor", "unknown", True)],
)
def test_no_rewrite_unless_it_can_confine(reply, event, harness, decision, can_seal):
    assert reply(harness, event(harness, "ls"), decision, confine=True, can_seal=can_seal) == {}


@pytest.mark.slow
@pytest.mark.parametrize("harness", ["claude", "gemini", "cursor"])
def test_the_library_decides(hook, event, library, harness):
    assert '"allow"' in json.dumps(hook(harness, event(harness, "notes list")))
    assert hook(harness, event(harness, "notes purge")) == {}
    denial = json.dumps(hook(harness, event(harness, "notes list --jsno")))
    assert '"deny"' in denial
    assert "notes list --json" in denial


def test_a_damaged_library_gives_no_decision(hook, event, library):
    for path in library.iterdir():
        path.write_text("{")
    assert hook("claude", event("claude", "notes list")) == {}


@pytest.mark.parametrize("harness", ALL)
@pytest.mark.parametrize(
    "sent",
    [b"", b"{", b"[]", b"{}", b"\xff\xfe\xfd", b"[" * 100_000, b" " * 5_000_000],
    ids=["empty", "cut", "list", "bare", "binary", "deep", "long"],
)
def test_bad_input_gives_no_decision(hook, harness, sent):
    assert hook(harness, sent) == {}


@pytest.mark.parametrize("harness", ALL)
def test_a_malformed_call_gives_no_decision(hook, event, project, harness):
    assert hook(harness, event(harness, ["true"])) == {}
    assert hook(harness, event(harness, "true", project / "missing")) == {}
    assert hook(harness, event(harness, "true") | {"cwd": "."}) == {}


def test_a_silent_harness_gets_no_decision_at_the_deadline():
    program = (
        "from cliare.hooks import answering as a; a.DEADLINE_SECONDS = 0.1; a.serve('claude', 0)"
    )
    argv = [sys.executable, "-c", program]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(timeout=30) == 0
        assert process.stdout.read() == b"{}\n"


def test_a_wrong_option_does_not_block_the_call():
    argv = [*own_argv(), "hook", "claude", "--confien"]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--confien" in done.stderr


@pytest.mark.slow
def test_answering_imports_nothing_heavy(hook, event, library):
    # The first call indexes the entry, which was only copied into the library.
    hook("claude", event("claude", "notes list"))
    argv = [sys.executable, "-X", "importtime", "-m", "cliare", "hook", "claude", "--confine"]
    sent = json.dumps(event("claude", "notes list"))
    done = subprocess.run(argv, input=sent, capture_output=True, text=True)
    assert '"allow"' in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"typer", "pydantic", "rich", "yaml", "cliare.sandbox.inplace"}
