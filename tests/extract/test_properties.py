import re
import textwrap

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from cliare.extract.messages import message_lines
from cliare.extract.output import parse_output
from cliare.extract.page import parse_page
from cliare.grammar.notation import parse_pattern
from cliare.model.observation import Exited, Flooded, Observation, Signalled, TimedOut
from tests.plan.fake import Scan, error, ok, scan_page

NAMES = frozenset({"kiln"})
TOKENS = [
    *("Usage: kiln ", "\nCommands:\n  ", "\nOptions:\n  ", "\nArguments:\n  ", "\nExamples:\n  "),
    *("kiln ", "list", "purge", "help", "POT", "<pot>", "-a", "--wet", "--no-wet", "--[no-]x"),
    *("--json", "Show the pots", "[default: 1]", "one of a, b", "unknown option --zqxv-nonesuch"),
    *("\n", "\n  ", "\n      ", "   ", "...", "--", "or: ", "\x1b[1m", "╭─", "!!int ", "- "),
    *" \t\r\x08[](){}<>|,=:-*$#\\'\"│窯",
]
help_like = st.lists(st.sampled_from(TOKENS), min_size=5, max_size=50).map("".join)
texts = help_like | st.text() | st.binary().map(lambda data: data.decode(errors="replace"))
endings = st.sampled_from([Exited(0), Exited(2), Signalled("SIGSEGV"), TimedOut(), Flooded()])


def examples(count):
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate, Phase.shrink],
    )


def extract(text):
    parse_page(text)
    parse_page(text, NAMES)
    parse_pattern(text)
    message_lines(text, frozenset(), NAMES)
    for mode in ("json", "ndjson", "yaml", "csv"):
        parse_output(mode, text)


@pytest.mark.slow
@examples(120)
@given(texts)
def test_extraction_takes_any_text(text):
    extract(text)


@pytest.mark.slow
@examples(50)
@given(help_like, st.lists(st.builds(Observation, endings, texts, texts), min_size=1, max_size=3))
def test_a_scan_takes_any_answers(page, answers):
    def answer(args):
        if args == ("--help",):
            return ok(f"Usage: kiln {page}")
        return answers[len("".join(args)) % len(answers)]

    scan = Scan(answer, max_probes=40)
    scan.judge()
    assert all(word for args in scan.sent for word in args)


@pytest.mark.parametrize(
    "text",
    [
        "a: !!bool x",
        "a: !!int ''",
        "a: !!timestamp x",
        "Options:\n  --a | b\n",
        "Options:\n  --a , b\n",
        "Usage: kiln\n\nOptions:\n  --[no-]x, --no-x   Coat it\n",
        "Usage: kiln\n\nArguments:\n  {a,b}\n    a\n",
        "Usage: kiln\n  or:\n  kiln x\n",
        "Usage:\n  $\n  kiln\n",
    ],
)
def test_awkward_texts(text):
    extract(text)
    scan_page(text).judge()


WORDS = ["the", "pot", "glaze", "slowly", "shelf", "with", "--dry", "POT", "clay,", "usage", "list"]
NOTES = ["", " [default: ash]", " [possible values: ash, tin]", " [env: KILN_COAT]", " (required)"]
HEADS = ["-w, --wet", "-g, --glaze <NAME>", "    --cone=N", "    --tint[=WHEN]", "    --[no-]lid"]
prose = st.lists(st.sampled_from(WORDS), min_size=2, max_size=14).map(" ".join)
option_tables = st.dictionaries(
    st.sampled_from(HEADS), st.builds("Use {}{}".format, prose, st.sampled_from(NOTES)), min_size=1
)
command_tables = st.dictionaries(
    st.sampled_from(["list", "fire", "trim-foot"]), prose.map("Show {}".format)
)


def page_of(options, commands, width=1000):
    lines = ["Usage: kiln [options] " + ("<command>" if commands else "<pot>...")]
    for heading, table in (("Commands:", commands), ("Options:", options)):
        lines += ["", heading] * bool(table)
        for head, description in table.items():
            wrapped = textwrap.wrap(description, width, break_on_hyphens=False)
            lines.append(f"  {head:<22}" + ("\n" + " " * 24).join(wrapped))
    return "\n".join(lines) + "\n"


def shape_of(page):
    return Scan(lambda args: ok(page) if "--help" in args else error("no"), max_probes=8).shape


@examples(40)
@given(option_tables, command_tables, st.integers(14, 60))
def test_rewrapping_keeps_the_shape(options, commands, width):
    shape = shape_of(page_of(options, commands))
    assert {command.path for command in shape.commands} == {(), *((name,) for name in commands)}
    assert shape_of(page_of(options, commands, width)) == shape


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        pytest.param(r"\S+", "\x1b[1;32m\\g<0>\x1b[0m", id="colour"),
        pytest.param(r"\S+", "\x1b]8;;x\x1b\\\\\\g<0>\x1b]8;;\x07", id="hyperlink"),
        pytest.param(r"\S", "\\g<0>\x08\\g<0>", id="bold"),
        pytest.param(r"\w", "_\x08\\g<0>", id="underline"),
        pytest.param("\n", "\r\n", id="crlf"),
        pytest.param("\n", "\r", id="cr"),
    ],
)
@examples(8)
@given(option_tables, command_tables)
def test_decoration_keeps_the_shape(pattern, replacement, options, commands):
    page = page_of(options, commands, 40)
    assert shape_of(re.sub(pattern, replacement, page)) == shape_of(page)
