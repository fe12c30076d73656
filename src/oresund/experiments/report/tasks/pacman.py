"""Pac-Man: diamonds and steps to finish by episode, and the Q-table over the maze."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from numpy.typing import NDArray

from oresund.experiments.report.agents import Agent
from oresund.experiments.report.charts import INK, WALL, Canvas, Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw
from oresund.experiments.report.tasks import plotting
from oresund.tasks.pacman.maze import CORRIDORS, EDGE
from oresund.tasks.pacman.published import COMPASS_MOVES

PUBLISHED_LIMIT = 20.0  # of the colour scale
HEADINGS = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}  # (x, z)
MOVES = [command.split()[0].removeprefix("move") for command in COMPASS_MOVES]
WAYS = np.array([HEADINGS[move] for move in MOVES])
MAZE_HEIGHT = 4.3  # inches

DIAMONDS = Plot(
    "diamonds",
    "Diamonds",
    "The mean number collected in a training episode.",
    "diamonds",
    by="episode",
)
STEPS_TO_FINISH = Plot(
    "steps-to-finish",
    "Steps to finish",
    "The mean length of the training episodes that were won.",
    lambda table: np.where(table["success"] > 0, table["length"], np.nan),
    by="episode",
)


def training_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    yield from draw(DIAMONDS, groups)
    yield from draw(STEPS_TO_FINISH, groups)


def policy_charts(agent: Agent) -> Iterator[Chart]:
    sees_cells = agent.eval_spec.task.preset == "original-tabular" and not agent.sees_pixels
    if sees_cells and plotting.is_table(agent):
        yield _q_table(agent)


def _q_table(agent: Agent) -> Chart:
    corridors = CORRIDORS[agent.eval_spec.task.spec.settings["maze"]]
    cells = np.argwhere(corridors) - EDGE
    centres = cells.astype(np.float64) + 0.5
    values = plotting.action_values(agent, cells.astype(np.float32))
    canvas, scale = Canvas("Q-table", MAZE_HEIGHT), plotting.score_scale(PUBLISHED_LIMIT)
    axes = canvas.axes()
    plotting.draw_maze(axes, corridors, (WALL, plotting.FLOOR), -EDGE)
    colours = scale.to_rgba(values.ravel())
    quarters = _quarters(centres).tolist()
    axes.add_collection(PolyCollection(quarters, fc=colours, ec="white", linewidths=0.2))
    met = np.isfinite(values).any(axis=1)
    _draw_greedy_moves(axes, centres[met], agent.policy(cells[met].astype(np.float32)))
    plotting.show_scale(canvas, scale, "Value of the move")
    canvas.legend([(Patch(color=plotting.UNTRIED), "untried")])
    caption = (
        "North is up. Each quarter of a cell is the value of moving that way, on the published "
        f"scale, which ends at ±{PUBLISHED_LIMIT:.0f}. The arrow is the greedy move."
    )
    return canvas.finish("q-table", caption, ("x", "z", *MOVES), np.hstack([cells, values]))


def _quarters(centres: NDArray[np.float64]) -> NDArray[np.float64]:
    """The triangle between each cell's centre and each of its sides, as (triangles, 3, 2)."""
    across = WAYS[:, ::-1]
    corners: NDArray[np.float64] = np.stack([0 * WAYS, WAYS + across, WAYS - across], axis=1) / 2
    return (centres[:, None, None] + corners).reshape(-1, 3, 2)


def _draw_greedy_moves(axes: Axes, centres: NDArray[np.float64], moves: NDArray[np.int64]) -> None:
    arrows = *centres.T, *WAYS[moves].T
    axes.quiver(*arrows, angles="xy", units="xy", scale=1.8, width=0.06, pivot="mid", color=INK)
