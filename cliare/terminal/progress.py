"""Shows a scan's events on stderr: a live bar on a terminal, sparse lines anywhere else."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from cliare.model.observation import Containment
from cliare.model.wording import counted
from cliare.scanning import events
from cliare.terminal.streams import is_terminal, print_note

_SECONDS_BETWEEN_LINES = 10.0
#: By whether the target is trusted.
_UNCONTAINED = {
    False: "There is no sandbox, so only help and version are asked for. A command that ignores "
    "--help may still act; after the first that does, none that may write is asked.",
    True: "There is no sandbox, and the target is trusted. A command that ignores --help or an "
    "unknown flag may act; after the first that does, none that may write is asked.",
}


@contextmanager
def progress() -> Iterator[events.Listener]:
    with closing(LiveBar() if is_terminal(sys.stderr) else PlainLines()) as display:
        yield display


class PlainLines:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started = self._last_line = clock()

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Step):
            self.advance(event)
        else:
            self.close()
            print_note(self._describe(event))

    def advance(self, event: events.Step) -> None:
        if self._clock() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = self._clock()
            print_note(f"  {_tally(event)}")

    def close(self) -> None:
        """Lines need no clearing away."""

    def _describe(self, event: events.Milestone) -> str:
        match event:
            case events.ScanStarted(run=run, jobs=jobs):
                line = f"Scanning {run.target.name}: {run.plan.profile}, {counted(jobs, 'job')}."
                if reason := run.containment_reason:
                    line += f"\nThe containment is {run.containment}, because {reason}."
                if run.containment is not Containment.ENVIRONMENT:
                    return line
                return f"{line}\n{_UNCONTAINED[run.plan.trust]}"
            case events.ScanResumed(probes):
                return f"Resuming after {counted(probes, 'probe')}."
            case events.ResumeDeclined(reason):
                return f"Not resuming the interrupted scan, because {reason}."
            case events.WorkerRefused(worker, reason):
                return f"Refusing the worker {worker}: {reason}."
            case events.ProbingEnded(probes):
                return f"{counted(probes, 'probe')} done in {self._clock() - self._started:.1f} s."
            case events.ScanInterrupted(log):
                return f"Interrupted. The evidence is in {log}. Run the same command to resume."


class LiveBar(PlainLines):
    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

        super().__init__()
        self._bar = Progress(
            SpinnerColumn(),
            BarColumn(bar_width=24),
            TextColumn("{task.description}", markup=False),
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._bar.add_task("asking for help", total=None)

    def __call__(self, event: events.Event) -> None:
        super().__call__(event)
        if not isinstance(event, events.ProbingEnded | events.ScanInterrupted):
            self._bar.start()

    def advance(self, event: events.Step) -> None:
        # One more than is known, because Rich stops the clock of a task that once looked done.
        total = (
            event.logged
            if isinstance(event, events.ProbeReplayed)
            else event.done + event.remaining
        ) + 1
        self._bar.update(self._task, completed=event.done, total=total, description=_tally(event))

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def _tally(event: events.Step) -> str:
    if isinstance(event, events.ProbeReplayed):
        return f"resuming: {event.done:,} of {counted(event.logged, 'probe')} read from the log"
    done, commands = counted(event.done, "probe"), counted(event.commands, "command")
    return f"{done} done, {event.remaining:,} waiting, {commands} found"
