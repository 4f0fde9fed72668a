"""Internal. The command line, one file a command."""

import gc
import sys

_HOOKS = [["hook", harness] for harness in ("claude", "codex", "gemini", "cursor")]


def main() -> None:
    # A scan builds many objects and frees few, so most collections would find nothing.
    gc.set_threshold(100_000, 20, 100)
    try:
        if sys.argv[1:3] in _HOOKS:
            sys.exit(_run_hook(sys.argv[2], sys.argv[3:]))
        if sys.argv[1:3] in (["assist", "ask"], ["assist", "fix"]):
            from cliare.assist.commands import shortcut

            if (code := shortcut.run(sys.argv[2:])) is not None:
                sys.exit(code)
        from cliare.cli.app import run
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(run(sys.argv[1:]))


def _run_hook(harness: str, options: list[str]) -> int:
    """Answers the plain forms without typer, since a harness waits for each shell call."""
    if options in ([], ["--confine"]):
        from cliare.hooks.answering import serve

        serve(harness, confine=bool(options))
        return 0
    from cliare.cli.app import run

    # Harnesses read the 2 of a usage error as "block this call".
    return min(run(["hook", harness, *options]), 1)
