"""Checks that reading a target's output takes linear time, whatever the output is.

    python -m benchmarks.extraction [--size CHARACTERS] [WORD ...]

Each family is timed at a tenth of the size and at the full size, which is by default the most that
a probe keeps. Words select families by name. The exit status is 1 if any family grows faster than
its input, or is far slower than an ordinary page of the same size.
"""

import argparse
import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator

from cliare.extract import messages, notes
from cliare.extract.normalise import LINE_LIMIT
from cliare.extract.output import parse_output
from cliare.extract.page import parse_page
from cliare.model.data import probe_data
from cliare.model.observation import OUTPUT_LIMIT
from tests.plan.fake import scan_page

MOST_GROWTH = 15
MOST_SLOWDOWN = 10
#: A scan also builds and judges a claim for each row.
MOST_SCAN_SLOWDOWN = 30
#: Below this many seconds a ratio is noise.
MEASURABLE = 0.2
NAMES = frozenset({"kiln"})
USAGE = "Usage: kiln [options] <command>\n\n"
OPTIONS, COMMANDS = USAGE + "Options:\n", USAGE + "Commands:\n"

Reader = Callable[[str], object]
Family = Callable[[int], str]


def repeated(head: str, unit: str, tail: str = "") -> Family:
    """`%` in the unit is a serial number, so that no cache hides the cost."""

    def build(size: int) -> str:
        count = max(1, size // len(unit.replace("%", "00000")))
        return head + "".join(unit.replace("%", f"{n:05x}") for n in range(count)) + tail

    return build


def long_lines(head: str, start: str, unit: str, end: str = "") -> Family:
    """Lines just short of being cut."""
    return repeated(head, start + unit * ((LINE_LIMIT - 60) // len(unit)) + end + "\n")


ORDINARY = repeated(OPTIONS, "  -g, --glaze-% <NAME>   Coat pot % before firing [default: ash]\n")

PAGES = {
    "one line": repeated(USAGE, "word "),
    "blank lines": repeated("Usage:\n", "\n"),
    "usage lines": repeated("Usage:\n", "  kiln c% [--a] <pot>\n"),
    "usage labels": repeated("", "usage: kiln c% <pot>\n"),
    "usage continued": repeated("Usage: kiln [\n", "    [--a%]\n"),
    "command rows": repeated(COMMANDS, "  c%   Show a pot\n"),
    "bare flags": repeated(OPTIONS, "  --a%\n"),
    "headings": repeated(USAGE, "Part %:\n"),
    "endless description": repeated(OPTIONS + "  --a   Coat\n", "        the pot %\n"),
    "open escapes": repeated("", "\x1b]8;;\x1b[1;"),
    "escape intermediates": repeated("\x1b[", " "),
    "overstrike": repeated("", "a\x08"),
    "tabs": long_lines(OPTIONS, "  --a%", "\tb"),
    "boxes": long_lines("╭─ Options ─╮\n", "│ --a% ", "│ -b "),
    "dashes": long_lines(OPTIONS, "  ", "-", "%"),
    "spellings": long_lines(OPTIONS, "  --a%", ", -b"),
    "spellings in cells": long_lines(OPTIONS, "  --a%", "  --b"),
    "negations": long_lines(OPTIONS, "  --a%", ", --no-b"),
    "values": long_lines(OPTIONS, "  --a%", " <b>"),
    "dotted flag": long_lines(OPTIONS, "  --a%", ".-"),
    "open bracketed flags": long_lines(OPTIONS, "  ", "[-a", "  %"),
    "commas": long_lines(COMMANDS, "  c%", ", ab", " !"),
    "dot leaders": long_lines(COMMANDS, "  c%", "."),
    "gaps": long_lines(COMMANDS, "  c%", " ", "!"),
    "operand": long_lines(USAGE + "Arguments:\n", "  %", "a", " b c"),
    "example": long_lines(USAGE + "Examples:\n", "  $ kiln %", " ", "a"),
    "pointers": long_lines(USAGE, "% help options global ", "'a "),
    "one list of words": repeated(COMMANDS + "  ", "c%, ", "last\n"),
    "one list that is spoilt": repeated(COMMANDS + "  ", "c%, ", "a b, c d, e f\n"),
    "one choice of words": repeated("Usage: kiln {", "c%|", "last}\n"),
    "word grid": long_lines(OPTIONS, "  -all%", " -depth N", " !"),
    "word grid of values": long_lines(OPTIONS, "  -all%", " abc", " !"),
    "letter columns": long_lines(OPTIONS, "  -a  %", "  -b  c"),
    "letter bundles": long_lines("Usage:\n", "  kiln c% ", "[-ab[cd]] "),
    "families": repeated(OPTIONS, "  -W%<name>   Warn; <name> is one of a, b\n"),
    "settings": repeated(USAGE, "  heat%=DEGREES   Assume this heat\n"),
    "hints at more help": long_lines(USAGE, "% ", "see 'kiln help a' or kiln --help "),
    **{
        f"usage of {unit!r}": long_lines("Usage:\n", "  kiln c% <pot> ", unit, end)
        for unit, end in [
            *((unit, "") for unit in ("[", "<", "]", "a | ", "a|", "=", ". ", "[a  b ")),
            ("([", "])" * 10),
            (" ", "1"),
        ]
    },
    "nested brackets": repeated("Usage:\n", "  kiln c% " + "[a " * 900 + "]" * 900 + "\n"),
    **{
        f"description of {unit!r}": long_lines(OPTIONS, "  --a% <b>   % ", unit, " !")
        for unit in (
            *("one of a, ", "one of a or b (c), ", "ABC is ", "(default ", "default: ", "[env "),
            *("(a|", "possible values: - a ", "[alias ", "can be ", "--a-", "e.g. "),
        )
    },
}

#: The opening words of the expressions in `probes/messages.toml`, never followed by their ends.
BAIT = (
    "no missing token run use daemon is the connect to the requires connection not in or of the "
    "a.toml a.sock enoent argument option required --a _token find expected accepts "
)
MESSAGES = {
    "bait": long_lines("", "% ", BAIT),
    "word": long_lines("", "%", "a"),
    "dashes": long_lines("", "%", "-"),
    "flags": long_lines("", "%", "--a"),
    "capitals": long_lines("", "%", "A_"),
    "frames": long_lines("", "  at %", "(a:1"),
    "threads": long_lines("", "thread '%", "'"),
    "panics": repeated("", "panic: %\n"),
    "blank lines": repeated("", "\n"),
    "one line of bait": repeated("", BAIT),
    "one frame": repeated("  at ", "(a:1"),
    "one thread": repeated("thread '", "'"),
}

OUTPUTS = {
    "json rows": ("json", repeated("[", '{"k%": [1, null]},', "1]")),
    "json depth": ("json", repeated("", "[")),
    "ndjson rows": ("ndjson", repeated("", '{"k%": 1}\n')),
    "yaml rows": ("yaml", repeated("", "- name: pot%\n")),
    "yaml depth": ("yaml", repeated("", "[")),
    "yaml base 60": ("yaml", repeated("a: 1", ":1")),
    "csv quotes": ("csv", repeated("", '"a""",b\n')),
}

SCANS = {
    "flags": ORDINARY,
    "commands": repeated(COMMANDS, "  c%   Show pot % and every one of the glazes that it has\n"),
    "usage lines": repeated("Usage:\n", "  kiln c% [--glaze=<name>] [--slowly] <pot>...\n"),
    "one list of commands": repeated(
        COMMANDS + "  ", "describe-the-resource-of-the-name-%, ", "z\n"
    ),
    "forms": repeated("Usage:\n", "  kiln --mode% [--glaze=<name>] (--wet | --dry) <pot>...\n"),
    "alternatives": long_lines("Usage:\n", "  kiln c% <pot> ", "(a|b) "),
}


def read_message(text: str) -> None:
    message = "\n".join(messages.message_lines(text, frozenset(), NAMES))
    messages.precondition_in(message)
    notes.choices_in(message)
    for kind in probe_data("messages")["says"]:
        messages.says(kind, message)
    # These are asked of whole streams.
    messages.says("crash", text)
    messages.says("pager", text)
    for kind in probe_data("messages")["documented"]:
        messages.documents(kind, text)


def read_page(text: str) -> None:
    parse_page(text, NAMES)


def families() -> Iterator[tuple[str, Reader, Family]]:
    for name, family in PAGES.items():
        yield f"page: {name}", read_page, family
    for name, family in MESSAGES.items():
        yield f"message: {name}", read_message, family
    for name, (mode, family) in OUTPUTS.items():
        yield f"output: {name}", lambda text, mode=mode: parse_output(mode, text), family
    for name, family in SCANS.items():
        yield f"scan: {name}", lambda text: scan_page(text, max_probes=12).judge(), family


def give_up(*_: object) -> None:
    raise TimeoutError


def seconds(read: Reader, text: str, limit: float) -> float:
    """Processor time, so that a busy machine matters less. Infinite beyond the limit."""
    gc.collect()
    start = time.thread_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, limit)
    try:
        read(text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--size", type=int, default=OUTPUT_LIMIT)
    parser.add_argument("words", nargs="*")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, give_up)
    gc.disable()
    scan_page(OPTIONS).judge()  # loads the data and compiles the expressions
    read_message(BAIT)
    ordinary = seconds(read_page, ORDINARY(options.size), 600)
    print(f"An ordinary page of {options.size} characters takes {ordinary:.2f} s.")
    print(f"{'family':<48}{'n':>8}{'10n':>8}{'growth':>8}")
    failures = 0
    for name, read, family in families():
        if options.words and not any(word in name for word in options.words):
            continue
        limit = ordinary * (MOST_SCAN_SLOWDOWN if name.startswith("scan") else MOST_SLOWDOWN)
        small = seconds(read, family(options.size // 10), limit / 8)
        large = seconds(read, family(options.size), limit) if small < limit else small
        growth = large / max(small, 1e-6)
        too_steep = large > MEASURABLE and growth > MOST_GROWTH
        fault = "too slow" if large > limit else "not linear" if too_steep else ""
        failures += bool(fault)
        print(f"{name:<48}{small:8.3f}{large:8.3f}{growth:8.1f}  {fault}".rstrip(), flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
