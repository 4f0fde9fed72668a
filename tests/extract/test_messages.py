import pytest

from cliare.extract.messages import message_lines, names, precondition_in, says


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ("You are not logged in.", "auth_required"),
        ("KILN_TOKEN is not set", "auth_required"),
        ("Cannot connect to the kiln daemon", "runtime_dependency_unavailable"),
        ("pyrometer is not installed", "runtime_dependency_unavailable"),
        ("could not resolve host kiln.invalid", "network_unavailable"),
        ("fatal: not a kiln project", "local_context_required"),
        ("kiln.toml not found", "local_context_required"),
        ("urn: no such file", "fixture_required"),
        ("unknown option '--login'", None),
        ("missing argument 'pot'", None),
        ("syntax error at line 401", None),
        ("", None),
    ],
)
def test_preconditions(message, kind):
    assert precondition_in(message) == kind


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("missing_operand", "the following arguments are required: pot", True),
        ("missing_operand", "accepts 1 arg(s), received 0", True),
        ("missing_operand", "missing credentials", False),
        ("missing_operand", "Missing POT", True),
        ("missing_operand", "MISSING GLAZE REPORT", False),
        ("missing_flag", "Missing option '--cone'.", True),
        ("needs_value", "flag needs an argument: --cone", True),
        ("takes_no_value", "option '--wet' doesn't allow an argument", True),
        ("unknown_flag", "flag provided but not defined: -wet", True),
        ("unknown_flag", "invalid option value 'x'", False),
        ("crash", "Traceback (most recent call last):\n  File", True),
        ("crash", "Error: x\n    at fire (/kiln.js:3:9)", True),
        ("crash", "error: the pot cracked", False),
    ],
)
def test_says(kind, text, expected):
    assert says(kind, text) is expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("bad flag '--wet'.", True), ("Unbekannt: wet", True), ("bad flag --wetter", False)],
)
def test_names(line, expected):
    assert names(line, "--wet") is expected


def test_a_message_leaves_out_usage_and_known_help():
    text = "usage: kiln [-w]\n\n  -w   Wet it\n\x1b[31mkiln: error:\x1b[0m  no pot\r\n"
    found = message_lines(text, frozenset({"-w Wet it"}), frozenset({"kiln"}))
    assert found == ["kiln: error: no pot"]
