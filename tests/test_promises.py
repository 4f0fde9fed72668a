"""What a release offered stays, whatever file is generated again."""

import hashlib

import pytest

from tests.promises import offered

#: Below fixtures/formats. Add to this; a digest that has to change means a broken promise.
FROZEN = {
    "assist-v1": "6d88ba73710cbbe2",
    "printed": "13855dcd830a3610",
    "released/0.1.0.txt": "e8af523cf2c608ad",
    "v1": "dd69c6a8c2d1ce1e",
    "written": "b07e5d1a09019abd",
}


def digest(path):
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


@pytest.fixture(scope="module")
def offered_now():
    return offered()


@pytest.mark.parametrize("kind", ["key", "export", "command", "flag"])
def test_nothing_that_was_released_is_gone(fixtures, offered_now, kind):
    lists = (path.read_text() for path in (fixtures / "formats/released").iterdir())
    released = {line for text in lists for line in text.splitlines() if line.startswith(kind)}
    assert released
    assert sorted(released - offered_now) == []


def test_the_lists_and_samples_are_as_they_were_frozen(fixtures):
    root = fixtures / "formats"
    paths = {*root.iterdir(), *(root / "released").iterdir()} - {root / "released"}
    assert {str(path.relative_to(root)): digest(path) for path in paths} == FROZEN
