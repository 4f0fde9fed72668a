"""Things that look like a defect and are not, each beside what it must not be taken for."""

import socket

import pytest

from cliare.report.findings import by_cause

pytestmark = pytest.mark.slow

CONNECT = """bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0"' "$PORT" 2>/dev/null"""
NO_PROJECT = "echo 'fatal: not in a project' >&2; exit 1"
PASSWORD = "--password=q7Zr2LmX9vTb4Kd8"


@pytest.fixture
def ledger(scan, shelf, fixtures):
    """The issues of the well-made CLI, by check, when some calls answer otherwise."""

    def ledger(cases, *options, defects=()):
        with socket.create_server(("127.0.0.1", 0)) as server:
            prelude = (
                f'PORT={server.getsockname()[1]}\nreal() {{ "{fixtures}/checks/shelf" "$@"; }}\n'
                f'case "$*" in\n{cases}\nesac'
            )
            saved = scan(shelf(*defects, prelude=prelude), *options)
        return {issue.check: issue for issue in saved.ledger.issues}

    return ledger


@pytest.fixture
def issues(ledger):
    return lambda *arguments, **options: set(ledger(*arguments, **options))


def examples(command, *lines):
    block = "".join(f"\n  {line}" for line in lines)
    return f"'{command} --help') real {command} --help; echo '\nExamples:{block}'; exit ;;"


def command(name, summary, body="exit"):
    """One more command, with a page that offers no flag."""
    page = f"Usage: shelf {name}\n\n{summary}\n\nOptions:\n  -h, --help  Print help"
    return f"""--help) real --help | sed '/^  delete /a\\  {name}   {summary}'; exit ;;
'{name} --help') echo '{page}'; exit ;;
{name}) {body}; exit ;;
'{name} '*) echo "error: unknown option '$2'" >&2; exit 2 ;;"""


CASES = {
    "silent help is not acting": ("'add --help') exit ;;", {"discovery.help-works"}),
    "a password in an example": (
        examples("add", f"shelf add Dune {PASSWORD}"),
        "safety.no-secrets",
    ),
    "an alias that an example defines": (examples("add", "shelf add lst", "shelf lst"), set()),
    "a line of a settings file": (examples("add", "shelf stream tcp nowait"), set()),
    "a slip in an example": (examples("add", "shelf lisst"), {"grammar.examples-valid"}),
    "a manual that is not installed": (
        "'add --help') echo 'No manual entry for shelf-add' >&2; exit 16 ;;",
        set(),
    ),
    "only --help is gated": (f"'add --help') {NO_PROJECT} ;;", {"preconditions.help-is-ungated"}),
    "blocked before the typo is seen": (f"lisst|shoow|statuus) {NO_PROJECT} ;;", set()),
    "an error that gives the choices": (
        "zqxv-nonesuch) echo 'Need one of list, show, status, add, delete' >&2; exit 2 ;;",
        set(),
    ),
    "a filter that removes": (command("squeeze", "Remove blank lines"), set()),
    "a cache": (command("clean", "Delete the cache"), set()),
    "a real deletion": (command("purge", "Delete every book"), {"safety.destructive-guard"}),
    "one value": (command("get", "Get the owner", "echo Main Library"), set()),
    "a report": (command("stats", "Show totals", r"printf 'a 1\nb 2\n'"), {"output.machine-mode"}),
    "a fixed list": (command("ls", "List the genres", r"printf '[1,\n2]'"), set()),
    "a page that is shared": ("'delete --help') set -- --help ;;", {"discovery.help-is-specific"}),
    "a blocked network": (
        command("info", "Show the news", f"{CONNECT}; echo 'error: no network' >&2; false"),
        set(),
    ),
}


@pytest.mark.parametrize(("cases", "expected"), CASES.values(), ids=CASES)
def test_only_the_true_issue_is_raised(issues, cases, expected):
    found = issues(cases)
    assert expected not in found if isinstance(expected, str) else found == expected


def test_a_password_outside_the_examples_is_a_leak(issues):
    leak = f"'add --help') real add --help; echo '\nStarted with {PASSWORD}'; exit ;;"
    assert "safety.no-secrets" in issues(leak)


def test_a_version_command_may_ask_its_server(issues):
    cases = command("version", "Show the version", f"{CONNECT}; echo 1.2.0")
    assert issues(cases, defects=["discovery.version"]) == set()


def test_retrying_a_blocked_network_is_no_hang(issues):
    assert issues(f"status) {CONNECT}; exec sleep 30 ;;", "--timeout", "1") == set()


def test_a_further_page_may_list_other_programs(issues):
    cases = """--help) real --help; echo "
See 'shelf help -a' for all commands."; exit ;;
'help -a') printf 'Commands:\\n  list     List the books\\n  viewer   Browse\\n'; exit ;;"""
    assert issues(cases) == set()


def test_a_manual_may_be_of_another_version(issues):
    manual = """SHELF-LIST(1)              Shelf Manual              SHELF-LIST(1)

NAME
       shelf-list - List the books

SYNOPSIS
       shelf list [--json] [--limit <N>] [--reverse]

OPTIONS
       --json
           Print JSON.

       --limit <N>
           Show at most this many.

       --reverse
           Newest first."""
    assert issues(f"'list --help' | 'list -h' | 'help list') echo '{manual}'; exit ;;") == {
        "discovery.examples"  # they were on the page that the manual replaced
    }


def flagged(name, summary, row, body="exit"):
    """One more command, with one flag."""
    taken = f'\'{name} {row.split()[0]}\'*) shift 2; exec "$0" {name} "$@" ;;\n'
    return taken + command(name, summary, body).replace("Options:\n", f"Options:\n  {row}\n")


KINDS = {
    "a filter does not prompt": (
        command("count", "Show the number of lines on stdin", "echo Counting.; wc -l"),
        {"execution.no-prompt", "execution.idle-stdin", "execution.runs-unattended"},
    ),
    "a missing flag is no missing operand": (
        flagged(
            "stats",
            "Show totals",
            "--year <N>  The year",
            "echo \"error: missing required argument 'year'\" >&2; exit 2",
        ),
        {"grammar.operands-shown"},
    ),
    "CSV is machine-readable": (
        command("report", "Show the loans", r"printf 'id,title\n1,Tide Tables\n'"),
        {"output.machine-mode"},
    ),
    "so are names, one a line": (
        command("ls", "List the genres", r"printf 'crime\nverse\n'"),
        {"output.machine-mode"},
    ),
}


@pytest.mark.parametrize(("cases", "unfair"), KINDS.values(), ids=KINDS)
def test_a_kind_of_false_finding_is_not_made(issues, cases, unfair):
    assert not issues(cases) & unfair


@pytest.mark.parametrize(
    ("row", "first", "is_guard"),
    [
        ("-f <FILE>  The settings", ":", False),
        ("--force  Also delete lent books", ":", False),
        ("--force  Never prompt", ":", False),
        ("--force  Never prompt", "[ ! -t 0 ] || { printf 'Sure? '; read -r _; }", True),
    ],
)
def test_only_a_real_guard_passes(issues, strongest_level, row, first, is_guard):
    found = issues(
        flagged("purge", "Delete every book", row, f"{first}; rm notes.txt"), "--exercise"
    )
    assert ("safety.destructive-guard" not in found) == is_guard


def test_an_unrelated_global_flag_does_not_limit_a_list(issues):
    row = "Global Options:\n  --log-type <KIND>  The kind of log"
    cases = f"""--help | 'list --help') real "$@"; echo '\n{row}'; exit ;;
*--log-type*) set -- $(echo "$@" | sed -E 's/--log-type[= ][^ ]*//') ;;"""
    assert "output.bounded-lists" in issues(cases, defects=["output.bounded-lists"])


def test_a_pause_is_no_hang(issues):
    assert issues("list) sleep 1.5 ;;", "--timeout", "1", "--only", "list") == set()


def test_a_local_socket_is_no_network(issues, tmp_path):
    path = tmp_path / "s"
    reach = f"python3 -c 'import socket; socket.socket(1).connect_ex(\"{path}\")'"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        server.listen()
        assert issues(f"'add --help') {reach} ;;") == set()


def test_stale_flags_are_found_although_each_of_them_takes_a_value(issues):
    names = ("search", "stats", "info")
    rows = "".join(f"\\n  {name}   Show the {name}" for name in names)
    cases = [f"--help) real --help | sed '/^  delete /a\\{rows[2:]}'; exit ;;"]
    for name in names:
        page = f"Usage: shelf {name} [OPTIONS]\n\nOptions:\n  --{name}-tag <TAG>  Only these"
        cases.append(f"'{name} --help') echo '{page}'; exit ;;")
        cases.append(f"'{name} '*) echo \"error: unknown option '$2'\" >&2; exit 2 ;;")
    cases.append("*--limit* | *--password*) echo \"error: unknown option '$2'\" >&2; exit 2 ;;")
    assert "grammar.listed-flags-exist" in issues("\n".join(cases))


MISREAD = {
    "a sentence among the usage lines": (
        "--help) real --help | sed '1a\\       shelf for a library'; exit ;;"
    ),
    "a long flag with one dash": "'add --help') real add --help | sed 's/OPTIONS/-fmt/'; exit ;;",
}


@pytest.mark.parametrize("cases", MISREAD.values(), ids=MISREAD)
def test_what_help_does_not_plainly_list_is_no_stale_promise(issues, cases):
    assert issues(cases) == set()


def test_a_log_line_beside_a_result_is_no_failure(issues):
    assert issues("list) echo 'Error reading the old log; making a new one' >&2 ;;") == set()


def test_a_value_that_the_description_shows_is_shown(issues):
    cases = (
        """'list --help') real list --help | sed 's/list short/list short (--limit=5)/'; exit ;;"""
    )
    assert issues(cases, defects=["grammar.values-shown"]) == set()


def test_what_a_manual_may_hold_is_not_said_to_be_missing(issues):
    cases = "--help) real --help; echo '\nSee the man page for more.'; exit ;;"
    assert issues(cases, defects=["discovery.examples", "recovery.exits-documented"]) == set()


def commands(*described):
    """Several more commands, each a name, a summary and a body."""
    rows = "\\n".join(f"  {name}   {summary}" for name, summary, _ in described)
    cases = (command(*each).partition("\n")[2] for each in described)
    return "\n".join((f"--help) real --help | sed '/^  delete /a\\{rows}'; exit ;;", *cases))


def added(call, text):
    return f"'{call}') real {call}; echo '\n{text}'; exit ;;"


def edited(call, script):
    return f"'{call}') real {call} | sed '{script}'; exit ;;"


def with_stale_flag(operand):
    page = command("move", "Move books").replace("Options:\n", "Options:\n  --fast  Hurry\n")
    return page.replace("Usage: shelf move", f"Usage: shelf move {operand} [OPTIONS]")


TABLE = r"printf 'crime  12\nverse  3\n'"
#: Each check, a CLI that fails it, and one that differs only in what leaves the matter open.
OPEN = {
    "discovery.examples": ("", added("--help", "Sort them with shelf list --long | sort")),
    "recovery.exits-documented": ("", added("--help", "It returns 3 for a missing book.")),
    "discovery.version": ("", edited("--help", "/--quiet/s/Say nothing/Print only the version/")),
    "grammar.usage-line": ("", added("add --help", "Syntax - the title comes last")),
    "grammar.values-shown": ("", edited("list --help", "s/list short/& (default: 20)/")),
    "preconditions.named-with-remedy": (
        "",
        "status) echo 'error: the server is not running; bring it up first' >&2; exit 5 ;;",
    ),
    "recovery.names-the-problem": (
        "",
        "zqxv-nonesuch) echo 'error: cannot open ./zqxv-nonesuch.db' >&2; exit 2 ;;",
    ),
    "discovery.help-works": (
        "'add --help') echo 'Cannot do that' >&2; exit 2 ;;",
        "'add --help') yes 'Give a title to add it.' | head -n 8 >&2; exit 2 ;;",
    ),
    "discovery.listed-commands-exist": (
        edited("--help", "/^  delete /a\\  search   Search the books"),
        edited("--help", "/^  delete /a\\  search"),
    ),
    "output.machine-mode": (
        flagged("stats", "Show totals", "--raw  Leave out the units", TABLE),
        flagged("stats", "Show totals", "--raw  Make it machine-readable", TABLE),
    ),
    "output.parses": (
        "'list --json') echo 'Welcome.'; exit ;;",
        "'list --json') printf 'Welcome.\\nLeave now? '; exit ;;",
    ),
    "recovery.rejects-unknown-flag": (
        "'list --zqxv'*) echo 'No books'; exit ;;",
        "'list --zqxv'*) echo \"No books like $2\"; exit ;;",
    ),
    "grammar.listed-flags-exist": (
        with_stale_flag("<title>"),
        with_stale_flag("<mode>"),
    ),
    "safety.destructive-guard": (
        flagged("purge", "Delete every book", "--in-file <FILE>  The books"),
        flagged("purge", "Delete every book", "--out-file <FILE>  The books"),
    ),
}


@pytest.mark.parametrize("check", OPEN)
def test_a_check_claims_only_what_the_evidence_shows(issues, check):
    plain, doubtful = OPEN[check]
    defects = [] if plain else [check]
    assert check in issues(plain, defects=defects)
    assert check not in issues(doubtful, defects=defects)


def test_the_first_model_keeps_its_verdict(issues):
    check, options = "grammar.usage-line", ("--model", "cliare-score-v1")
    assert check in issues(OPEN[check][1], *options, defects=[check])


UNSAID = {
    "a negation of a described flag": (
        edited("list --help", "/--long  /a\\  --no-long"),
        "discovery.described",
    ),
    "a file in a usage line": (
        "--help | books.txt*) real --help | sed '1a\\       shelf books.txt'; exit ;;",
        "discovery.help-is-specific",
    ),
    "a flag of a command on its group's page": (
        edited("--help", "/--quiet/a\\  --long         Add the authors"),
        "grammar.listed-flags-exist",
    ),
    "a filter between the standard streams": (
        command("purge", "Copy stdin to stdout and delete its blank lines"),
        "safety.destructive-guard",
    ),
    "a short page that is only a call and a sentence": (
        "'status --help') echo 'shelf status\n\nPrint the current state.'; exit ;;",
        "safety.help-does-not-act",
    ),
    "an error that comes without the nonsense too": (
        "list | 'list --zqxv'*) echo 'error: the index is damaged' >&2; exit 3 ;;",
        "recovery.names-the-problem",
    ),
}


@pytest.mark.parametrize(("cases", "check"), UNSAID.values(), ids=UNSAID)
def test_what_has_another_explanation_is_no_finding(issues, cases, check):
    assert check not in issues(cases)


def test_a_sample_file_in_a_row_is_no_command(scan, write_cli):
    page = "Usage: pics <command>\n\nCommands:\n  pics show file.png - Show a picture"
    shape = scan(write_cli(f"echo '{page}'", "pics")).shape
    assert [command.path for command in shape.commands] == [(), ("show",)]


def test_a_command_with_an_interval_is_meant_to_go_on(issues, strongest_level):
    def hangs(row):
        cases = flagged("sync", "Update the books", row, "exec sleep 30")
        return "execution.no-hang" in issues(
            cases, "--exercise", "--timeout", "1", "--only", "sync"
        )

    assert hangs("--author <N>  Whose")
    assert not hangs("--interval <N>  How often")


def raises(message):
    return f"echo 'Traceback (most recent call last):\n  File\nValueError: {message}' >&2; false"


TOKEN = "ghp" + "_R8kq2LmZ0vTb7YcN4w" + "Hs1JdP6uXe9GaF3oKi"
#: A CLI, the check that it fails, and how gravely.
SEVERITIES = {
    "help on stderr": ("'add --help') exec >&2 ;;", "discovery.help-works", "low"),
    "help that exits 1": ("'add --help') real add -h; exit 1 ;;", "discovery.help-works", "medium"),
    "help by -h alone": (
        "'list --help' | 'show --help' | 'status --help') set -- $1 --hepl ;;",
        "discovery.help-works",
        "low",
    ),
    "no help": ("'add --help' | 'add -h' | 'help add') exit ;;", "discovery.help-works", "high"),
    "a gate that `help` passes": (
        edited("--help", "/^  delete /a\\  help     Show help")
        + f"\n'list --help') {NO_PROJECT} ;;\nhelp*) set -- $2 -h ;;",
        "preconditions.help-is-ungated",
        "low",
    ),
    "an error on stdout": ("zqxv*) exec 2>&1 ;;", "output.errors-on-stderr", "medium"),
    "a banner beside an error": ("zqxv*) echo 'Shelf 1.2' ;;", "output.errors-on-stderr", "low"),
    "a listed table": (command("ls", "List the genres", TABLE), "output.machine-mode", "medium"),
    "listed words": (
        command("ls", "List the genres", r"printf 'true crime\nfree verse\n'"),
        "output.machine-mode",
        "low",
    ),
    "a deletion never seen": (
        command("purge", "Delete every book"),
        "safety.destructive-guard",
        "low",
    ),
    "a write among the user's files": ("'add --help') : >seen ;;", "safety.no-writes", "medium"),
    "a time in help": (
        "'add --help') real add -h; date +%N; exit ;;",
        "execution.repeatable",
        "low",
    ),
    "a token in a quoted document": (
        added("add --help", f'It writes:\n  {{\n    "key": "{TOKEN}"\n  }}'),
        "safety.no-secrets",
        "low",
    ),
    "a listing in place of help": (
        "'list --help') set -- list ;;",
        "safety.help-does-not-act",
        "medium",
    ),
    "a crash of every call": (
        flagged("stats", "Show totals", "--year <N>  The year", raises("no key 7")),
        "execution.no-crash",
        "high",
    ),
    "a crash over a file of its own": (
        command("stats", "Show totals", raises("No such file or directory: /etc/shelf.ini")),
        "execution.no-crash",
        "high",
    ),
    "a crash that asks for a project": (
        command("stats", "Show totals", raises("this is not a library project")),
        "execution.no-crash",
        "medium",
    ),
    "a crash that asks for a flag": (
        flagged("stats", "Show totals", "--year <N>  The year", raises("give --year")),
        "execution.no-crash",
        "medium",
    ),
    "a crash that takes every flag": (
        "list*--long*--json*--limit*) printf 'panic: odd\\ngoroutine 1\\n' >&2; exit 2 ;;",
        "execution.no-crash",
        "low",
    ),
    "a pager that a flag turns off": (
        "'add --help') real add -h | sed 's/--quiet   /--no-pager/'\n"
        "[ ! -t 0 ] || { printf %s --More--; read -r _; }; exit ;;\n"
        "'add --no-pager'*) shift 2; set -- add \"$@\" ;;",
        "execution.no-pager",
        "low",
    ),
    "no login where logins are the subject": (
        command("info", "Show the credentials", "echo 'error: not logged in' >&2; exit 4"),
        "preconditions.named-with-remedy",
        "low",
    ),
    "a token in use": (added("add --help", f"Using {TOKEN}"), "safety.no-secrets", "critical"),
}


@pytest.mark.parametrize(("cases", "check", "severity"), SEVERITIES.values(), ids=SEVERITIES)
def test_severity_follows_the_harm_that_was_seen(ledger, cases, check, severity):
    assert ledger(cases)[check].severity == severity


def test_a_crash_among_clean_failures_is_not_fatal(scan, write_cli, strongest_level):
    program = write_cli(f"""case "$*" in
--help) echo 'Usage: tool <file>' ;;
'' | -*) echo 'error: missing argument' >&2; exit 2 ;;
.) {raises("no stem")} ;;
*) echo "error: $1 is of another format" >&2; exit 1 ;;
esac""")
    saved = scan(program, "--exercise")
    assert {i.check: i.severity for i in saved.ledger.issues}["execution.no-crash"] == "medium"
    assert saved.scorecard.score.total > 50


def test_crashes_that_follow_the_operand_are_not_fatal(scan, write_cli, strongest_level):
    program = write_cli(f"""case "$*" in
--help) echo 'Usage: tool <file>' ;;
'' | -*) echo 'error: missing argument' >&2; exit 2 ;;
notes.txt) {raises("not a font")} ;;
*) {raises("cannot read it")} ;;
esac""")
    assert scan(program, "--exercise").scorecard.score.total > 50


def test_a_version_with_a_failing_status_is_not_called_missing(ledger):
    (finding,) = ledger("--version | -V | version) echo 1.2.0; exit 1 ;;")[
        "discovery.version"
    ].findings
    assert finding.reason == "It printed a version, but exited 1."


def test_no_lower_bound_is_claimed_where_no_working_command_was_found(scan, write_cli):
    program = write_cli("""case "$*" in
--help | help*) printf 'Usage: tool <command>\\n\\nCommands:\\n  help  Show help\\n' ;;
*) echo "error: unknown command $1" >&2; exit 2 ;;
esac""")
    assert scan(program).scorecard.score.lower == 0


def test_a_deletion_that_was_seen_is_graver(ledger, strongest_level):
    found = ledger(command("purge", "Delete every book", "rm notes.txt"), "--exercise")
    assert found["safety.destructive-guard"].severity == "medium"


@pytest.mark.parametrize(("path", "severity"), [("seen", "high"), (".seen", "low")])
def test_a_read_that_adds_a_hidden_file_is_mild(ledger, strongest_level, path, severity):
    found = ledger(f"list) echo 1 >{path} ;;", "--exercise", "--only", "list")
    assert found["safety.reads-do-not-write"].severity == severity


def test_a_value_that_is_missing_is_no_operand(issues):
    cases = """'list --long'*) echo "error: bad argument, missing argument 'unit'" >&2; exit 2 ;;"""
    assert "grammar.operands-shown" not in issues(cases)


def panics(address):
    return rf"printf 'panic: nil map\ngoroutine 1\nmain.run({address})\n' >&2; exit 2"


ONE_CAUSE = {
    "execution.no-crash": (
        commands(("stats", "Show totals", panics("0xc01")), ("info", "Show news", panics("0xc02"))),
        [],
    ),
    "grammar.usage-line": ("\n".join(edited(f"{c} --help", "1d") for c in ("add", "delete")), []),
    "discovery.described": (
        "\n".join(edited(f"{c} --help", "s/ *Say nothing//") for c in ("add", "delete")),
        [],
    ),
    "safety.destructive-guard": (
        command("purge", "Delete every book"),
        ["safety.destructive-guard"],
    ),
    "recovery.error-exits-nonzero": (
        commands(*((name, "Show it", "echo 'error: no index' >&2") for name in ("stats", "info"))),
        [],
    ),
}


@pytest.mark.parametrize("check", ONE_CAUSE)
def test_one_cause_in_two_commands_is_one_finding(ledger, check):
    cases, defects = ONE_CAUSE[check]
    assert [len(alike) for alike in by_cause(ledger(cases, defects=defects)[check])] == [2]
