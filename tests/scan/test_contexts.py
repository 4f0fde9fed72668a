import json
import shutil
import socketserver
import subprocess
import sys
import threading

import pytest

from cliare.gate.compare import compare
from cliare.gate.files import load_baseline
from cliare.gate.witness import Witness
from cliare.model.evidence import Purpose
from cliare.model.observation import Containment
from cliare.model.saved import SavedScan
from cliare.scanning import context

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="contexts need the sandbox"),
]

TOKEN = 'blue/"heron" 41'
PARCELS = {"1": {"id": 1, "to": "Oslo"}, "2": {"id": 2, "weight": 1.5}}
KILN = """
case "$*" in
  --help) printf 'Usage: kiln <command>\\n\\nCommands:\\n  status  Show the state\\n' ;;
  "status --help") printf 'Usage: kiln status [--json]\\n\\nOptions:\\n  --json  Print JSON\\n' ;;
  status|"status --json") %s ;;
  *) for word; do [ "$word" = status ] || [ "$word" = --json ] || break; done
     echo "error: unknown argument: $word" >&2; exit 2 ;;
esac
"""


@pytest.fixture
def kiln(write_cli):
    return lambda body="echo {}": write_cli(KILN.replace("%s", body), "kiln")


@pytest.fixture
def configure(tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/state").write_text("cold\n")
    return (tmp_path / "cliare.toml").write_text


def changes(old, new):
    found = compare(load_baseline(old.folder), Witness(load_baseline(new.folder))).changes
    return {(" ".join(c.command_path), c.kind, c.subject) for c in found}


def limits(saved):
    return "\n".join(saved.scorecard.coverage.limits)


@pytest.fixture(scope="module")
def login(scan, fixtures):
    """The client scanned without and with its token, and what the server was sent."""
    heard = []

    class Depot(socketserver.StreamRequestHandler):
        def handle(self):
            token, _, wanted = self.rfile.readline().decode().strip().rpartition(" ")
            heard.append(token)
            answer = [{"id": 1, "token": token}] if wanted == "all" else PARCELS.get(wanted)
            self.wfile.write(json.dumps(answer).encode() + b"\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Depot) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        port = server.server_address[1]
        settings = f"""
            [contexts.login]
            env = ["DEPOT_TOKEN", "DEPOT_PORT"]
            allow = "127.0.0.1:{port}"
            safe = [
              {{args = "show 1 --format json"}}, {{args = "show 2"}}, {{args = "show 9"}},
              {{args = "shwo 1"}}, {{args = "show 7", target = "other"}},
            ]
        """
        words = ("--", sys.executable, "-S", fixtures / "contexts/depot")
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("DEPOT_TOKEN", TOKEN)
                patch.setenv("DEPOT_PORT", str(port))
                plain = scan(*words, settings=settings)
                inside = scan("--context", "login", *words, settings=settings)
        finally:
            server.shutdown()
    return plain, inside, heard


def test_a_login_unlocks_output(login):
    plain, inside, _ = login
    assert "--context NAME" in limits(plain)
    assert inside.evidence.header.to_run().context == "login"
    assert changes(plain, inside) >= {
        ("list", "precondition_removed", "auth_required"),
        ("list", "output_verified", "json"),
        ("show", "output_verified", "json"),
    }


def test_the_token_and_the_address_reach_only_bodies_and_no_file(login):
    _, inside, heard = login
    assert set(heard) == {TOKEN}
    connected = 0
    for record in inside.evidence.records:
        seen, runs_body = record.observation, record.probe.invocation.runs_body
        assert ("<REDACTED:DEPOT_TOKEN>" in seen.stdout + seen.stderr) == runs_body
        allowed = any(effect.kind == "connect" and not effect.blocked for effect in seen.effects)
        assert runs_body or not allowed
        connected += allowed
    assert connected == len(heard)
    assert not [path for path in inside.folder.iterdir() if b"heron" in path.read_bytes()]


def test_safe_invocations_verify_each_mode_and_merge_their_schemas(login):
    contracts = [c for c in login[1].shape.output_contracts if c.command_path == ("show",)]
    keys = {c.mode: list(c.output_schema["properties"]) for c in contracts}
    assert keys == {"json": ["id", "to", "weight"], "yaml": ["id", "to", "weight"]}


def test_safe_invocations_that_verify_nothing_are_reported(login):
    inside = login[1]
    assert "depot show 9 exited" in limits(inside)
    assert "depot shwo 1 names no known command" in limits(inside)
    assert limits(inside).count("[[safe]] invocation ") == 2
    assert not [r for r in inside.evidence.records if {"7", "shwo"} & {*r.probe.invocation.args}]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_repository_unlocks_git(scan, fixtures):
    folder = fixtures / "contexts"
    words = ("git", "--config", folder / "cliare.toml", "--profile", "quick", "--only", "status")
    plain, inside = scan(*words), scan(*words, "--context", "repo")
    assert ("status", "precondition_removed", "local_context_required") in changes(plain, inside)
    [shown] = [r for r in inside.evidence.records if r.probe.purpose is Purpose.SAFE]
    assert shown.observation.stdout == (folder / "project/README").read_text()
    assert [path.name for path in (folder / "project").iterdir()] == ["README"]
    assert not [p for p in inside.folder.iterdir() if str(folder).encode() in p.read_bytes()]


def test_a_context_scan_has_its_own_folder_and_leaves_the_fixture(
    cliare, kiln, configure, tmp_path
):
    configure("[contexts.shop]\nfixture = 'project'")
    tool = kiln("cat state && echo hot >state")
    assert cliare("scan", tool).code == cliare("scan", tool, "--context", "shop").code == 0
    assert SavedScan(tmp_path / ".cliare/kiln").evidence.header.context is None
    records = SavedScan(tmp_path / ".cliare/kiln@shop").evidence.records
    assert {r.observation.stdout for r in records if r.probe.purpose is Purpose.BARE} == {"cold\n"}
    assert (tmp_path / "project/state").read_text() == "cold\n"


@pytest.mark.parametrize("change", [None, "fixture", "setup"])
def test_resume_notices_a_changed_context(cliare, kiln, configure, tmp_path, change):
    table = "[contexts.shop]\nfixture = 'project'\n"
    configure(table)
    words = ("scan", kiln(), "--context", "shop", "--out", "out")
    cliare(*words)
    log = tmp_path / "out/evidence.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:4]))
    (tmp_path / "project/state").write_text("warm\n" if change == "fixture" else "cold\n")
    configure(table + "setup = 'true'" * (change == "setup"))
    again = cliare(*words)
    assert again.code == 0
    assert ("the context or its fixture changed" in again.stderr) == bool(change)


def test_the_reproduce_line_rebuilds_the_context(cliare, kiln, configure, tmp_path, monkeypatch):
    monkeypatch.setenv("GLAZE", "celadon")
    monkeypatch.setenv("CONE", "six")
    configure("[contexts.shop]\nfixture = 'project'\nenv = 'GLAZE'\nsetup = 'cp state celadon'")
    tool = kiln('[ "$CONE" = six ] && grep -q cold "$GLAZE" && echo "[oops" || echo {}')
    assert cliare("scan", tool, "--context", "shop", "--env", "CONE", "--out", "out").code == 0
    [issue] = [i for i in SavedScan(tmp_path / "out").ledger.issues if i.id == "output.parses"]
    assert not [path for path in (tmp_path / "out").iterdir() if b"celadon" in path.read_bytes()]
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    shown = subprocess.run(
        ["sh", "-c", issue.reproduce], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert "Expecting value: line 1 column 2" in shown.stderr


def test_a_redacted_number_still_parses(scan, kiln, monkeypatch):
    monkeypatch.setenv("ACCOUNT", "73519")
    tool = kiln('echo "{\\"id\\": $ACCOUNT}"')
    saved = scan(tool, "--context", "a", settings="[contexts.a]\nenv = 'ACCOUNT'")
    [contract] = saved.shape.output_contracts
    assert contract.output_schema["properties"] == {"id": {"type": "number"}}


@pytest.mark.parametrize(
    ("table", "code", "message"),
    [
        ("[contexts.shops]", 2, "Did you mean shops?"),
        ("", 2, "Add a [contexts.shop] table"),
        ("[contexts.'../up']", 2, "a context's name"),
        ("[contexts.shop]\nfixtrue = 'project'", 2, "Did you mean fixture?"),
        ("[contexts.shop]\nfixture = 'absent'", 2, "is not a folder"),
        ("[contexts.shop]\nfixture = '.'", 2, "inside the fixture"),
        ("[contexts.shop]\nsetup = ['']", 2, "must name a program"),
        ("[contexts.shop]\nenv = 'KILN_UNSET'", 2, "KILN_UNSET is not set"),
        ("[contexts.shop]\nenv = 'KILN_TOKEN=heron'", 2, "only the variable's name"),
        ("[contexts.shop]\nallow = 'localhost'", 2, "host:port"),
        (
            "[contexts.shop]\nenv = 'KILN_TOKEN'\nsafe = [{args = 'status heron'}]",
            2,
            "the value of",
        ),
        ("[contexts.shop]\nenv = 'KILN_TOKEN'\nsetup = 'kiln login heron'", 3, "exited with 2"),
    ],
)
def test_a_bad_context_is_named(cliare, kiln, configure, monkeypatch, table, code, message):
    monkeypatch.setenv("KILN_TOKEN", "heron")
    configure(table)
    outcome = cliare("scan", kiln(), "--context", "shop")
    assert (outcome.code, "heron" in outcome.stderr) == (code, False)
    assert message in outcome.stderr


def test_a_fixture_over_the_limit_is_refused(cliare, kiln, configure, monkeypatch):
    monkeypatch.setattr(context, "MAX_FIXTURE_BYTES", 4)
    configure("context = 'shop'\n[contexts.shop]\nfixture = 'project'")
    outcome = cliare("scan", kiln())
    assert (outcome.code, "over the limit" in outcome.stderr) == (2, True)


def test_set_up_without_a_sandbox_needs_trust(cliare, kiln, configure, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", Containment.ENVIRONMENT.value)
    configure("context = 'shop'\n[contexts.shop]\nsetup = 'true'")
    refused = cliare("scan", kiln())
    assert (refused.code, "--trust" in refused.stderr) == (3, True)
    assert cliare("scan", kiln(), "--trust").code == 0
