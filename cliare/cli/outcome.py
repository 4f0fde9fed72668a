"""How the commands that give a score end."""

from pathlib import Path

import typer

from cliare.model.errors import CannotMeasureError
from cliare.model.scorecard import Ledger, Scorecard
from cliare.model.thresholds import held_against, note_on
from cliare.report.summary import show_summary, summary_json
from cliare.terminal.options import Format
from cliare.terminal.streams import new_screen, print_json, print_note, print_result


def print_summary(
    output: Format, folder: Path, card: Scorecard, ledger: Ledger, latency_ms: int | None = None
) -> None:
    if output is Format.JSON:
        print_json(summary_json(folder, card, ledger))
    else:
        screen = new_screen()
        show_summary(screen, folder, card, ledger, latency_ms)
        print_result(screen)


def enforce_minimum(card: Scorecard, minimum: float | None, named_model: str | None) -> None:
    if minimum is None:
        return
    if note := note_on(card, named_model):
        print_note(note)
    total = held_against(card, named_model).total
    if total is None:
        raise CannotMeasureError(
            f"{card.target.name} has no score to hold against --fail-under. "
            "See what limited the scan."
        )
    if total < minimum:
        print_note(f"Failed: the total {total:g} is under the required {minimum:g}.")
        raise typer.Exit(1)
