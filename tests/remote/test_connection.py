import socket
import subprocess
import sys

import pytest

from cliare.model.errors import CannotMeasureError, InputError
from cliare.model.origin import install_command
from cliare.remote import check_address, connection, require_scheduler


@pytest.fixture
def port():
    """Bound, so that nothing else takes it, and not listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


def address_of(port):
    return f"tcp://127.0.0.1:{port.getsockname()[1]}"


@pytest.mark.parametrize("address", ["tcp://a.example:8786", "a:1", "tls://[::1]:65535"])
def test_well_formed_addresses(address):
    assert check_address(address) is None


@pytest.mark.parametrize(
    "address", ["", "a", ":1", "a:0", "a:65536", "http://a:1", "a:1/x", "a:1\n"]
)
def test_malformed_addresses(address):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        check_address(address)


def test_a_malformed_address_writes_nothing(cliare, notes, tmp_path):
    outcome = cliare("scan", notes, "--scheduler", "nonsense")
    assert outcome.code == 2
    assert "'nonsense' is not a scheduler's address" in outcome.stderr
    assert not list(tmp_path.iterdir())


def test_without_dask(cliare, notes, port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cliare("scan", notes, "--scheduler", address_of(port))
    assert outcome.code == 2
    (line,) = outcome.stderr.splitlines()
    assert install_command("cluster") in line


def test_a_found_settings_file_may_not_choose_the_scheduler(cliare, notes, tmp_path):
    (tmp_path / "cliare.toml").write_text('scheduler = "theirs"\n')
    for command in ("scan", "guard"):
        outcome = cliare(command, notes)
        assert outcome.code == 2
        assert "pass --config cliare.toml" in outcome.stderr
    assert "'theirs' is not a" in cliare("scan", notes, "--config", "cliare.toml").stderr
    assert "'mine' is not a" in cliare("scan", notes, "--scheduler", "mine").stderr


@pytest.mark.slow
def test_a_closed_port_gets_one_line(notes, port, tmp_path):
    pytest.importorskip("distributed")
    argv = [sys.executable, "-m", "cliare", "scan", notes, "--scheduler", address_of(port)]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 3
    (line,) = done.stderr.splitlines()
    assert f"No Dask scheduler answered at {address_of(port)}" in line


def test_a_port_that_says_nothing(port, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    port.listen()
    with pytest.raises(CannotMeasureError, match="No Dask scheduler answered"):
        require_scheduler(address_of(port))
