"""The minecart crossing: the learned value of dismounting, by state and along a landing strip."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from oresund.experiments.report.agents import Agent
from oresund.experiments.report.charts import INK, Canvas, Chart
from oresund.experiments.report.groups import Group
from oresund.experiments.report.learning import Plot, draw
from oresund.experiments.report.tasks import plotting
from oresund.tasks.carts.rules import EAST_END, GET_OFF, STAY, WEST_END

RIDERS = 200  # enough for a goal at every x
RIDE_STEPS = 250  # there and back twice
SETTLING_STEPS = 100  # after which a cart's cycle no longer depends on where it was boarded
VELOCITY_STEP = 0.1
MIN_CELL_WIDTH = 0.5  # blocks: a cart moves up to 0.4 in a tick, so finer states would leave gaps
STRIP = np.arange(WEST_END, EAST_END + 1)  # x
DIRECTIONS = {"east": 1, "west": -1}
GRID_HEIGHT, STRIP_HEIGHT = 3.4, 2.9  # inches
SQUARE = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) / 2

TRACKS = Plot("tracks", "Tracks crossed", "The mean number in a training episode.", "tracks")

Numbers = NDArray[np.float64]


class Rides(NamedTuple):
    """Riders who never get off the first cart. Arrays are (steps, riders, ...)."""

    states: NDArray[np.float32]
    x: Numbers
    goals: NDArray[np.int8]
    """The x of each rider's goal."""


def training_charts(groups: Sequence[Group]) -> Iterator[Chart]:
    yield from draw(TRACKS, groups)


def policy_charts(agent: Agent) -> Iterator[Chart]:
    if agent.sees_pixels:  # Its inputs are not distance and velocity.
        return
    rides = _ride(agent)
    states = np.unique(rides.states.reshape(-1, 2), axis=0)
    scores = _scores(agent, states)
    scale = plotting.score_scale(np.nanmax(np.abs(scores), initial=0))
    meaning = "Value of getting off" if plotting.is_table(agent) else "Preference for getting off"
    yield _grid(states, scores, scale, meaning)
    yield _strip(agent, rides, scale, meaning)


def _ride(agent: Agent) -> Rides:
    states, positions = [], []
    with agent.envs(RIDERS) as envs:
        envs.reset(seed=0)
        goals = envs.simulation.task_states["goals"][:, 0].copy()
        for _ in range(RIDE_STEPS):
            state, _, terminated, truncated, _ = envs.step(np.full(RIDERS, STAY))
            states.append(state)
            positions.append(envs.simulation.episodes.arrays["living"]["x"][:, 0].copy())
            if (terminated | truncated).any():
                break
    return Rides(np.array(states), np.array(positions), goals)


def _scores(agent: Agent, states: NDArray[np.float32]) -> Numbers:
    """Each state's score for dismounting. Only differences between network outputs have meaning."""
    if plotting.is_table(agent):
        return plotting.action_values(agent, states)[:, GET_OFF]
    outputs = agent.policy.scores(states).astype(np.float64)
    return outputs[:, GET_OFF] - outputs[:, STAY]


def _grid(
    states: NDArray[np.float32], scores: Numbers, scale: ScalarMappable, meaning: str
) -> Chart:
    canvas = Canvas("Distance by velocity", GRID_HEIGHT)
    axes = canvas.axes("Blocks east of the goal", "Cart's velocity, eastwards")
    width = max(np.diff(np.unique(states[:, 0])).min(initial=1), MIN_CELL_WIDTH)
    best_last = np.nan_to_num(scores, nan=-np.inf).argsort()
    squares = states[best_last, None] + SQUARE * (width, VELOCITY_STEP)
    colours = scale.to_rgba(scores[best_last])
    axes.add_collection(PolyCollection(squares.tolist(), fc=colours, antialiased=False, lw=0))
    axes.autoscale_view()
    axes.invert_xaxis()
    plotting.show_scale(canvas, scale, meaning)
    if np.isnan(scores).any():
        canvas.legend([(Patch(color=plotting.UNTRIED), "untried")])
    caption = "Each state that a rider of the first cart meets. East is on the left, as published."
    rows = np.column_stack([states, scores])
    return canvas.finish("state-grid", caption, ("distance", "velocity", "score"), rows)


def _strip(agent: Agent, rides: Rides, scale: ScalarMappable, meaning: str) -> Chart:
    rider = int(np.abs(rides.goals).argmin())
    goal, settled = int(rides.goals[rider]), min(SETTLING_STEPS, len(rides.x) // 2)
    states, x = rides.states[settled:, rider], rides.x[settled:, rider]
    best = _best_in_each_block(x, states[:, 1], _scores(agent, states))
    canvas = Canvas("The landing strip", STRIP_HEIGHT)
    axes = canvas.axes("x")
    edges = np.append(STRIP, EAST_END + 1) - 0.5, np.arange(len(DIRECTIONS) + 1)
    axes.pcolormesh(*edges, scale.to_rgba(best), ec="white", linewidth=1)
    mark = Rectangle((goal - 0.5, 0), 1, len(DIRECTIONS), fill=False, ec=INK, lw=2, clip_on=False)
    axes.add_patch(mark)
    axes.set_title("goal", x=(EAST_END - goal + 0.5) / len(STRIP))
    axes.set_yticks(edges[1][1:] - 0.5, [f"riding\n{way}" for way in DIRECTIONS])
    axes.set_xticks(STRIP[::2])
    axes.invert_xaxis()
    axes.grid(visible=False)
    plotting.show_scale(canvas, scale, meaning, "bottom")
    caption = (
        "The best score that the rider meets beside each block of one strip; grey if untried. "
        "Commands arrive late, so the moment to get off is short of the goal."
    )
    header = ("x", "is_goal", *(f"riding_{way}" for way in DIRECTIONS))
    return canvas.finish("landing-strip", caption, header, np.c_[STRIP, goal == STRIP, best.T])


def _best_in_each_block(x: Numbers, velocities: NDArray[np.float32], scores: Numbers) -> Numbers:
    """The highest score beside each block, with shape (directions, blocks)."""
    best = np.full((len(DIRECTIONS), len(STRIP)), np.nan)
    blocks = np.clip(np.floor(x).astype(int), WEST_END, EAST_END) - WEST_END
    for row, sign in zip(best, DIRECTIONS.values(), strict=True):
        going = np.sign(velocities) == sign
        np.fmax.at(row, blocks[going], scores[going])
    return best
