"""How many of a weak model's lines the check stops, and how many a repair mends. No line is run.

    cliare assist setup
    python -m benchmarks.llm    # with ollama on PATH, or named by CLIARE_OLLAMA

The requests are model-written. The shapes are those of your own library.
"""

from __future__ import annotations

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.llm.server import ollama, serving
from cliare.assist import State
from cliare.assist.facts import system_facts
from cliare.assist.skills.llm import attempts
from cliare.model.escape import for_terminal

REQUESTS = Path(__file__).with_name("requests.txt").read_text().splitlines()


def main(program: str) -> None:
    counts: Counter[str] = Counter()
    with serving(program) as endpoint, TemporaryDirectory() as folder:
        for request in REQUESTS:
            state = State("question", request, cwd=folder, system=system_facts())
            tried = list(attempts(state, endpoint))
            print(request)
            for attempt in tried:
                said = attempt.fault or ("passed" if attempt.passed else "not checked in full")
                print(for_terminal(f"  {attempt.line[:200]}  # {said}"), flush=True)
            first, last = tried[0], tried[-1]
            counts["requests"] += 1
            counts["first lines found invalid"] += bool(first.fault)
            counts["mended by the repair"] += bool(first.fault and not last.fault)
            counts["stopped"] += bool(last.fault)
            counts["offered as passed"] += last.passed
            counts["offered as not checked in full"] += not (last.fault or last.passed)
    for name, count in counts.items():
        print(f"{count:3} {name}")


if __name__ == "__main__":
    main(ollama() or sys.exit("There is no ollama. Name its path in CLIARE_OLLAMA."))
