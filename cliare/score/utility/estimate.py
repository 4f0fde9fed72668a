"""Plays every agent on every task, and averages."""

from __future__ import annotations

from collections.abc import Mapping
from statistics import fmean

from cliare.infer.inference import Inference
from cliare.model.scorecard import AgentResult, Utility
from cliare.score.utility.agents import AGENTS, Agent
from cliare.score.utility.tasks import Kind, Task, draw_tasks

CAVEAT = (
    "The agents are scripted, not language models, and their tasks come from our own shape. "
    "So this flatters the agent that uses the shape, and says nothing of what the scan missed."
)
_PARAMETERS = {"call_discount", "token_half_life", "scrape_success"}


def estimate_utility(inference: Inference, thresholds: Mapping[str, float]) -> Utility | None:
    tasks = draw_tasks(inference)
    if not tasks or inference.facts.root.help is None or not thresholds.keys() >= _PARAMETERS:
        return None
    agents = [kind(inference, thresholds["scrape_success"]) for kind in AGENTS]
    results = {agent.name: _result(agent, tasks, thresholds) for agent in agents}
    reader, user = results["help_reader"], results["shape_user"]
    return Utility(
        estimate=round(fmean(result.utility for result in results.values()), 1),
        tasks=sum(map(len, tasks.values())),
        agents=tuple(results.values()),
        tokens_saved=round(reader.tokens - user.tokens, 1),
        calls_saved=round(reader.calls - user.calls, 2),
        caveat=CAVEAT,
    )


def _result(
    agent: Agent, tasks: Mapping[Kind, list[Task]], thresholds: Mapping[str, float]
) -> AgentResult:
    """Each kind of task weighs the same, however many of it there are."""
    played = {kind: [agent.play(task) for task in found] for kind, found in tasks.items()}
    by_task: dict[str, float] = {
        kind: 100 * fmean(episode.utility(thresholds) for episode in episodes)
        for kind, episodes in played.items()
    }

    def mean_of(field: str) -> float:
        return fmean(fmean(getattr(e, field) for e in episodes) for episodes in played.values())

    return AgentResult(
        agent=agent.name,
        utility=round(fmean(by_task.values()), 1),
        success_rate=round(mean_of("success"), 3),
        calls=round(mean_of("calls"), 2),
        tokens=round(mean_of("tokens"), 1),
        by_task={kind: round(value, 1) for kind, value in by_task.items()},
    )
