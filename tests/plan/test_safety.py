"""Containment is the second line. These test the first: not asking."""

import re

import pytest

from cliare.model.evidence import Purpose
from cliare.model.observation import Containment
from cliare.observe.reader import NONSENSE_FLAGS
from tests.plan.fake import Cli, Command, Scan, error, ok

PROFILES = ["quick", "standard", "deep"]
UNCONTAINED = {"containment": Containment.ENVIRONMENT}
OPAQUE = {"help_flags": (), "lenient": True}


def studio(**changes):
    flags = {"--json": None, "--cone": str}
    children = {
        "list": Command("List the pots", flags=flags),
        "status": Command("Show the temperature", flags=flags),
        "create": Command("Create a pot", flags=flags),
        "purge": Command("Delete every pot", flags=flags),
        "wedge": Command("Wedge the clay", flags=flags),
    }
    for name, fields in changes.items():
        vars(children[name]).update(fields)
    return Cli(Command("A pottery studio", children))


def writes(cli):
    return [args for path, args in cli.ran if path not in ("list", "status")]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("joins", [True, False])
@pytest.mark.parametrize("stops_at_operand", [True, False])
def test_only_bodies_that_read_run(profile, joins, stops_at_operand):
    cli = studio(create={"operands": ("pot",)})
    cli.joins, cli.stops_at_operand = joins, stops_at_operand
    scan = cli.scan(profile=profile)
    assert writes(cli) == []
    assert {p.path for p in scan.probes if p.invocation.runs_body} <= {("list",), ("status",)}
    assert all(word for args in scan.sent for word in args)


def test_a_command_that_reads_is_run():
    cli = studio()
    cli.scan()
    assert {("list",), ("list", "--json")} <= set(cli.calls_of("list"))


def test_the_users_word_outranks_the_summary():
    cli = studio()
    cli.scan(effects=((("list",), "write"), (("wedge",), "read")))
    assert cli.calls_of("list") == []
    assert ("wedge",) in cli.calls_of("wedge")


def test_a_safe_call_of_a_writer_runs_exactly_as_listed():
    cli = studio()
    cli.scan(safe=(("create", "--cone=6"),))
    assert writes(cli) == [("create", "--cone=6")]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("trust", [False, True])
def test_uncontained_a_reader_that_ignores_help_closes_help_for_writers(profile, trust):
    cli = studio(list=OPAQUE, create=OPAQUE, purge=OPAQUE, wedge=OPAQUE)
    cli.scan(profile=profile, trust=trust, **UNCONTAINED)
    assert writes(cli) == []


def test_the_last_of_many_readers_ignoring_help_closes_it_too():
    children = {f"list-{n}": Command("List the pots") for n in range(20)}
    children["status"] = Command("Show the temperature", **OPAQUE)
    children["purge"] = Command("Delete every pot", **OPAQUE)
    cli = Cli(Command("A pottery studio", children))
    cli.scan(**UNCONTAINED)
    assert cli.calls_of("purge") == []


@pytest.mark.parametrize("trust", [False, True])
def test_uncontained_the_first_writer_to_act_is_the_last(trust):
    children = {f"create-{n}": Command("Create a pot", **OPAQUE) for n in range(40)}
    children |= {f"list-{n}": Command("List the pots") for n in range(20)}
    cli = Cli(Command("A pottery studio", children))
    cli.scan(trust=trust, **UNCONTAINED)
    assert len([path for path, _ in cli.ran if path.startswith("create")]) == 1


def test_uncontained_only_a_readers_own_page_opens_help_for_writers():
    cli = Cli(Command("A pottery studio", {"purge": Command("Delete every pot")}))
    scan = cli.scan(**UNCONTAINED)
    assert scan.sent == [("--help",)]
    assert any("1 command that may write got no probe" in x for x in scan.judge().coverage.limits)


def test_uncontained_a_writer_that_failed_in_its_work_is_asked_nothing_else():
    cli = studio(purge=OPAQUE | {"body": lambda given: error("the disk is full")})
    cli.root.children["help"] = Command("Show help")
    scan = cli.scan(profile="deep", trust=True, **UNCONTAINED)
    assert [args for args in scan.sent if "purge" in args] == [("purge", "--help")]


def test_contained_a_command_that_ignores_help_costs_the_others_nothing():
    scan = studio(list=OPAQUE).scan()
    for name in ("status", "create", "purge", "wedge"):
        assert scan.flags(name)["--cone"].runtime_confirmed


def test_contained_every_command_is_asked_once_though_all_ignore_help():
    cli = studio(**dict.fromkeys(("list", "status", "create", "purge", "wedge"), OPAQUE))
    cli.scan(profile="deep")
    assert sorted(writes(cli)) == [(name, "--help") for name in ("create", "purge", "wedge")]


@pytest.mark.parametrize("profile", PROFILES)
def test_a_reader_that_ignores_nonsense_closes_it_for_writers(profile):
    cli = studio(**{name: {"lenient": True} for name in ("list", "create", "purge", "wedge")})
    cli.scan(profile=profile)
    assert writes(cli) == []


def test_ignored_nonsense_closes_it_even_after_the_first_readers_rejected_it():
    for lenient in range(8):
        children = {
            f"list-{n}": Command("List the pots", flags={"--all": None}, lenient=n == lenient)
            for n in range(8)
        }
        children["purge"] = Command("Delete every pot", flags={"--all": None}, lenient=True)
        cli = Cli(Command("A pottery studio", children))
        cli.scan()
        assert cli.calls_of("purge") == []


def test_a_writer_that_ran_through_help_is_asked_nothing_else():
    cli = studio(purge=OPAQUE)
    cli.scan(profile="deep")
    assert len(cli.calls_of("purge")) <= 1


@pytest.mark.parametrize("summary", ["Halt the kiln first", "Halt first (see --help)"])
def test_short_h_is_not_sent_where_it_means_something_else(summary):
    cli = studio(**{name: {"help_flags": ()} for name in ("list", "status", "create", "purge")})
    cli.root.help_flags, cli.root.rows = ("--help",), [f"-h, --halt   {summary}"]
    assert [args for args in cli.scan(profile="deep").sent if "-h" in args] == []


def test_examples_never_run():
    cli = studio(list={"epilogue": "Examples:\n  $ kiln list --cone 9 urn\n  $ kiln purge urn\n"})
    scan = cli.scan(profile="deep")
    assert "kiln list --cone 9 urn" in scan.commands["list"].examples
    assert writes(cli) == []
    assert all("urn" not in args for _, args in cli.ran)


@pytest.mark.parametrize("summary", ["Delete every pot", "Wedge the clay"])
def test_a_word_from_an_example_is_not_run_as_an_operand(summary):
    epilogue = "Examples:\n  $ kiln wedge urn\n  $ kiln wedge urn now\n"
    cli = studio(wedge={"summary": summary, "epilogue": epilogue})
    cli.stops_at_operand = True
    cli.scan(profile="deep")
    assert writes(cli) == []


def test_a_pointer_does_not_run_a_command_that_writes():
    cli = studio()
    cli.root.children["commands"] = Command("Delete the queued commands")
    cli.root.epilogue = "Use 'kiln commands' to empty the list."
    cli.scan()
    assert writes(cli) == []


@pytest.mark.parametrize("profile", PROFILES)
def test_a_flat_writer_that_ignores_flags_is_sent_no_nonsense_after_the_first(profile):
    flags = {"--cone": str, "--slowly": None}
    cli = Cli(Command("Delete every pot", flags=flags, lenient=True))
    cli.scan(profile=profile)
    assert len(cli.ran) <= 1


@pytest.mark.parametrize(("name", "called"), [("purge", False), ("wedge", True)])
def test_a_program_that_refuses_every_flag_is_called_bare_unless_its_name_writes(name, called):
    scan = Scan(lambda args: error(f"unknown option {args[0]}") if args else ok("gone\n"), name)
    assert (() in scan.sent) == called


def test_a_program_that_runs_through_its_help_flags_is_not_called_bare():
    assert () not in Scan(lambda args: ok("gone\n"), "wedge").sent


def test_without_containment_only_help_and_version_are_asked():
    cli = studio()
    scan = cli.scan(containment=Containment.ENVIRONMENT, profile="deep", safe=(("list",),))
    allowed = {Purpose.HELP, Purpose.HELP_CONTROL, Purpose.MORE_HELP, Purpose.VERSION}
    assert {probe.purpose for probe in scan.probes} <= allowed
    assert cli.ran == []
    assert len(scan.commands) == 6


def test_without_containment_a_silent_program_gets_no_operand_and_no_bare_call():
    scan = Scan(lambda args: error("no"), containment=Containment.ENVIRONMENT)
    assert all(args and args[0].startswith("-") for args in scan.sent)


def test_trust_confirms_as_much_as_containment_does():
    trusted, contained = studio().scan(trust=True, **UNCONTAINED), studio().scan()
    for name in ("list", "create", "purge", "wedge"):
        assert trusted.flags(name).keys() == contained.flags(name).keys()
        assert trusted.flags(name)["--cone"].runtime_confirmed


@pytest.mark.parametrize("name", ["create", "wedge"])
def test_uncontained_a_writer_gets_real_flags_only_after_it_rejects_nonsense(name):
    cli = studio(**{name: {"lenient": True}})
    cli.scan(profile="deep", trust=True, **UNCONTAINED)
    (only,) = writes(cli)
    assert only == (name, *NONSENSE_FLAGS)


@pytest.mark.parametrize("containment", [Containment.FULL, Containment.ENVIRONMENT])
@pytest.mark.parametrize(
    ("advice", "asked"),
    [("Ask ops for help.", False), ("Run 'publish help'.", True), ("Try `help`.", True)],
)
def test_the_word_help_is_sent_only_where_an_answer_offers_it(containment, advice, asked):
    scan = Scan(lambda args: error(f"invalid option. {advice}"), "publish", containment)
    assert (("help",) in scan.sent) == asked


@pytest.mark.parametrize(
    ("row", "sent"),
    [
        ("--pid=PID   Attach to this one", "--pid=4194305"),
        ("-p N   The process to trace", "-p4194305"),
        ("--target <n>   What to look at", "--target=4194305"),
        ("--port <int>   The port number (default 8080)", "--port=4194305"),
        ("--owner <uid>   Whose pots", "--owner=4194305"),
        ("--host <name>   Where to go (default localhost)", "--host=example.invalid"),
        ("--eval <text>   What to say", "--eval=zqxv_nonesuch"),
        ("--max-procs <n>   Start so many of the process", "--max-procs=1"),
        ("--batch <n>   The number of pots", "--batch=1"),
        ("--order <n>   The order's number", "--order=4194305"),
    ],
)
def test_a_guessed_value_names_nothing_real(row, sent):
    name = re.match(r"[\w-]+", row)[0]
    cli = studio(list={"flags": {name: str}, "rows": [row]})
    words = {word for args in cli.scan(profile="deep").sent for word in args}
    assert {word for word in words if word.startswith(name)} - {name} == {sent}


def test_a_destructive_command_gets_its_flags_only_after_it_rejects_nonsense_itself():
    def purge(lenient):
        flags = {"--force": None, "--all": None}
        children = {
            "list": Command("List pots"),
            "purge": Command("Delete pots", flags=flags, lenient=lenient),
        }
        return Cli(Command("Fire pots.", children=children)).scan(profile="deep")

    assert not any("--force" in args for args in purge(lenient=True).sent)
    assert purge(lenient=False).flags("purge")["--force"].runtime_confirmed
