import shlex
import sys

import pytest

from cliare.model import origin


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """As from a wheel, in an environment of the test's own."""
    monkeypatch.setattr(origin, "__file__", str(tmp_path / "site/cliare/model/origin.py"))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "cliare-next"))
    (tmp_path / "cliare-next").mkdir()
    return tmp_path / "cliare-next"


def test_an_extra_is_added_to_this_environment_by_its_own_packages(installed, monkeypatch):
    *start, other, wanted = shlex.split(origin.install_command("mcp"))
    assert start == [sys.executable, "-m", "pip", "install"]
    assert (other[:7], wanted[:4]) == ("anyio>=", "mcp<")
    monkeypatch.setattr(origin, "find_spec", lambda _: None)
    assert origin.install_command("mcp").startswith("uv pip install --python ")
    (installed / "pipx_metadata.json").touch()
    assert shlex.split(origin.install_command("mcp")) == [
        "pipx",
        "runpip",
        "cliare-next",
        "install",
        other,
        wanted,
    ]


def test_a_checkout_names_its_own_folder(fixtures):
    assert shlex.split(origin.install_command("data"))[-2:] == [
        "--editable",
        f"{fixtures.parent}[data]",
    ]
