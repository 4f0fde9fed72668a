"""Decisions about calls that are too dangerous to try. Nothing here makes the call it judges."""

import ctypes
import errno
import os
import re
import socket
import struct
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cliare.sandbox.worker import policy, signals
from cliare.sandbox.worker.bpf import ALLOW, KILL, NOTIFY, compile_filter, fail
from cliare.sandbox.worker.call import Call, Ruling
from cliare.sandbox.worker.network import NetworkRules
from cliare.sandbox.worker.syscalls import ARCHITECTURES

LISTENING = policy.listener_rules(signals_scoped=False, watch_reads=False)
DENYING = policy.deny_rules(signals_scoped=False)
EPERM, ENOSYS = fail(errno.EPERM), fail(errno.ENOSYS)

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def evaluate(program, audit, number, *args):
    data = struct.pack("IIQ6Q", number, audit, 0, *args, *[0] * (6 - len(args)))
    counter = value = 0
    while True:
        code, if_true, if_false, operand = struct.unpack_from("HBBI", program, counter * 8)
        counter += 1
        match code:
            case 0x06:
                return operand
            case 0x20:
                (value,) = struct.unpack_from("I", data, operand)
            case 0x54:
                value &= operand
            case 0x05:
                counter += operand
            case 0x15:
                counter += if_true if value == operand else if_false
            case 0x35:
                counter += if_true if value >= operand else if_false


@pytest.mark.parametrize("machine", ARCHITECTURES)
def test_the_decision_table(machine):
    architecture = ARCHITECTURES[machine]
    programs = [compile_filter(rules, architecture) for rules in (LISTENING, DENYING)]
    table = [
        *((name, (), NOTIFY, EPERM) for name in policy.SYSTEM_CALLS if name[:2] != "io"),
        *((name, (), ENOSYS, ENOSYS) for name in policy.OPAQUE_CALLS),
        ("read", (), ALLOW, ALLOW),
        ("openat", (0, 0, 0o2000000), ALLOW, ALLOW),
        ("openat", (0, 0, 0o1), NOTIFY, ALLOW),
        ("openat", (0, 0, 0o1000), NOTIFY, EPERM),
        ("kill", (2**64 - 1, 9), NOTIFY, EPERM),
        ("kill", (1, 0), ALLOW, ALLOW),
        ("clone", (17,), ALLOW, ALLOW),
        ("clone", (0x10000000,), NOTIFY, EPERM),
        ("ioctl", (0, 0x5413), ALLOW, ALLOW),
        ("ioctl", (0, 0x5412 | 1 << 32), NOTIFY, EPERM),
        ("ioctl", (0, 0xC0045877), fail(errno.ENOTTY), fail(errno.ENOTTY)),
        ("sendto", (3, 1, 1, 0, 0), ALLOW, ALLOW),
        ("sendto", (3, 1, 1, 0, 1 << 32), NOTIFY, ALLOW),
        ("socket", (2, 1, 0), NOTIFY, fail(errno.ENETUNREACH)),
        ("prlimit64", (1, 7, 0, 8), ALLOW, ALLOW),
        ("prlimit64", (1, 7, 1 << 32), NOTIFY, EPERM),
        ("setpriority", (2, 0), NOTIFY, EPERM),
    ]
    for name, args, *expected in table:
        number = architecture.numbers[name]
        actual = [evaluate(program, architecture.audit, number, *args) for program in programs]
        assert actual == expected, (name, args)
    for program in programs:
        assert evaluate(program, 0x40000003, 1) == KILL
        assert evaluate(program, architecture.audit, 0x40000000 | 1) == ENOSYS
        assert evaluate(program, architecture.audit, 463) == ENOSYS


def test_every_rule_names_a_known_call():
    assert LISTENING.keys() | DENYING.keys() <= ARCHITECTURES["x86_64"].numbers.keys()


@pytest.mark.parametrize(
    ("machine", "header"),
    [("x86_64", "x86_64-linux-gnu/asm/unistd_64.h"), ("aarch64", "asm-generic/unistd.h")],
)
def test_numbers_match_the_kernel_headers(machine, header):
    path = Path("/usr/include", header)
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    defined = dict(re.findall(r"#define __NR(?:3264)?_(\w+)\s+(\d+)", path.read_text()))
    numbers = ARCHITECTURES[machine].numbers
    shared = numbers.keys() & defined.keys()
    assert len(shared) > 100
    assert {name: numbers[name] for name in shared} == {name: int(defined[name]) for name in shared}


def test_signalling_every_process_is_refused():
    ruling = signals.send(Call("kill", 0, (2**64 - 1, 9, 0, 0, 0, 0)))
    assert ruling == Ruling(errno.EPERM, ("signal", "SIGKILL to every process"))


@linux_only
@pytest.mark.parametrize(
    ("family", "address", "expected"),
    [
        (socket.AF_UNIX, b"/var/run/nscd/socket", None),
        (socket.AF_UNIX, b"\0bus", "unix:@bus"),
        (socket.AF_INET, struct.pack("!H4B8x", 53, 192, 0, 2, 1), "DNS lookup"),
        (socket.AF_INET, struct.pack("!H4B8x", 443, 192, 0, 2, 1), "192.0.2.1:443"),
        (socket.AF_INET6, struct.pack("!H19xB4x", 80, 1), "[::1]:80"),
    ],
)
def test_how_addresses_are_recorded(family, address, expected):
    nothing_owned = SimpleNamespace(is_own=lambda path: False)
    rules = NetworkRules(nothing_owned, {})
    buffer = ctypes.create_string_buffer(struct.pack("H", family) + address)
    args = (0, 0, 0, 0, ctypes.addressof(buffer), len(buffer))
    ruling = rules.send_to(Call("sendto", os.getpid(), args))
    assert ruling.error
    assert ruling.effect == (expected and ("connect", expected))
