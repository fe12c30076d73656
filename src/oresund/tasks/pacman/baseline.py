"""A scripted Pac-Man: make for the nearest diamond, unless the zombie is close."""

import math

import numpy as np
from numpy.typing import NDArray

from oresund.game.geometry import FACINGS
from oresund.game.state import Entity
from oresund.kernels import Float32, Rows, kernel
from oresund.sim.discrete import heading_of
from oresund.sim.state import Episode
from oresund.tasks.pacman.maze import CORRIDORS, EDGE
from oresund.tasks.pacman.rules import Game

FORWARD, RIGHT, LEFT = range(3)
WIDTH = 2 * EDGE + 1
UNREACHABLE = 255
WARY_DISTANCE = 9  # steps from the zombie within which getting away matters most


def _walking_distances(corridor: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Steps between every two cells, by flooding from all of them at once."""
    reached = np.eye(WIDTH**2, dtype=bool).reshape(-1, WIDTH, WIDTH) & corridor
    steps = np.full(reached.shape, UNREACHABLE, np.uint8)
    for distance in range(2 * WIDTH):
        steps[reached & (steps == UNREACHABLE)] = distance
        for facing in FACINGS:
            steps_on = np.roll(steps <= distance, facing, axis=(1, 2))
            reached |= steps_on & corridor
    return steps.reshape(WIDTH**2, -1)


DISTANCES = np.stack([_walking_distances(corridor) for corridor in CORRIDORS])


@kernel
def _cell(entity: Entity) -> int:
    return (math.floor(entity.x) + EDGE) * WIDTH + math.floor(entity.z) + EDGE


@kernel
def scripted(episode: Episode, game: Game, action: Rows[Float32]) -> None:
    """Face the best neighbouring cell, and step into it."""
    world, least = episode.world, math.inf
    here, heading = _cell(world.living[0]), heading_of(world.living[0])
    for turns in range(4):
        dx, dz = FACINGS[(heading + turns) % 4]
        steps = DISTANCES[game.maze, here + dx * WIDTH + dz]
        if steps[here] == UNREACHABLE:
            continue
        nearest = UNREACHABLE
        for slot in range(world.item_count):
            nearest = min(nearest, int(steps[_cell(world.items[slot])]))
        cost = nearest + 0.4 * min(turns, 4 - turns)
        if game.haunted:
            cost += 3 * max(WARY_DISTANCE - int(steps[_cell(world.living[1])]), 0)
        if cost < least:
            least, action[0] = cost, FORWARD if turns == 0 else LEFT if turns == 3 else RIGHT
