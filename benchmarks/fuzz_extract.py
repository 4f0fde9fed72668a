"""Fuzzes extraction, and the scan of a program that prints one page.

    pip install --editable '.[fuzz]'
    python -m benchmarks.fuzz_extract CORPUS_FOLDER -max_total_time=180 -max_len=1500

The arguments are libFuzzer's. Seed the folder with help pages. Each distinct crash is printed once
after the word CRASH, and the run goes on. Keep what it finds in `tests/extract/test_properties.py`.
"""

import sys
import traceback

import atheris

with atheris.instrument_imports(include=["cliare"]):
    from cliare.extract.messages import message_lines
    from cliare.extract.output import parse_output
    from cliare.extract.page import parse_page
    from cliare.grammar.notation import parse_pattern
    from tests.plan.fake import scan_page

NAMES = frozenset({"kiln"})
crashes: set[tuple[str, int | None]] = set()


def exercise(text: str) -> None:
    parse_pattern(text[:200])
    message_lines(text, frozenset(), NAMES)
    if parse_page(text, NAMES).is_help:
        scan_page(text, max_probes=12).judge()
    else:
        for mode in ("json", "ndjson", "yaml", "csv"):
            parse_output(mode, text[:200])


def one_input(data: bytes) -> None:
    text = data.decode(errors="replace")
    try:
        exercise(text)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        if (frame.filename, frame.lineno) not in crashes:
            crashes.add((frame.filename, frame.lineno))
            print(f"CRASH {error!r} at {frame.filename}:{frame.lineno} on {text!r}", flush=True)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
