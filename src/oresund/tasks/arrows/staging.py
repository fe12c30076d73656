"""Setting the repeater loops going in a real game, which a mission cannot do."""

import math
from collections.abc import Iterator
from itertools import product, zip_longest
from typing import Any

from oresund.errors import OresundError
from oresund.game.blocks import block_at
from oresund.game.power import REPEATER_OFF
from oresund.sim.simulation import Simulation
from oresund.tasks.arrows.corridor import DISPENSERS, FIRST_LANE, GOAL, HEAD, START, corner_of

WORKS = range(DISPENSERS, DISPENSERS + 11), range(START - 3, GOAL + 3)  # x and z of every loop
MOST_ATTEMPTS = 24
LONGEST_DELAY = 200  # ticks from a kick to its arrow


def stage(simulation: Simulation) -> Iterator[list[str]]:
    """Set each repeater's delay, and give each loop a pulse."""
    world, crossing = simulation.episodes.first["world"], simulation.task_states[0]
    blocks = ((x, z, block_at(world, x, HEAD, z)) for x, z in product(*WORKS))
    yield [
        f"/setblock {x} {HEAD} {z} unpowered_repeater {state & 15}"
        for x, z, state in blocks
        if state >> 4 == REPEATER_OFF
    ]
    lanes = [lane for lane, period in enumerate(crossing["periods"]) if period]
    loops = (
        _start_loop(simulation, crossing, lane, corner_of(rank, len(lanes)))
        for rank, lane in enumerate(lanes)
    )
    for commands in zip_longest(*loops, fillvalue=()):
        yield [command for each in commands for command in each]
    for _ in range(world["random"] % crossing["periods"].max()):  # to begin at a random phase
        yield []


def _start_loop(simulation: Simulation, crossing: Any, lane: int, x: int) -> Iterator[list[str]]:
    """A published stage needs exact phases, and lag varies: so watch the shot, and try again."""
    world, z = simulation.episodes.first["world"], FIRST_LANE + lane
    period, phase, delay = int(crossing["periods"][lane]), int(crossing["phases"][lane]), 0
    corner = f"/setblock {x} {HEAD} {z}"
    for _ in range(MOST_ATTEMPTS):
        while (world["tick"] + delay - phase) % period:
            yield []
        kicked = int(world["tick"])
        yield [f"{corner} redstone_block", f"{corner} cobblestone"]
        while not _has_fired(simulation, z) and world["tick"] < kicked + LONGEST_DELAY:
            yield []
        if not _has_fired(simulation, z):
            break
        delay = int(world["tick"]) - kicked
        if crossing["random"] or (world["tick"] - phase) % period == 0:
            return
        yield [f"{corner} glass"]  # which stops the pulse as it comes round
        while world["tick"] < kicked + period:
            yield []
    raise OresundError(f"the game would not fire the dispenser at z={z} on time.")


def _has_fired(simulation: Simulation, z: int) -> bool:
    world = simulation.episodes.first["world"]
    arrows = simulation.episodes.arrays["arrows"][0, : world["arrow_count"]]
    return any(math.floor(each["z"]) == z for each in arrows[arrows["born"] == world["tick"] - 1])
