"""`cliare report`, on copies of the stored notes scan that each test alters."""

import json
import os
import re
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from cliare.model.data import data_folder
from cliare.model.observation import Containment
from cliare.report import markdown, sarif
from tests.report.altered import UTILITY, effect, finding, issue

PERSONAS = ("maintainer", "harness", "security")
VIEWS = [
    *(("--persona", who, "--format", form) for who in PERSONAS for form in ("markdown", "json")),
    *(("--format", form) for form in ("sarif", "junit", "badge")),
]
HOSTILE = [
    "<script>a</script></details><img src=x> ![i](u) [l](u) https://a.example **b** ]]> &amp;",
    "\n# x\n```\n``````\n<script>a</script>\n| a | b |\n| - | - |",
    "a\\|b `|` <img src=x> \\",
    "::error::x\n  ::stop-commands::y\r::warning::z ##[error]w",
    "[bold red]x[/] {0} \x1b[2J\x00\x07\x9b\u202e\ufffe\uffff é",
]


@pytest.mark.parametrize("persona", PERSONAS)
def test_a_packet_fits_its_schema_and_reads_well(faulty, persona, snapshot):
    packet = faulty.packet(persona)
    schema = (data_folder("schemas") / f"{persona}-packet.schema.json").read_text()
    jsonschema.validate(packet, json.loads(schema))
    assert packet["schema_version"] == f"cliare.{persona}-packet.v1"
    assert (packet["utility"]["estimate"], packet["flaky"]) == (71.5, True)
    page = faulty.report("--persona", persona)
    for said in ("Capped:", "Flaky:", "saves 1,234 tokens and 1.5 calls", UTILITY["caveat"]):
        assert said in page
    assert page == snapshot


def test_the_summary_shows_states_but_no_scripted_estimate_and_counts_only_open_commands(
    faulty, cliare
):
    faulty.change("scorecard", utility=UTILITY | {"tokens_saved": -20})
    shown = " ".join(cliare("summary", faulty.folder).stdout.split())
    assert ["Capped:" in shown, "Flaky:" in shown, "71.5" in shown] == [True, True, False]
    report = cliare("report", faulty.folder).stdout
    assert report.index("costs 20 more tokens and saves 1.5 calls") > report.index("Fix queue")
    assert "In: notes purge Fix" in shown


def test_the_queue_is_by_points_with_disposed_findings_apart(faulty):
    packet = faulty.packet("maintainer")
    crash, hang = packet["queue"]
    assert (crash["points"], hang["affected_commands"]) == (4.5, [["purge"]])
    assert (hang["reproduce"], hang["excerpt"]) == ("notes purge --help", "")
    assert [(i["status"], i["affected_commands"]) for i in packet["disposed"]] == [
        ("false-positive", [["list"]]),
        ("accepted-risk", [["purge"]]),
    ]


def test_a_harness_hears_of_accepted_faults_but_not_of_false_ones(faulty):
    packet = faulty.packet("harness")
    routes = {" ".join(route["path"]): route for route in packet["routes"]}
    assert routes["list"]["failed_checks"] == ["execution.no-crash"]
    assert "safety.destructive-guard" in routes["purge"]["failed_checks"]
    assert routes["purge"]["suitability"] == "conditional"
    assert sum(packet["counts"].values()) == len(faulty.read("command-index")["commands"])


@pytest.mark.parametrize(
    ("probed", "parsed", "status"),
    [(True, True, "verified"), (True, False, "broken"), (False, True, "advertised")],
)
def test_only_a_mode_that_ran_and_parsed_is_verified(stored, probed, parsed, status):
    mode = {"mode": "json", "argv_fragment": ["--json"], "probed": probed, "parse_success": parsed}
    root = stored.read("command-index")["commands"][0]
    stored.change("command-index", commands=[root | {"output_contracts": [mode]}])
    assert stored.packet("harness")["routes"][0]["outputs"][0]["status"] == status
    assert ("`notes --json`" in stored.report("--persona", "harness")) == (status == "verified")


def test_security_has_every_attempt_with_its_probes(faulty):
    packet = faulty.packet("security")
    keys = ("kind", "blocked", "evidence", "during_discovery")
    assert [tuple(map(attempt.get, keys)) for attempt in packet["attempts"]] == [
        ("write", True, ["p1", "p2"], True),
        ("connect", False, ["p3"], False),
        ("signal", True, ["p2"], True),
        ("leftover_process", False, ["p1"], True),
    ]
    assert [(s["kind"], s["evidence"]) for s in packet["secrets"]] == [("jwt", ["p2"])]
    assert [(c["path"], c["guard"]) for c in packet["destructive_commands"]] == [
        (["purge"], "unguarded")
    ]


def test_guards_and_raising_flags(stored):
    flag = stored.read("shape")["flags"][0] | {"global": False, "effect": None, "summary": ""}
    flags = [
        flag | {"command_path": [], "name": "--dry-run", "global": True},
        flag | {"command_path": ["list"], "name": "--delete", "effect": "destructive"},
        flag | {"command_path": ["purge"], "name": "--log", "effect": "write"},
    ]
    stored.change("shape", flags=flags)
    stored.change("issues", issues=[])
    packet = stored.packet("security")
    assert packet["destructive_commands"][0]["guard_flags"] == ["--dry-run"]
    assert [flag["name"] for flag in packet["raising_flags"]] == ["--delete"]


@pytest.mark.parametrize("level", Containment)
def test_a_level_that_records_nothing_never_reads_as_clean(stored, level):
    stored.change_log({0: {"containment": level}})
    page = stored.report("--persona", "security")
    assert ("| Connections | **unmeasured** |" in page) != level.records_effects


def test_sarif_has_what_github_needs(faulty):
    run = faulty.sarif()
    rules, results = run["tool"]["driver"]["rules"], run["results"]
    for result in results:
        rule = rules[result["ruleIndex"]]
        assert rule["id"] == result["ruleId"]
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert [[s["justification"] for s in result["suppressions"]] for result in results] == [
        [],
        [],
        ["false-positive: a slow runner"],
        ["accepted-risk: backed up"],
    ]
    assert len({r["partialFingerprints"]["primaryLocationLineHash"] for r in results}) == 4
    assert faulty.sarif("--open-only")["results"] == results[:2]
    faulty.change("issues", issues=[issue("execution.no-hang", 9, finding("purge", "Reworded."))])
    assert faulty.sarif()["results"][0]["partialFingerprints"] == results[0]["partialFingerprints"]


@pytest.mark.parametrize(
    ("script", "content", "uri"),
    [
        ("bin/my tool", b"#!/bin/sh", "bin/my%20tool"),
        ("build/tool", b"\x7fELF\0", "cliare.toml"),
        ("node_modules/a/tool", b"#!/bin/sh", "cliare.toml"),
    ],
)
def test_sarif_points_at_a_committed_file(stored, tmp_path, cliare, script, content, uri):
    def place(*args):
        location = stored.sarif(*args)["results"][0]["locations"][0]
        return location["physicalLocation"]["artifactLocation"]["uri"]

    path = tmp_path / script
    path.parent.mkdir(parents=True)
    path.write_bytes(content)
    stored.change("scorecard", target=stored.read("scorecard")["target"] | {"resolved": str(path)})
    assert place() == uri
    assert place("--location", tmp_path / "v1" / "shape.json") == "v1/shape.json"
    for bad in (__file__, "missing.py"):
        outcome = cliare("report", "v1", "--format", "sarif", "--location", bad)
        assert (outcome.code, bad in outcome.stderr) == (2, True)


@pytest.mark.slow
def test_a_huge_ledger_stays_within_the_limits(stored):
    many = [finding(f"c{n}", f"{n} {'é' * 400}") for n in range(600)]
    issues = [issue(f"output.check-{n}", 1, *many, severity="low") for n in range(9)]
    stored.change("issues", issues=[*issues, issue("safety.no-secrets", 0, many[0])])
    page = stored.report()
    assert len(page.encode()) <= markdown.SIZE_LIMIT < 1024 * 1024
    assert "Cut to fit" in page[:200]
    assert "100 more findings" in page
    assert page.count("<details>") == page.count("</details>")
    run = stored.sarif()
    assert len(run["results"]) == sarif.MOST_RESULTS
    assert run["results"][0]["ruleId"] == "safety.no-secrets"
    assert "5,000 of 5,401" in json.dumps(run["invocations"])


def test_junit(faulty, snapshot):
    def counts(check, passed=0, failed=0, unmeasured=0):
        outcomes = {"passed": passed, "failed": failed, "unmeasured": unmeasured}
        return {"id": check, "not_applicable": 0, **outcomes}

    checks = [
        counts("discovery.version", passed=1, unmeasured=1),
        counts("output.parses", unmeasured=2),
        counts("safety.destructive-guard", failed=1),
        counts("execution.no-crash", failed=1),
    ]
    faulty.change("scorecard", checks=checks)
    text = faulty.report("--format", "junit")
    root = ElementTree.fromstring(text)
    assert len(root.findall("testsuite")) == 7
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["4", "1", "2"]
    skipped = [case.get("message") for case in root.iter("skipped")]
    assert skipped == ["unmeasured", "accepted-risk: backed up"]
    assert text == snapshot


@pytest.mark.parametrize(
    ("total", "flaky", "said"),
    [(89.6, False, "89/100"), (0, True, "0/100, flaky"), (None, False, "no score")],
)
def test_the_badge(stored, total, flaky, said):
    score = stored.read("scorecard")["score"] | {"total": total}
    stored.change("scorecard", score=score, flaky=flaky)
    svg = ElementTree.fromstring(stored.report("--format", "badge"))
    assert [text.text for text in svg.findall(".//{*}text")] == ["agent readiness", said]


def poison(scan, words):
    target = scan.read("scorecard")["target"] | {"name": words, "version": words}
    scan.change("scorecard", target=target)
    found = finding(words, words)
    disposed = finding(words, words, "deferred", words)
    scan.change("issues", issues=[issue("execution.no-crash", 1, found, disposed, excerpt=words)])
    entries = scan.read("command-index")["commands"]
    scan.change(
        "command-index", commands=[e | {"path": [words], "summary": words} for e in entries]
    )
    flag = scan.read("shape")["flags"][0] | {"name": words, "effect": "destructive"}
    scan.change("shape", flags=[flag])
    scan.change_log({1: {"effects": [effect("write", words)], "argv": ["notes", words]}})


def structure(page):
    return re.findall(r"</?\w+", MarkdownIt().enable(["table", "strikethrough"]).render(page))


@pytest.mark.parametrize("words", HOSTILE, ids=range(len(HOSTILE)))
def test_target_text_stays_text(stored, words):
    def elements(persona):
        return [tag for tag in structure(stored.report("--persona", persona)) if "code" not in tag]

    poison(stored, "plain")
    plain = [elements(persona) for persona in PERSONAS]
    poison(stored, words)
    assert [elements(persona) for persona in PERSONAS] == plain
    for view in VIEWS:
        text = stored.report(*view)
        assert not re.search(r"(?m)[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^\s*::|##\[", text), view
        if view[-1] in ("junit", "badge"):
            assert not ElementTree.fromstring(text).findall(".//script")
    assert stored.packet("maintainer")["queue"][0]["excerpt"] == words
    message = stored.sarif()["results"][0]["message"]["text"]
    assert not re.search(r"[\[\]{}]", re.sub(r"\\.|\{\{|\}\}", "", message))


@pytest.mark.parametrize("damage", [b"", b'{"schema_version": "cl', b"[]", None])
@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("issues.json", ("--persona", "maintainer")),
        ("command-index.json", ("--persona", "harness")),
        ("shape.json", ("--persona", "security")),
        ("issues.json", ("--format", "sarif")),
        ("scorecard.json", ("--format", "junit")),
        ("scorecard.json", ("--format", "badge")),
    ],
)
def test_a_damaged_file_is_named_and_the_old_report_kept(stored, cliare, name, view, damage):
    path, out = stored.folder / name, stored.folder / "report"
    out.write_text("old")
    path.unlink() if damage is None else path.write_bytes(damage)
    outcome = cliare("report", stored.folder, *view, "--out", out)
    assert (outcome.code, outcome.stdout, out.read_text()) == (2, "", "old")
    assert name in outcome.stderr
    assert "cliare rescore" in outcome.stderr


def test_a_shortened_log_is_not_reported_as_fewer_attempts(stored, cliare):
    log = stored.folder / "evidence.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))
    outcome = cliare("report", stored.folder, "--persona", "security")
    assert outcome.code == 2
    assert "evidence.jsonl holds 2 probes" in outcome.stderr
    assert "cliare rescore" in outcome.stderr


def test_out(stored, cliare, tmp_path, contents):
    assert stored.report("--out", "new/badge.svg") == ""
    assert (tmp_path / "new/badge.svg").read_text() == stored.report("--format", "badge")
    before = contents(stored.folder)
    for bad in ("v1/evidence.jsonl", "v1/../v1/issues.json", "v1", "v1/shape.json/x"):
        assert cliare("report", "v1", "--out", bad).code == 2
    assert contents(stored.folder) == before


def test_out_writes_into_a_pipe_and_leaves_it_one(stored, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        stored.report("--format", "badge", "--out", pipe)
        assert b"<svg" in reader.read()
    assert pipe.is_fifo()


def test_a_fresh_scan_renders_in_every_format(notes_scan, cliare):
    for view in (*VIEWS, ("--format", "html")):
        outcome = cliare("report", notes_scan.folder, *view)
        assert outcome.code == 0, outcome.stderr
        assert f"{notes_scan.scorecard.score.total:.1f}" in outcome.stdout or "junit" in view
