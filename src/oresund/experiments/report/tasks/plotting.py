"""What the plots of mazes and of action values share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import CenteredNorm, ListedColormap
from numpy.typing import NDArray

from oresund.experiments.report.agents import Agent
from oresund.experiments.report.charts import SCORES, Canvas

FLOOR, UNTRIED = "#f3f5f8", "#c3c9d2"


def draw_maze(axes: Axes, cells: NDArray[Any], colours: Sequence[str], corner: int = 0) -> None:
    """Paint `cells[x, z]`, which index `colours`, with north up and in the world's coordinates."""
    width, depth = cells.shape
    extent = corner, corner + width, corner + depth, corner
    colormap = ListedColormap(list(colours))
    axes.imshow(cells.T, colormap, vmin=0, vmax=len(colours) - 1, extent=extent)
    axes.set_axis_off()


def action_values(agent: Agent, observations: NDArray[Any]) -> NDArray[np.float64]:
    """A Q-table's values, as (observations, actions). NaN where one still has its initial value."""
    values = agent.policy.scores(observations).astype(np.float64)
    unseen = np.full_like(observations[:1], np.finfo(np.float32).max)
    return np.where(values == agent.policy.scores(unseen), np.nan, values)


def is_table(agent: Agent) -> bool:
    return agent.member.checkpoint.policy.get("head") == "table"


def score_scale(limit: float) -> ScalarMappable:
    """Red at `-limit`, green at `limit`, and grey for NaN."""
    colours = colormaps[SCORES].with_extremes(bad=UNTRIED)
    return ScalarMappable(CenteredNorm(halfrange=limit or 1.0), colours)


def show_scale(canvas: Canvas, scale: ScalarMappable, label: str, location: str = "right") -> None:
    bar = canvas.figure.colorbar(
        scale, ax=canvas.figure.axes, label=label, location=location, shrink=0.8, aspect=28
    )
    bar.ax.spines["outline"].set_visible(False)
