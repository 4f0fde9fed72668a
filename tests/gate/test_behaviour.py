"""The changes from fixtures/gate/old/tix to new/tix, each alone and all together."""

import json

import pytest

pytestmark = pytest.mark.slow

FAILS = "args = top.parse_args()\n"
# What is replaced in old/tix and by what, then the kind of the break and its command.
ON_HELP = {
    "operands": ('("key", "value")', '("value", "key")', "operands_reordered", "set"),
    "default": ('default="open"', 'default="all"', "default_changed", "list"),
    "variable": ("TIX_URL", "TIX_SERVER", "variable_changed", ""),
}
ON_RUNNING = {
    "failure": (
        FAILS,
        FAILS + 'args.command == "whoami" and sys.exit("no")\n',
        "call_failed",
        "whoami",
    ),
    "status": ("sys.exit(4)", "sys.exit(1)", "exit_changed", "show"),
    "prompt": (
        FAILS,
        FAILS + 'args.command == "close" and sys.stdin.isatty() and input("Close it? ")\n',
        "prompt_added",
        "close",
    ),
    "dry run": (" and not args.dry_run", "", "call_writes", "purge"),
    "reader": (
        FAILS,
        FAILS + 'args.command == "whoami" and open("me.txt", "w")\n',
        "call_writes",
        "whoami",
    ),
}


@pytest.fixture(scope="module")
def tix(fixtures):
    return fixtures / "gate/old/tix"


@pytest.fixture(scope="module")
def plain(record, tix):
    return record(tix)


@pytest.fixture(scope="module")
def exercised(record, tix, strongest_level):
    return record(tix, "--exercise")


def breaks(gate):
    return {(c["kind"], " ".join(c["command_path"])) for c in gate.of("breaking")}


@pytest.mark.parametrize("name", ON_HELP)
def test_a_break_in_help_fails_a_plain_gate(guarded, edited, tix, plain, name):
    old, new, *expected = ON_HELP[name]
    gate = guarded(edited(tix, old, new), plain)
    assert (gate.code, breaks(gate)) == (1, {tuple(expected)})


@pytest.mark.parametrize("name", ON_RUNNING)
def test_a_break_in_behaviour_fails_an_exercised_gate(guarded, edited, tix, exercised, name):
    old, new, *expected = ON_RUNNING[name]
    gate = guarded(edited(tix, old, new), exercised)
    assert (gate.code, breaks(gate)) == (1, {tuple(expected)})
    assert all(change["evidence"] for change in gate.of("breaking"))


@pytest.mark.parametrize(
    ("warning", "kind"), [("", "flag_hidden"), ("--mine is deprecated", "flag_deprecated")]
)
def test_a_flag_that_still_works_passes(guarded, edited, cliare, tix, plain, warning, kind):
    warns = f'{FAILS}getattr(args, "mine", 0) and print("{warning}", file=sys.stderr)\n'
    tool = edited(edited(tix, '"Only my own"', "argparse.SUPPRESS"), FAILS, warns)
    gate = guarded(tool, plain)
    assert (gate.code, gate.diff["bump"]) == (0, "minor")
    assert [change["kind"] for change in gate.of("additive")] == [kind]
    # The guard's own scan holds the answer. Another does not.
    assert cliare("diff", plain, gate.folder).code == 0
    assert cliare("scan", tool, "--out", "stored").code == 0
    assert "--mine is no longer listed" in cliare("diff", plain, "stored").stdout


def test_a_hidden_command_passes_and_is_held_to_its_flags(guarded, edited, tix, plain):
    hidden = edited(tix, 'dest="command"', 'dest="command", metavar="COMMAND"')
    hidden = edited(
        hidden, 'command("purge", "Delete closed tickets")', 'commands.add_parser("purge")'
    )
    gate = guarded(hidden, plain)
    assert (gate.code, [c["kind"] for c in gate.of("additive")]) == (0, ["command_hidden"])
    renamed = edited(edited(hidden, "--dry-run", "--try"), "args.dry_run", "False")
    assert breaks(guarded(renamed, plain)) == {("flag_removed", "purge")}


def test_without_containment_a_reader_is_still_asked(guarded, edited, tix, plain, monkeypatch):
    monkeypatch.setenv("CLIARE_CONTAINMENT", "environment_only")
    gate = guarded(edited(tix, '"Only my own"', "argparse.SUPPRESS"), plain)
    assert (gate.code, [change["kind"] for change in gate.of("additive")]) == (0, ["flag_hidden"])


def test_an_operands_choice_is_gone_only_if_it_is_refused(record, guarded, edited, tix):
    def with_choices(taken, shown):
        spelled = f'choices={taken}, metavar="{{{shown}}}", help='
        return edited(
            tix,
            'Show a ticket").add_argument("id", help=',
            f'Show a ticket").add_argument("id", {spelled}',
        )

    baseline = record(with_choices(["bug", "task", "epic"], "bug,task,epic"))
    assert guarded(with_choices(["bug", "task", "epic"], "bug,task"), baseline).code == 0
    assert ("choice_removed", "show") in breaks(guarded(with_choices(["bug"], "bug"), baseline))


def test_all_the_changes_together(guarded, fixtures, exercised):
    gate = guarded(fixtures / "gate/new/tix", exercised)
    expected = {
        tuple(each[2:]) for name, each in (ON_HELP | ON_RUNNING).items() if name != "reader"
    }
    assert breaks(gate) == expected | {("call_failed", "close")}
    assert [c["kind"] for c in gate.of("additive")] == ["flag_deprecated"]


def test_a_call_is_one_line_of_the_baseline(exercised):
    lines = [line.strip(" ,") for line in exercised.read_text().split("\n")]
    assert json.dumps({"args": "purge --dry-run", "exit": 0, "effect": "read"}) in lines


@pytest.mark.parametrize(("usage", "row"), [("<command>", ""), ("[<command>]", "(default)")])
def test_a_default_command_that_is_gone(record, guarded, write_cli, usage, row):
    def tool(usage, row):
        page = f"Usage: tool {usage}\n\nCommands:\n  list   List it {row}\n  show   Show it\n"
        answers = f"--help) echo '{page}';; list|show) echo \"Usage: tool $1\";;"
        return write_cli(f'case $1 in {answers} *) echo "bad $1" >&2; exit 2;; esac')

    baseline = record(tool("[<command>]", row))
    assert breaks(guarded(tool(usage, ""), baseline)) == {("default_command_removed", "")}
