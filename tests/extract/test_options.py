import pytest

from cliare.extract.page import parse_page


def options(rows):
    return parse_page(f"Usage: kiln [options]\n\nOptions:\n{rows}\n", frozenset({"kiln"})).options


@pytest.mark.parametrize(
    ("row", "spellings", "kind", "value"),
    [
        ("  -w, --wet   Coat it", "--wet -w", "boolean", None),
        ("  -w   Coat it", "-w", "boolean", None),
        ("  --wet, -w   Coat it", "--wet -w", "boolean", None),
        ("  -w | --wet   Coat it", "--wet -w", "boolean", None),
        ("  -w --wet   Coat it", "--wet -w", "boolean", None),
        ("  -w, [--wet]   # Coat it", "--wet -w", "boolean", None),
        ("  --wet: Coat it", "--wet", "boolean", None),
        ("  --wet - Coat it", "--wet", "boolean", None),
        ("  -g, --glaze=NAME   Coat it", "--glaze -g", "required", "NAME"),
        ("  -g NAME, --glaze NAME\n            Coat it", "--glaze -g", "required", "NAME"),
        ("  -g, --glaze <name>   Coat it", "--glaze -g", "required", "name"),
        ("  -g, --glaze string   Coat it", "--glaze -g", "required", "string"),
        ("  -g, [--glaze=NAME]   # Coat it", "--glaze -g", "required", "NAME"),
        ("  --glaze value, -g value   Coat it", "--glaze -g", "required", "value"),
        ("  -glaze string\n    \tCoat it", "-glaze", "required", "string"),
        ("\t-g NAME\tCoat it", "-g", "required", "NAME"),
        ("  -g<name>   Coat it", "-g", "required", "name"),
        ("  --glaze[=NAME]   Coat it", "--glaze", "optional", "NAME"),
        ("  --glaze [<name>]   Coat it", "--glaze", "optional", "name"),
        ("  -g, --glaze='ash':\n\tCoat it", "--glaze -g", "required", None),
        ("-g <name>:\n--glaze=<name>:\n  Coat it", "--glaze -g", "required", "name"),
        ("--wet:\n-w:\n  Coat it", "--wet -w", "boolean", None),
        ("  --wet=false:\n\tCoat it", "--wet", "boolean", None),
        ("  -g, --glaze   Coat it   [string]", "--glaze -g", "required", None),
        ("│ --glaze  -g   TEXT   Coat it │", "--glaze -g", "required", "TEXT"),
    ],
)
def test_layouts(row, spellings, kind, value):
    (found,) = options(row)
    assert found.spellings == tuple(spellings.split())
    assert (found.value_kind, found.value_name, found.summary) == (kind, value, "Coat it")


@pytest.mark.parametrize(
    ("row", "field", "expected"),
    [
        ("--a int   Heat", "value_type", "integer"),
        ("--a RANGE RANGE   Heat", "value_count", 2),
        ("--a <TEXT INTEGER>...   Heat", "value_count", 2),
        ("--a <int,int>...   Heat", "repeatable", False),
        ("--a N [N ...]   Heat", "value_list", True),
        ("--a N [N ...]   Heat", "repeatable", False),
        ("--a [N [N ...]]   Heat", "value_name", "N"),
        ("--a <N>...   Heat", "value_list", False),
        ("--a FLOAT   Heat", "value_type", "number"),
        ("--a <FILE>   Heat", "value_type", "path"),
        ("--a URL   Heat", "value_type", "url"),
        ("--a duration   Heat", "value_type", "duration"),
        ("--a {ash,tin}   Heat", "value_type", "enum"),
        ("--a <thing>   Heat", "value_type", None),
        ("--a {ash,tin}   Coat", "choices", ("ash", "tin")),
        ("--a [ash|tin]   Coat", "choices", ("ash", "tin")),
        ("--a=ash|tin   Coat", "choices", ("ash", "tin")),
        ("--a <X>   Coat [possible values: ash, tin]", "choices", ("ash", "tin")),
        ('--a <x>   Coat (choices: "ash", "tin")', "choices", ("ash", "tin")),
        ('--a <x>   Coat (choices: "ash", "tin", default: "ash")', "choices", ("ash", "tin")),
        ("--a X   Coat, one of ash, tin or salt.", "choices", ("ash", "tin", "salt")),
        ("--a string   Coat: {ash|tin}", "choices", ("ash", "tin")),
        ("--a <FILE|none>   Coat", "choices", ()),
        ("--a <FILE|URL>   Coat", "choices", ()),
        ("--a X   Can be repeated or combined.", "choices", ()),
        ("--a X   Coat [default: ash]", "default", "ash"),
        ('--a string   Coat (default "ash")', "default", "ash"),
        ("--a int   Heat (default 6)", "default", "6"),
        ("--a X   Heat. Defaults to 1.5.", "default", "1.5"),
        ("--a X   Coat [env: KILN_A] [default: ash]", "default", "ash"),
        ("--a X   Host [default: ::1]", "default", "::1"),
        ("--a X   Host (default [::1]:80)", "default", "[::1]:80"),
        ("--a X   Coats (default: [])", "default", "[]"),
        ("--a X   Coats [default: []] [env: KILN_A]", "default", "[]"),
        ("--a X   Coats [default: []] [env: KILN_A]", "summary", "Coats"),
        ("--a=[]:\n\tCoats", "default", "[]"),
        ("--a strings   Coats (default [ash,tin])", "default", "[ash,tin]"),
        ("--a X   Size (default: 1024 (1KB))", "default", "1024 (1KB)"),
        ("--a X   Mark (default: ']')", "default", "]"),
        ("--a X   Replace the default coat", "default", None),
        ("--a X   Coat [env: KILN_COAT=]", "env", "KILN_COAT"),
        ("--a X   Coat [env var: KILN_COAT; required]", "env", "KILN_COAT"),
        ("--a value   Coat [$KILN_COAT]", "env", "KILN_COAT"),
        ("--a X   Coat [required]", "required", True),
        ("--a X   Coat (required)", "required", True),
        ("--a X   Coat, if one is required", "required", False),
        ("--a <X>...   Coat", "repeatable", True),
        ("--a strings   Coat", "repeatable", True),
        ("--a X   Coat (can be given multiple times)", "repeatable", True),
        ("--a X   Coat (cannot be given multiple times)", "repeatable", False),
        ("--a X   Coat", "repeatable", False),
        ("--a   Coat (DEPRECATED)", "deprecated", True),
        ("--a   Deprecated: use --b", "deprecated", True),
        ("--a   Hide deprecated glazes", "deprecated", False),
    ],
)
def test_notes(row, field, expected):
    (found,) = options(f"  {row}")
    assert getattr(found, field) == expected


@pytest.mark.parametrize("head", ["--[no-]wet", "--wet / --no-wet", "--wet, --no-wet"])
def test_negation(head):
    found = [(row.name, row.negates) for row in options(f"  {head}   Coat it")]
    assert found == [("--wet", None), ("--no-wet", "--wet")]


def test_a_description_that_wraps_before_a_flag_is_no_new_row():
    (found,) = options("  --wet   Coat it, but not with\n          --dry or --raw")
    assert found.description == "Coat it, but not with --dry or --raw"


def test_long_flags_over_one_definition_stay_apart():
    found = options("--wet:\n--dry:\n  Coat it")
    assert [(row.spellings, row.summary) for row in found] == [
        (("--wet",), "Coat it"),
        (("--dry",), "Coat it"),
    ]
