"""The zombie arena: reward by step, with clears and deaths."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.artist import Artist

from oresund.experiments.report.agents import Agent, PlayedEpisode
from oresund.experiments.report.charts import COLOURS, LOSS, MUTED, WIN, Canvas, Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw
from oresund.game.player.hunger import FULL_HEALTH

STEPS_SHOWN = 400  # at least: the last episode is shown to its end
MARKS = {"clear": ("^", WIN), "death": ("X", LOSS), "out of time": ("s", MUTED)}

DEATHS = Plot(
    "deaths",
    "Deaths",
    "The share of training episodes in which the agent died, by zombie or by lava.",
    lambda table: (table["health_lost"] >= FULL_HEALTH).astype(float),
    is_rate=True,
)


def training_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    yield from draw(DEATHS, groups)


def policy_charts(agent: Agent) -> Iterator[Chart]:
    rewards: list[float] = []
    numbers: list[int] = []
    endings: dict[int, str] = {}  # by step
    for episode in agent.episodes:
        rewards += [reward for _, reward in agent.replay_steps(episode)][1:]
        numbers += [episode.number] * len(episode.actions)
        endings[len(rewards)] = _ending(episode)
        if len(rewards) >= STEPS_SHOWN:
            break
    canvas, steps = Canvas("Reward by step"), range(1, len(rewards) + 1)
    axes = canvas.axes("Steps")
    axes.plot(steps, rewards, color=COLOURS[0], linewidth=1)
    keys: list[tuple[Artist, str]] = []
    for ending, (marker, colour) in MARKS.items():
        at = np.array([step for step in endings if endings[step] == ending], int)
        marks = axes.scatter(at, np.take(rewards, at - 1), marker=marker, color=colour, zorder=3)
        keys.append((marks, f"{ending} ({len(at)})"))
    canvas.legend(keys)
    caption = f"The raw reward in the evaluation's first {len(endings)} episodes, end to end."
    rows = zip(steps, numbers, rewards, map(endings.get, steps), strict=True)
    yield canvas.finish("reward-by-step", caption, ("step", "episode", "reward", "ending"), rows)


def _ending(episode: PlayedEpisode) -> str:
    if episode.won:
        return "clear"
    return "death" if episode.metrics["health_lost"] >= FULL_HEALTH else "out of time"
