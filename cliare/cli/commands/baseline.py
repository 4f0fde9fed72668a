from pathlib import Path
from typing import Annotated

import typer

from cliare.terminal import options
from cliare.terminal.streams import print_json, print_note, print_result

app = options.new_app()


@app.command(
    cls=options.Command,
    epilog=options.examples(
        "cliare baseline .cliare/tool --out cliare-baseline.json",
        "cliare baseline .cliare/tool .cliare/tool@admin --out cliare-baseline.json",
    ),
)
def baseline(
    folder: options.FolderArgument,
    out: Annotated[
        Path, typer.Option("--out", metavar="FILE", help="Where to write it.", readable=False)
    ],
    others: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[MORE]...", help="Scans in other contexts.", readable=False),
    ] = None,
    output: options.FormatOption = options.Format.TEXT,
) -> None:
    """Record a scan's surface and behaviour in a small file to commit, for diff and guard."""
    from cliare.gate.contexts import joined
    from cliare.gate.files import dump_baseline
    from cliare.gate.record import baseline_of
    from cliare.model.escape import for_terminal
    from cliare.model.evidence import StopReason
    from cliare.model.saved import SavedScan, write_apart
    from cliare.model.wording import counted

    scans = [SavedScan(each) for each in dict.fromkeys((folder, *(others or ())))]
    made = joined([baseline_of(scan) for scan in scans])
    write_apart([scan.folder for scan in scans], out, dump_baseline(made))
    for stop in {scan.scorecard.coverage.stop_reason for scan in scans} - {StopReason.COMPLETE}:
        print_note(f"The scan stopped early ({stop}), so the baseline holds only what it reached.")
    calls = sum(len(command.calls) for command in made.commands.values())
    commands = len(made.commands)
    flags = sum(len(command.flags) for command in made.commands.values())
    if output is options.Format.JSON:
        counts = {"commands": commands, "flags": flags, "calls": calls}
        print_json({"file": str(out), "target": made.target} | counts)
    else:
        held = f"{counted(commands, 'command')}, {counted(flags, 'flag')}"
        held += f" and {counted(calls, 'call')}"
        print_result(for_terminal(f"Wrote {out}: {held} of {made.target}."))
