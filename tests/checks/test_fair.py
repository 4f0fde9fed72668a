"""Things that look like a defect and are not, each beside what it must not be taken for."""

import socket

import pytest

pytestmark = pytest.mark.slow

CONNECT = """bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0"' "$PORT" 2>/dev/null"""
NO_PROJECT = "echo 'fatal: not in a project' >&2; exit 1"
PASSWORD = "--password=q7Zr2LmX9vTb4Kd8"


@pytest.fixture
def issues(scan, shelf, fixtures):
    """The failed checks of the well-made CLI when some calls answer otherwise."""

    def issues(cases, *options, defects=()):
        with socket.create_server(("127.0.0.1", 0)) as server:
            prelude = (
                f'PORT={server.getsockname()[1]}\nreal() {{ "{fixtures}/checks/shelf" "$@"; }}\n'
                f'case "$*" in\n{cases}\nesac'
            )
            saved = scan(shelf(*defects, prelude=prelude), *options)
        return {issue.check for issue in saved.ledger.issues}

    return issues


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
