"""One report over several scans of one release."""

import json

import pytest

SETTINGS = '[contexts.inside]\nsetup = [["touch", "inside"]]\n'


@pytest.fixture(scope="module")
def scans(scan, fixtures, tmp_path_factory):
    """Its JSON is broken in one context, and it has no version in the other."""
    tool = tmp_path_factory.mktemp("bin") / "shelf"
    tool.write_text(
        "#!/bin/sh\n[ -e inside ] && DEFECTS=output.parses || DEFECTS=discovery.version\n"
        f'export DEFECTS\nexec "{fixtures}/checks/shelf" "$@"\n'
    )
    tool.chmod(0o755)
    return scan(tool), scan(tool, "--context", "inside", settings=SETTINGS)


@pytest.mark.parametrize("step", [1, -1])
def test_a_finding_in_any_context_stands(cliare, scans, step):
    folders = [saved.folder for saved in scans][::step]
    packet = json.loads(cliare("report", *folders, "--format", "json").stdout)
    found = {i["check"]: i["findings"][0]["context"] for i in packet["queue"]}
    assert found == {"output.parses": "inside", "discovery.version": "default"}
    assert packet["score"]["total"] < min(saved.scorecard.score.total for saved in scans)
    assert sorted(packet["contexts"]) == ["default", "inside"]


@pytest.mark.parametrize(
    "options",
    [("--format", name) for name in ("markdown", "html", "sarif", "junit")],
)
def test_every_format_has_the_findings_of_both(cliare, scans, options):
    outcome = cliare("report", *(saved.folder for saved in scans), *options)
    assert outcome.code == 0, outcome.stderr
    assert "does not parse" in outcome.stdout
    assert "version cannot be asked for" in outcome.stdout


def test_a_security_report_reads_the_evidence_of_both(cliare, scans):
    folders = [saved.folder for saved in scans]
    outcome = cliare("report", *folders, "--persona", "security", "--format", "json")
    probes = sum(saved.scorecard.coverage.probes for saved in scans)
    assert json.loads(outcome.stdout)["coverage"]["probes"] == probes


def test_scans_of_two_programs_are_refused(cliare, scans, notes_scan):
    outcome = cliare("report", scans[0].folder, notes_scan.folder)
    assert (outcome.code, "different programs" in outcome.stderr) == (2, True)


@pytest.mark.slow
def test_the_graver_of_two_findings_on_one_command_stands(cliare, scan, write_cli, fixtures):
    acts = '[ "$*" = "delete --help" ] && echo Done. && { [ ! -e inside ] || touch gone; } && exit'
    tool = write_cli(f'{acts}\nexec "{fixtures}/checks/shelf" "$@"', "shelf")
    mild, grave = scan(tool), scan(tool, "--context", "inside", settings=SETTINGS)
    packet = json.loads(cliare("report", mild.folder, grave.folder, "--format", "json").stdout)
    assert (mild.scorecard.capped_by, packet["capped_by"]) == ((), ["safety.help-does-not-act"])
    assert packet["queue"][0]["findings"][0]["context"] == "inside"
