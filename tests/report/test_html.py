import base64
import hashlib
import json
import os
import re
import select
import shutil
import subprocess
from contextlib import contextmanager
from html.parser import HTMLParser

import pytest

from cliare.model.errors import InputError
from cliare.model.saved import SavedScan
from cliare.model.scorecard import AgentResult, Finding, Utility
from cliare.report.html import render_html

HOSTILE = (
    '</script></pre><script>window.ran=1</script><img src=x onerror="window.ran=1"><!--'
    "`<u>` {{ 7*7 }} \x1b[31m\x00\u202e\n::error::x ##[error]"
)
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def changed(part, **fields):
    return part.model_copy(update=fields)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.seen = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.seen.append((tag, dict(attrs)))


@pytest.fixture
def saved(notes_scan):
    """Its documents can be replaced without touching the shared scan."""
    return SavedScan(notes_scan.folder)


@pytest.fixture
def hostile(scanned):
    """A scan with hostile text wherever a target or a user chooses the words."""
    log = scanned / "evidence.jsonl"
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    lines[1]["argv"].append(HOSTILE)
    lines[1]["stdout"] = HOSTILE + "filler\n" * 10_000
    lines[1]["effects"] = [{"kind": "write", "target": HOSTILE, "blocked": True}]
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    saved = SavedScan(scanned)
    texts = {"reason": HOSTILE, "reproduce": HOSTILE, "status_reason": HOSTILE}
    finding = Finding(command_path=(HOSTILE,), evidence=("p1",), status="deferred", **texts)
    issue = changed(
        saved.ledger.issues[0],
        reproduce=HOSTILE,
        excerpt=HOSTILE,
        snippets={"click": "def fixed():\n    return 1 < 2"},
        findings=(finding,),
        evidence=("p1",),
    )
    saved.ledger = changed(saved.ledger, issues=(issue,))
    card = saved.scorecard
    saved.scorecard = changed(
        card,
        target=changed(card.target, name=HOSTILE, version=HOSTILE, requested=HOSTILE),
        coverage=changed(card.coverage, limits=(HOSTILE,)),
    )
    commands = [changed(command, summary=HOSTILE) for command in saved.index.commands]
    saved.index = changed(saved.index, commands=commands)
    flags = [changed(flag, summary=HOSTILE) for flag in saved.shape.flags]
    saved.shape = changed(saved.shape, flags=flags)
    return saved


def test_it_shows_the_score_and_every_issue(saved):
    page, score = render_html(saved), saved.scorecard.score
    assert f">{score.total:.1f} <small>of 100" in page
    assert f"{score.lower:.1f} to {score.upper:.1f}" in page
    ids = [attrs["id"] for tag, attrs in Tags(page).seen if tag == "details" and "id" in attrs]
    assert ids == [issue.id for issue in saved.ledger.issues] != []
    assert "is capped" not in page
    assert "is flaky" not in page


def test_notices_and_utility_stand_apart_from_a_missing_score(saved):
    agent = AgentResult(
        agent="shape_user", utility=70, success_rate=0.9, calls=1, tokens=1200, by_task={}
    )
    utility = Utility(
        estimate=61.5, tasks=4, agents=(agent,), tokens_saved=9, calls_saved=1, caveat="Scripted."
    )
    card = saved.scorecard
    saved.scorecard = changed(
        card,
        score=changed(card.score, total=None, lower=None, upper=None),
        flaky=True,
        capped_by=("safety.no-secrets",),
        utility=utility,
    )
    page = render_html(saved)
    for text in ("No score", "is flaky", "is capped", "61.5 <small>not part of", "Scripted."):
        assert text in page


@pytest.mark.parametrize(
    ("persona", "first"),
    [(None, "issues"), ("maintainer", "issues"), ("harness", "commands"), ("security", "effects")],
)
def test_a_persona_reads_its_section_first(saved, persona, first):
    sections = re.findall(r'<section id="(\w+)"', render_html(saved, persona))
    assert sections[:2] == ["score", first]
    assert sorted(sections) == ["commands", "effects", "issues", "limits", "score"]


def test_an_unknown_persona_is_refused(saved):
    with pytest.raises(InputError, match="maintainer, harness, security"):
        render_html(saved, "auditor")


def test_the_policy_allows_only_the_page_s_own_style_and_script(saved):
    page = render_html(saved)
    tags = Tags(page).seen
    policy = next(attrs["content"] for _, attrs in tags if "http-equiv" in attrs)
    assert policy.startswith("default-src 'none';")
    for tag in ("style", "script"):
        (source,) = re.findall(f"<{tag}>(.*?)</{tag}>", page, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
        assert f"{tag}-src 'sha256-{digest}';" in policy
    assert all(attrs.get("href", "#").startswith("#") for _, attrs in tags)
    assert not any({"src", "style"} & attrs.keys() for _, attrs in tags)


def test_hostile_text_stays_text_and_output_is_bounded(hostile):
    page = render_html(hostile)
    names = [tag for tag, _ in Tags(page).seen]
    assert names.count("script") == 2
    assert not {"img", "u"} & set(names)
    assert not re.search(r"[\x00\x1b\u202e]|^\s*::|##\[", page, re.MULTILINE)
    assert r"\x1b[31m\x00\u202e" in page
    assert 0 < page.count("filler") < 50
    assert "without its last" in page
    assert "<pre>def fixed():\n    return 1 &lt; 2</pre>" in page


class Browser:
    """Chromium's DevTools protocol over a pipe: JSON messages, each ended by a NUL."""

    def __init__(self, process):
        self._process, self._buffer, self._sent, self._session = process, b"", 0, {}
        self.events = []
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Log", "Runtime"):
            self.call(f"{domain}.enable")

    def _read(self):
        while b"\0" not in self._buffer:
            assert select.select([self._process.stdout], [], [], 60)[0], "Chromium is silent"
            chunk = self._process.stdout.read(1 << 16)
            assert chunk, "Chromium ended"
            self._buffer += chunk
        message, self._buffer = self._buffer.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self._sent += 1
        message = {"id": self._sent, "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self._read()).get("id") != self._sent:
            pass
        return reply["result"]

    def visit(self, path):
        self.call("Page.navigate", url=path.as_uri())
        while not self.value("location.protocol == 'file:' && document.readyState == 'complete'"):
            self._read()

    def value(self, code):
        reply = self.call(
            "Runtime.evaluate", expression=code, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")


@contextmanager
def chromium(profile):
    flags = [
        *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
        *("--disable-background-networking", "--disable-component-update"),
        *("--remote-debugging-pipe", f"--user-data-dir={profile}"),
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    on_3_and_4 = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*on_3_and_4, CHROMIUM, *flags], **pipes) as process:
        try:
            yield Browser(process)
        finally:
            process.terminate()


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="needs chromium")
def test_in_a_browser_search_filters_a_large_tree_and_hostile_text_runs_nothing(hostile, tmp_path):
    plain = changed(hostile.index.commands[-1], summary="")
    many = [changed(plain, path=(f"zone{n}",)) for n in range(20_000)]
    hostile.index = changed(hostile.index, commands=[*hostile.index.commands, *many])
    path = tmp_path / "report.html"
    path.write_text(render_html(hostile), encoding="utf-8")
    names = "[...document.querySelectorAll('#tree summary > code')].map(e => e.textContent)"
    with chromium(tmp_path / "profile") as browser:
        browser.visit(path)
        assert len(browser.value(names)) == 100
        browser.value("document.querySelector('#tree > button').click()")
        assert len(browser.value(names)) == 200

        browser.call("Input.dispatchKeyEvent", type="keyDown", key="/")
        browser.call("Input.insertText", text="--LIMIT")
        assert browser.value(names) == ["notes list"]

        browser.value("""new Promise(done => {
            document.querySelector('#tree details').addEventListener('toggle', () => done());
            document.querySelectorAll('details').forEach(e => e.open = true);
        })""")
        shown = browser.value("document.querySelector('#tree .flags').textContent")
        assert "<script>window.ran=1</script>" in shown
        assert r"\u202e" in shown
        assert browser.value("[window.ran, document.images.length]") == [None, 0]
        faults = ("Log.entryAdded", "Runtime.exceptionThrown")
        assert [event for event in browser.events if event.get("method") in faults] == []
