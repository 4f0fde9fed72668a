"""Command trees in the odd layouts that developer tools use, each on an invented CLI."""

import pytest

from tests.plan.fake import Scan, error, ok

#: What the parsers below accept, whatever their pages say.
FLAGS = {"--wet", "--raw", "--side", "--tall", "--bygone", "-r"}


def scan_pages(pages, otherwise=None, **settings):
    """Scan a program that answers the given command lines and refuses all others."""

    def answer(args):
        found = pages.get(" ".join(args))
        if found is None:
            found = (otherwise and otherwise(args)) or refusal(args, pages)
        return ok(found) if isinstance(found, str) else found

    return Scan(answer, **{"profile": "deep", **settings})


def refusal(args, pages):
    known = {word for line in pages for word in line.split() if not word.startswith("-")}
    word = next((word for word in args if word not in known | FLAGS), None)
    if word is None:
        return error("error: the kiln is cold", 1)
    return error(f"error: unknown {'option' if word.startswith('-') else 'command'} '{word}'")


def group(*rows, path="", after=""):
    table = "".join(f"  {row}\n" for row in rows)
    return f"Usage: kiln {path}<command>\n\nCommands:\n{table}\n{after}"


def leaf(path, flag="--wet", after=""):
    return f"Usage: kiln {path} [options]\n\nOptions:\n  {flag}   Tune the firing\n\n{after}"


def leaves(*paths):
    return {f"{path} --help": leaf(path) for path in paths}


def manual(name, synopsis, body):
    return (
        f"{name.upper()}(1)          Kiln Manual          {name.upper()}(1)\n\n"
        f"NAME\n       {name} - Work with pots\n\nSYNOPSIS\n       {synopsis}\n\n{body}"
    )


def words_sent(scan):
    return {word for args in scan.sent for word in args}


def confirmed(scan):
    states = scan.commands.items()
    return {path for path, command in states if command.runtime_state == "runtime_confirmed"} - {""}


LIST, SHOW, ADD = "list    List the pots", "show    Show a pot", "add     Add a pot"
ROOT = group(LIST, SHOW)


def test_a_value_table_of_a_tool_that_takes_files_is_not_probed():
    page = """\
Usage: kiln [OPTION]... FILE...

  --glaze=KIND   Coat each pot

KIND is one of these:
  salt     a pitted shine
  slip     thin coloured clay
  ash      a runny green
"""
    scan = scan_pages({"--help": page})
    assert set(scan.commands) == {""}
    assert words_sent(scan).isdisjoint({"salt", "slip", "ash"})


def test_a_manual_that_a_terser_page_replaces_proposes_nothing():
    body = (
        "COMMANDS\n       soak\n           Hold the heat.\n\n       vent\n           Let it out.\n"
    )
    body += "\nOPTIONS\n       --bygone\n           Fire the old way.\n"
    pages = {"list --help": manual("kiln-list", "kiln list <command>", body)}
    scan = scan_pages({"--help": ROOT, **leaves("show"), **pages, "list -h": leaf("list")})
    assert set(scan.commands) == {"", "list", "show"}
    assert set(scan.flags("list")) == {"--wet"}
    assert words_sent(scan).isdisjoint({"soak", "vent"})


def test_a_manual_shared_by_siblings_is_nobodys_own():
    synopsis = "kiln list [--wet]\n       kiln show [--side] <pot>\n       kiln get [--raw] <key>"
    body = "OPTIONS\n" + "".join(
        f"       {flag}\n           Tune the firing.\n\n" for flag in ("--wet", "--side", "--raw")
    )
    pages = {f"{w} --help": manual("kiln-pots", synopsis, body) for w in ("list", "show", "get")}
    scan = scan_pages({"--help": group(LIST, SHOW, "get     Get a setting"), **pages})
    assert set(scan.commands) == {"", "list", "show", "get"}
    assert scan.flags("list").keys().isdisjoint({"--side", "--raw"})
    assert scan.commands["list"].positionals == ()


def test_manual_rows_with_section_numbers():
    body = "COMMANDS\n       list(1)\n           List the pots.\n\n"
    body += "       show(1)\n           Show a pot.\n"
    scan = scan_pages({"--help": manual("kiln", "kiln <command>", body), **leaves("list", "show")})
    assert confirmed(scan) == {"list", "show"}
    assert scan.commands["show"].summary.rstrip(".") == "Show a pot"


def test_a_missing_manual_does_not_refute():
    def without_manuals(args):
        return args[1:] == ("--help",) and error(f"No manual entry for {args[0]}", 16)

    scan = scan_pages({"--help": ROOT, "list": "vase\n", "show": "vase\n"}, without_manuals)
    assert ("list", "--help") in scan.sent
    assert set(scan.commands) == {"", "list", "show"}


def test_an_error_that_suggests_commands_is_no_page():
    similar = "The most similar commands are\n\tlist\n\tshow\n\tlast\n"

    def suggests(args):
        if args and args[0] not in ("list", "show") and not args[0].startswith("-"):
            return error(f"Unknown command '{args[0]}'\n\n{similar}")
        return None

    root = group(LIST, SHOW, "lost    List lost pots")
    scan = scan_pages({"--help": root, **leaves("list", "show")}, suggests)
    assert set(scan.commands) == {"", "list", "show"}
    assert not any(args[:2] == ("lost", "list") for args in scan.sent)


@pytest.mark.parametrize("bullet", ["-", "*"])
def test_a_bulleted_list_of_actions(bullet):
    page = "Usage: kiln <action> [options]\n\nSupported actions include:\n"
    page += "".join(f"  {bullet} {word}\n" for word in ("list", "show", "add"))
    scan = scan_pages({"--help": page, **leaves("list", "show", "add")})
    assert confirmed(scan) == {"list", "show", "add"}


def test_a_page_behind_a_pointer_is_a_command_and_its_flags_are_global():
    root = group(LIST, SHOW, after='Use "kiln options" for a list of global options.\n')
    options = "These options apply to every command:\n\n  --studio <name>   Where to work\n"
    options += "  --quiet           Say less\n"

    def accepts(args):
        rest = tuple(w for w in args if not w.startswith(("--studio", "--quiet", "--wet")))
        return refusal(rest, pages)

    pages = {"--help": root, "options": options, "options --help": options}
    pages |= leaves("list", "show")
    scan = scan_pages(pages, accepts)
    assert set(scan.commands) == {"", "list", "show", "options"}
    assert {n for n, flag in scan.flags().items() if flag.is_global} == {"--studio", "--quiet"}


def test_a_hyphenated_program_that_calls_itself_by_two_words():
    root = """\
kiln glaze <command> [<args>]

Commands
--------

kiln glaze list:
  List the glazes.
kiln glaze show:
  Show one glaze.
"""
    pages = {
        "list --help": "kiln glaze list [options]\n\nOptions:\n  --wet   Only wet ones\n",
        "show --help": "kiln glaze show [options] <name>\n\nOptions:\n  --raw   As stored\n",
    }
    scan = scan_pages({"--help": root, **pages}, name="kiln-glaze")
    assert set(scan.commands) == {"", "list", "show"}
    assert [operand.name for operand in scan.commands["show"].positionals] == ["name"]
    assert set(scan.flags("list")) == {"--wet"}
    assert "glaze" not in words_sent(scan)


@pytest.mark.parametrize(
    "short",
    [
        "usage: kiln {0} [flags]\nRun 'kiln help {0}' for details.",
        "kiln {0}: unknown command\nRun 'kiln help {0}' for usage.",
    ],
    ids=["synopsis", "like an unknown command"],
)
def test_an_answer_that_defers_to_the_help_command(short):
    def unknown(args):
        if args[1:] == ("--help",):
            return error(f"kiln {args[0]}: unknown command\nRun 'kiln help' for usage.")
        return None

    pages = {"--help": ROOT + "Use 'kiln help <command>' to learn more.\n"}
    for word in ("list", "show"):
        pages |= {f"{word} --help": error(short.format(word)), f"help {word}": leaf(word)}
    scan = scan_pages(pages, unknown)
    assert confirmed(scan) == {"list", "show"}
    assert set(scan.flags("show")) == {"--wet"}


@pytest.mark.parametrize("said", ["This command has been removed.\n", "vase\nbowl\n"])
def test_one_command_without_a_page_does_not_close_help_for_writers(said):
    pages = {"--help": group(LIST, SHOW, ADD), **leaves("show", "add"), "list --help": said}
    assert "--wet" in scan_pages(pages).flags("add")


def test_alias_rows_on_a_further_page():
    root = group(LIST, SHOW, after="See all commands with `kiln --list`.\n")
    more = "Installed Commands:\n  l       alias: list\n" + f"  {LIST}\n  {SHOW}\n  {ADD}\n"
    scan = scan_pages({"--help": root, "--list": more, **leaves("list", "show", "add")})
    assert set(scan.commands) == {"", "list", "show", "add"}
    assert scan.commands["list"].aliases == ("l",)


def test_a_root_whose_help_is_the_page_of_its_default_command():
    page = "Usage:\n  list [options] [<shelf>]\n\nOptions:\n  --raw   Plain names\n"
    scan = scan_pages({"--help": page, "list": ROOT, "list --help": page, **leaves("show")})
    assert confirmed(scan) == {"list", "show"}
    assert "--raw" in scan.flags("list")
    assert "--raw" not in scan.flags()
    assert scan.commands[""].positionals == ()


@pytest.mark.parametrize(
    "root",
    [
        group(LIST, SHOW, "", "pots are kept in the studio", "see the guide for more"),
        group("these are the usual ones", "", LIST, SHOW),
        "Usage: kiln list [options]\n       kiln show [options]\n"
        "       kiln keeps a record of the pots\n",
        group(LIST, SHOW, "pots are fired", "see the guide"),
        "Usage: kiln list [options]\n       kiln show [options]\n"
        "       kiln keeps a record of <pots> in the [studio]\n",
    ],
    ids=["below rows", "above rows", "after usage", "short", "with placeholders"],
)
def test_sentences_are_no_commands(root):
    scan = scan_pages({"--help": root, **leaves("list", "show")})
    assert set(scan.commands) == {"", "list", "show"}
    assert words_sent(scan).isdisjoint({"pots", "see", "these", "keeps"})


def test_names_lined_up_after_an_alias_are_siblings():
    root = group(
        "ls, list     List the pots",
        "    show     Show a pot",
        "rm, remove   Remove a pot",
        "    add      Add a pot",
    )
    pages = leaves("list", "show", "remove", "add")
    pages |= {"ls --help": leaf("list"), "rm --help": leaf("remove")}
    scan = scan_pages({"--help": root, **pages})
    assert {path: command.aliases for path, command in scan.commands.items() if path} == {
        "list": ("ls",),
        "show": (),
        "remove": ("rm",),
        "add": (),
    }
    assert scan.commands["list"].summary == "List the pots"


@pytest.mark.parametrize("program", ["kiln ", ""])
@pytest.mark.parametrize("word", ["env", "python"])
def test_a_command_with_the_name_of_a_launcher(word, program):
    page = f"Usage: {program}{word} -r name\n\nOptions:\n  -r, --raw   As stored\n"
    pages = {"--help": group(LIST, f"{word:<8}Show a setting"), f"{word} --help": page}
    scan = scan_pages(pages | leaves("list"))
    assert confirmed(scan) == {"list", word}
    assert [operand.name for operand in scan.commands[word].positionals] == ["name"]


def test_a_group_whose_help_flag_reaches_its_default_subcommand():
    root = group(LIST, "shelf   Work with shelves", "help    Show help for a command")
    pages = {
        "shelf --help": leaf("shelf list", "--tall"),
        "help shelf": group("list    List shelves", "show    Show a shelf", path="shelf "),
        "shelf list --help": leaf("shelf list", "--tall"),
    }
    scan = scan_pages({"--help": root, **pages, **leaves("list", "shelf show")})
    assert confirmed(scan) >= {"shelf", "shelf list", "shelf show"}
    assert set(scan.flags("shelf list")) == {"--tall"}
    assert scan.flags("shelf") == {}


def test_a_bulleted_list_on_the_page_of_a_leaf_is_no_commands():
    page = leaf("list", after="Supported actions include:\n  - trim\n  - glaze\n  - fire\n")
    scan = scan_pages(
        {"--help": ROOT, **leaves("show")},
        lambda args: args[:1] == ("list",) and "--help" in args and page,
    )
    assert set(scan.commands) == {"", "list", "show"}


@pytest.mark.parametrize("dispatches", [True, False])
def test_a_choice_of_verbs_is_commands_only_if_it_dispatches(dispatches):
    words = ("register", "upload", "check")
    root = """\
usage: kiln [-h] {register,upload,check}

positional arguments:
  {register,upload,check}

options:
  -h, --help  show this page
"""
    scan = scan_pages(
        {"--help": root, **(leaves(*words) if dispatches else {})},
        lambda args: not dispatches and {"-h", "--help"} & set(args) and root,
    )
    root_choices = [operand.choices for operand in scan.commands[""].positionals]
    assert set(scan.commands) == {"", *(words if dispatches else ())}
    assert root_choices == ([] if dispatches else [words])


def test_bullets_on_a_leaf_are_not_sent():
    actions = "Supported actions include:\n  - trimming\n  - glazing\n  - firing\n"
    scan = scan_pages(
        {"--help": ROOT, **leaves("show"), "list --help": leaf("list", after=actions)}
    )
    assert words_sent(scan).isdisjoint({"trimming", "glazing", "firing"})
