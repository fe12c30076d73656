"""The stealth maze: routes and detections over the maze."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from oresund.experiments.report.agents import Agent, PlayedEpisode
from oresund.experiments.report.charts import COLOURS, INK, LOSS, WALL, WIN, Canvas, Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw
from oresund.experiments.report.tasks import plotting
from oresund.experiments.spreadsheets import Row
from oresund.tasks.stealth.maze import PITCH
from oresund.tasks.stealth.rules import PIT, WIDTH

ROWS, COLUMNS = 2, 3
HEIGHT = 4.0  # inches
LAVA = "#f6b26b"
STYLES: dict[str, dict[str, Any]] = {
    "guard": {"color": COLOURS[3], "linewidth": 1.1},
    "agent": {"color": COLOURS[0], "linewidth": 1.6},
    "start": {"color": COLOURS[0], "marker": "o", "markersize": 5, "linestyle": ""},
    "goal": {"color": WIN, "marker": "*", "markersize": 10, "linestyle": ""},
    "detected": {"color": LOSS, "marker": "X", "markersize": 7, "linestyle": "", "mec": "white"},
}

DETECTIONS = Plot(
    "detections",
    "Detections",
    "How often a guard gave chase in a training episode, on average.",
    "detections",
)


@dataclass(frozen=True)
class Route:
    """An episode, as (x, z) on its maze."""

    episode: PlayedEpisode
    ground: NDArray[np.uint8]
    goal: NDArray[np.float64]
    positions: NDArray[np.float64]
    """Positions, with shape (steps + 1, the agent and then each guard, 2)."""
    detections: NDArray[np.int64]
    """The number of new detections in each step."""


def training_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    members = (member for group in groups for member in group.members)
    if any(np.any(member.episodes.get("detections", 0)) for member in members):
        yield from draw(DETECTIONS, groups)


def policy_charts(agent: Agent) -> Iterator[Chart]:
    routes = [_follow(agent, episode) for episode in _examples(agent.episodes)]
    canvas, drawn = Canvas("Routes and detections", HEIGHT), set()
    for place, route in enumerate(routes, 1):
        drawn |= _draw_route(canvas.figure.add_subplot(ROWS, COLUMNS, place), route)
    keys: list[tuple[Artist, str]] = [
        (Line2D([], [], **style), name) for name, style in STYLES.items() if name in drawn
    ]
    if any(PIT in route.ground for route in routes):
        keys.append((Patch(color=LAVA), "lava"))
    canvas.legend(keys)
    caption = "The evaluation's first wins and first losses. Every episode has a maze of its own."
    header = ("episode", "ending", "step", "who", "x", "z", "detections")
    yield canvas.finish("routes", caption, header, (row for r in routes for row in _rows(r)))


def _examples(episodes: Sequence[PlayedEpisode]) -> list[PlayedEpisode]:
    """A row of wins and a row of losses, or more of one if the other is rare."""
    wins, losses = ([each for each in episodes if each.won == won] for won in (True, False))
    wins = wins[: ROWS * COLUMNS - min(len(losses), COLUMNS)]
    return wins + losses[: ROWS * COLUMNS - len(wins)]


def _follow(agent: Agent, episode: PlayedEpisode) -> Route:
    positions, detections = [], []
    for envs, _ in agent.replay_steps(episode):
        escape = envs.simulation.task_states[0]
        living = envs.simulation.episodes.arrays["living"][0, : 1 + escape["maze"]["guards"]]
        positions.append(np.column_stack([living["x"], living["z"]]))
        detections.append(int(escape["detections"]))
    span = escape["maze"]["side"] * PITCH + 1
    ground, to_goal = (escape[name].reshape(WIDTH, WIDTH) for name in ("ground", "to_goal"))
    goal = np.argwhere(to_goal == 0)[0] + 0.5
    return Route(
        episode,
        ground[:span, :span].copy(),
        goal,
        np.array(positions),
        np.diff(detections, prepend=0),
    )


def _draw_route(axes: Axes, route: Route) -> set[str]:
    """Draw a route, and return the names of the styles used."""
    plotting.draw_maze(axes, route.ground, (plotting.FLOOR, WALL, LAVA))
    own = route.positions[:, 0]
    parts = {
        "guard": route.positions[:, 1:],
        "agent": own,
        "start": own[:1],
        "goal": route.goal,
        "detected": own[route.detections > 0],
    }
    for name, points in parts.items():
        axes.plot(points[..., 0], points[..., 1], **STYLES[name])
    episode = route.episode
    axes.set_title(f"#{episode.number}: {_ending(episode)}", color=INK if episode.won else LOSS)
    return {name for name, points in parts.items() if points.size}


def _ending(episode: PlayedEpisode) -> str:
    harms = (harm for harm in ("caught", "burnt") if episode.metrics[harm])
    return "won" if episode.won else next(harms, "out of time")


def _rows(route: Route) -> Iterator[Row]:
    for step, positions in enumerate(route.positions):
        for slot, (x, z) in enumerate(positions):
            who, seen = (f"guard {slot}", None) if slot else ("agent", route.detections[step])
            yield route.episode.number, _ending(route.episode), step, who, x, z, seen
