"""Runs each command that prints JSON."""

import json
import shlex

SCAN = ".cliare/notes"
TRUTH = {"target_id": "notes", "commands": [{"path": ["list"], "flags": [{"name": "--gone"}]}]}
EXAMPLE = {"request": "list the notes", "command": "notes list"}

#: By the stem of a schema, or a property of the replies' schema. Later lines need earlier ones.
LINES = {
    "summary": "scan ./notes --profile quick",
    "why": f"why {SCAN} list",
    "eval": f"eval {SCAN} --truth truth.json",
    "maintainer-packet": f"report {SCAN} --persona maintainer",
    "harness-packet": f"report {SCAN} --persona harness",
    "security-packet": f"report {SCAN} --persona security",
    "query": f"surface query {SCAN} list",
    "explanation": f"surface explain {SCAN} list",
    "listing": f"surface list {SCAN}",
    "call-check": f"surface check {SCAN} -- list --jsno",
    "diff": f"diff {SCAN} {SCAN}",
    "gate": "guard ./notes --profile quick --policy policy.json",
    "baseline_written": f"baseline {SCAN} --out baseline.json",
    "init": "init ./notes",
    "export_out": f"export {SCAN} --to skill",
    "export_tools": f"export {SCAN} --to tools --only list",
    "export_usage": f"export {SCAN} --to usage",
    "export_call": f"export {SCAN} --to tools --call notes_list",
    "hook_install": "hook install claude --project",
    "hook_uninstall": "hook uninstall claude --project",
    "library_add": "assist learn ./notes --profile quick",
    "assist_ask": "assist fix 'notes lsit'",
    "assist_index": "assist index examples examples.jsonl --no-download",
    "assist_skills": "assist skills",
    "assist_orchestrate": "assist orchestrate",
    "assist_status": "assist status",
    "library": "library list",
    "vetting": "vet 'notes list && pwd'",
    "library_remove": "library remove notes",
}


def printed(cliare, folder, lines=LINES):
    """What each line prints. `folder` holds `notes`, and is where `cliare` runs."""
    (folder / "truth.json").write_text(json.dumps(TRUTH))
    (folder / "examples.jsonl").write_text(json.dumps(EXAMPLE))
    (folder / "policy.json").write_text('{"min_total_score": 100}')
    found = {}
    for name, line in lines.items():
        own, dashes, rest = line.partition(" -- ")
        done = cliare(*shlex.split(f"{own} --format json{dashes}{rest}"))
        assert done.stdout, (line, done.stderr)
        found[name] = json.loads(done.stdout)
    return found
