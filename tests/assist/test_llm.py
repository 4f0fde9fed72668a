import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cliare.assist import State
from cliare.assist.engine import Assistant
from cliare.assist.settings import load_settings, settings_file
from cliare.assist.shell.conversation import Conversation
from cliare.assist.skills.llm import Llm
from cliare.model.folders import made

TOKEN = "ghp_" + "aB3dE5gH7jK9mN1pQ2rS4tU6vW8xY0zC5fJ7"


def completion(text, finish="stop"):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return 200, json.dumps({"choices": [choice]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.heard.append((self.headers, body))
        reply = self.server.replies.pop(0)
        if reply is None:
            self.server.over.wait()
            return
        status, text = completion(reply) if isinstance(reply, str) else reply
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        """Keeps stderr for the assistant."""


@pytest.fixture
def server(assist, learn, notes, tmp_path, monkeypatch):
    """An endpoint that is turned on. It gives its `replies` in turn, and None is one that hangs."""
    learn(notes)
    Llm().prepare()  # Otherwise the import counts against the timeout.
    monkeypatch.chdir(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.heard, server.over = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        assist("llm", server.url, "tiny")
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def answer(server, ask):
    def answer(*replies, question="show my notes"):
        server.replies += replies
        return [(a["command"], a["confidence"]) for a in ask(question, "--skill", "llm")]

    return answer


def test_it_is_off_until_an_endpoint_is_named(assist):
    def is_active():
        listed = json.loads(assist("skills", "--format", "json").stdout)["skills"]
        return next(skill["active"] for skill in listed if skill["name"] == "llm")

    (made(settings_file().parent) / "assist.toml").write_text('version = 1\ninactive = ["tips"]\n')
    assert not is_active()
    assert "cliare assist llm URL MODEL" in assist("activate", "llm").stderr
    assist("deactivate", "llm")
    said = assist("llm", "http://127.0.0.1:9/v1", "tiny").stdout
    assert "Each question now goes to http://127.0.0.1:9/v1" in said
    assert is_active()
    assert load_settings().inactive == ("tips",)
    assist("deactivate", "llm")
    assert not is_active()


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["localhost:11434", "m"], "llm.url"),
        (["http://me:hunter2@localhost/v1", "m"], "llm.url"),
        (["http://localhost/v1?key=hunter2", "m"], "llm.url"),
        (["http://localhost/v1", ""], "llm.model"),
        (["http://localhost/v1", "m", "--key-env", "gsk_hunter2"], "not the key"),
        (["http://localhost/v1", "m", "--timeout", "0"], "llm.timeout"),
    ],
)
def test_bad_settings_are_neither_stored_nor_echoed(assist, args, said):
    done = assist("llm", *args)
    assert (done.code, settings_file().exists()) == (2, False)
    assert said in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    "reply",
    ["notes list", "`notes list`", "Use:\n```sh\n$ notes list\n```", "<think>a</think> notes list"],
)
def test_a_valid_line_is_offered(server, answer, reply):
    assert answer(reply) == [("notes list", 0.5)]
    ((_, body),) = server.heard
    task, *_, question = (message["content"] for message in body["messages"])
    assert (body["model"], question) == ("tiny", "show my notes")
    assert "Usage: notes show" in task


@pytest.mark.parametrize("line", ["ls -l", "notes list | cat", 'notes "$WHAT"', "eval notes"])
def test_a_line_that_cannot_be_checked_is_under_the_threshold(answer, line):
    assert answer(line) == [(line, 0.25)]


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("notes lsit", "no command"),
        ("notes list --frobnicate", "--frobnicate"),
        ("I cannot help with that.", "`I` is not installed"),
        ("notes list 'open", "not one whole shell line"),
        ("notes list\nnotes list", "not one whole shell line"),
        ("notes list \x1b[2J", "not one whole shell line"),
        (completion("notes list", finish="length"), "not one whole shell line"),
        (completion(None), "not one whole shell line"),
    ],
)
def test_an_invalid_line_gets_one_repair(server, answer, assist, reply, fault):
    assert answer(reply, "notes list") == [("notes list", 0.5)]
    assert fault in server.heard[1][1]["messages"][-1]["content"]
    server.replies += [reply, reply, "notes list"]
    done = assist("ask", "--skill", "llm", "show my notes")
    assert (done.stdout, server.replies) == ("no answer\n", ["notes list"])
    assert fault in done.stderr
    assert done.stderr.removesuffix("\n").isprintable()


def test_a_rule_of_the_user_stops_a_line(answer):
    settings_file().with_name("vet.toml").write_text('deny = ["notes list"]\n')
    assert answer("notes list", "notes list") == []


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ((500, "{}"), "HTTP status 500"),
        ((307, ""), "HTTP status 307"),
        ((200, "<html>"), "did not answer with a chat completion"),
        ((200, '{"choices": []}'), "did not answer with a chat completion"),
        (completion(["a"]), "did not answer with a chat completion"),
        (None, "did not answer within 1 s"),
        ("down", "cannot be reached"),
    ],
)
def test_a_bad_endpoint_costs_one_line(server, assist, reply, said):
    assist("llm", server.url, "tiny", "--timeout", 1 if reply is None else 15)
    server.replies.append(reply)
    if reply == "down":
        server.shutdown()
        server.server_close()
    done = assist("ask", "list the notes")
    assert (done.code, done.stdout.splitlines()[0]) == (0, "$ notes list")
    (line,) = done.stderr.splitlines()
    assert said in line


def test_without_the_extra_it_says_how_to_get_it(server, assist, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    assert "It needs an extra. Run: " in assist("ask", "list the notes").stderr


def test_credentials_stay_here(server, answer, assist, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "of-another-account")
    monkeypatch.setenv("OPENAI_ORG_ID", "of-another-account")
    answer("notes list", question=f"note {TOKEN}")
    assist("llm", server.url, "tiny", "--key-env", "MY_KEY")
    assert "Export MY_KEY" in assist("ask", "list the notes").stderr
    monkeypatch.setenv("MY_KEY", "opensesame")
    answer("notes list", question="note opensesame")
    (unkeyed, _), (keyed, _) = server.heard
    questions = [body["messages"][-1]["content"] for _, body in server.heard]
    assert questions == ["note {{github-token}}", "note {{key}}"]
    assert "of-another-account" not in str(unkeyed)
    assert keyed["Authorization"] == "Bearer opensesame"
    assert "opensesame" not in settings_file().read_text()


def test_only_questions_are_sent(server, fix, ask):
    fix("show my notes", "--exit-code", "127")
    fix("notes lsit", "--skill", "llm")
    ask("explain notes list")
    assistant = Assistant()
    assistant.advise(State("before", "notes list"), deadline=20)
    assistant.close()
    assert server.heard == []


@pytest.mark.parametrize(("skill", "order"), [("nlc2cmd", "run"), ("llm", "key")])
def test_auto_mode_never_runs_its_line(server, assist, tmp_path, skill, order):
    assist("orchestrate", "--auto")
    server.replies.append("notes list")
    assistant = Assistant()
    facts = ["0", "bash", str(tmp_path), "", "", "", "", ""]
    conversation = Conversation(assistant)
    reply = conversation.hear("question", [f"clai {skill} list the notes", *facts])
    if reply.order == "key":
        reply = conversation.hear("key", [""])  # Nothing was typed ahead.
    assistant.close()
    assert "\n  notes list\n" in reply.text
    assert (reply.order, "Run it?" in reply.text) == (order, order == "key")
