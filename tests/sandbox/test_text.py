import pytest
from hypothesis import given
from hypothesis import strategies as st

from cliare.model.decode import decode
from cliare.sandbox.observe import without_made_up_parts


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_encodings(encoding):
    text = "Usage: café [--größe] – 5 €\r\n"
    assert decode(text.encode(encoding)) == text


def test_utf8_cut_in_a_character_stays_utf8():
    assert decode("使い方".encode()[:-1]) == "使い\ufffd"


def test_utf8_is_read_in_colour_and_far_into_a_long_output():
    for text in ("\x1b[1m✓\x1b[0m ok", "✓ ok", "a plain line\n" * 80_000 + "é"):
        assert decode(text.encode()) == text


def test_a_list_separated_by_nul_is_not_utf16():
    assert decode(b"one\0two\0three\0") == "one\0two\0three\0"


@given(st.binary())
def test_any_bytes_give_storable_text(data):
    decode(data).encode()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("<HOME>/.config/tool/config.sqlite3", "<HOME>/.config/tool/config.sqlite3"),
        ("CACHEDIR.TAG", "CACHEDIR.TAG"),
        ("tmpab_cdefg.json", "tmp*.json"),
        (".tmpQwerty", ".tmp*"),
        ("state.4711.lock", "state.*.lock"),
        ("2030-01-02T03_04_05_678Z-debug.log", "*-debug.log"),
        ("0a1b2c3d-aaaa-4bbb-8ccc-0123456789ab", "*"),
        ("cache/9f86d081884c7d65", "cache/*"),
    ],
)
def test_made_up_names(name, expected):
    assert without_made_up_parts(name) == expected
