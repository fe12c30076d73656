"""Flags and collision boxes for each block state, as tables that kernels index."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oresund.game.data.block_shapes import (
    CUBE,
    TOP_HALF,
    Shape,
    corner_stairs,
    outline_of,
    shape_of,
)
from oresund.mission.vocabulary import BLOCK_IDS, CONTAINERS

AIR = 0
STATES = 4096  # a state is id << 4 | metadata

# Block flags.
SOLID = 1 << 0  # has a collision box
SHAPED = 1 << 1  # its collision box is not the full cube
TALL = 1 << 2  # reaches into the cell above
OBSTACLE = 1 << 3  # mobs plan no path through it
OPAQUE = 1 << 4  # suffocates, and fences join it
BLOCKS_SKY = 1 << 5  # blocks or dims direct sky light
WATER = 1 << 6
LAVA = 1 << 7
FIRE = 1 << 8
CLIMBABLE = 1 << 9
WEB = 1 << 10
SOUL_SAND = 1 << 11
SLIME = 1 << 12
ICE = 1 << 13
CACTUS = 1 << 14
MAGMA = 1 << 15
HAY = 1 << 16
FALLS = 1 << 17  # when nothing is under it
FENCE = 1 << 18  # fences, and what they join besides opaque cubes
WALL = 1 << 19
PANE = 1 << 20
DOOR_TOP = 1 << 21  # takes its shape from the half below
DIMS_LIGHT = 1 << 22  # light passing through loses three levels, not one
LIGHTPROOF = 1 << 23
CONDUCTS = 1 << 24  # redstone power
SOURCE = 1 << 25  # a source of redstone power
CIRCUIT = 1 << 26  # is part of a circuit, and so can change during a tick
TIMED = 1 << 27  # can have a block tick scheduled
SWITCH = 1 << 28  # is operated by the use button
PLATE = 1 << 29
RAIL = 1 << 30
OUTLINED = 1 << 31  # has no collision box, but has a selection box
DOOR = 1 << 32  # either half
HINGED = 1 << 33  # a door, a trapdoor or a gate
CONTAINER = 1 << 34
CROP = 1 << 35
STAIRS = 1 << 36
EMISSION_SHIFT = 56  # bits 56 to 59 hold the light level that it emits
EMITS_LIGHT = 15 << EMISSION_SHIFT
LIQUID = WATER | LAVA
HAZARD = LIQUID | FIRE | CACTUS | WEB | SOUL_SAND  # acts on whatever is in its cell
JOINING = FENCE | WALL | PANE

LOWEST_OBSTACLE = 3  # sixteenths: mobs walk over carpets and repeaters without planning to climb

_CLEAR = ("glass", "stained_glass", "beacon", "barrier", "slime", "mob_spawner", "chorus_flower")
_DIMMING = ("ice", "frosted_ice", "leaves", "leaves2", "water", "flowing_water", "web")
_SWITCHES = ("lever", "stone_button", "wooden_button")
_PLATES = ("stone_pressure_plate", "wooden_pressure_plate")
_GATES = ("redstone_torch", "unlit_redstone_torch", "powered_repeater", "unpowered_repeater")
_INSULATORS = ("glowstone", "sea_lantern", "redstone_block", "tnt", "piston", "sticky_piston")
_NAMED = {
    SOURCE: (*_SWITCHES, *_PLATES, *_GATES, "redstone_wire", "redstone_block"),
    CIRCUIT: (*_SWITCHES, *_PLATES, *_GATES, "redstone_wire", "dispenser", "golden_rail"),
    TIMED: (*_SWITCHES, *_PLATES, *_GATES, "dispenser"),
    SWITCH: _SWITCHES,
    PLATE: _PLATES,
    RAIL: ("rail", "golden_rail", "detector_rail", "activator_rail"),
    CONTAINER: CONTAINERS,
    CROP: ("wheat", "carrots", "potatoes", "beetroots"),
    WATER: ("water", "flowing_water"),
    LAVA: ("lava", "flowing_lava"),
    FIRE: ("fire",),
    CLIMBABLE: ("ladder", "vine"),
    WEB: ("web",),
    SOUL_SAND: ("soul_sand",),
    SLIME: ("slime",),
    ICE: ("ice", "packed_ice", "frosted_ice"),
    CACTUS: ("cactus",),
    MAGMA: ("magma",),
    HAY: ("hay_block",),
    FALLS: ("sand", "gravel", "anvil", "dragon_egg"),
    WALL: ("cobblestone_wall",),
    PANE: ("glass_pane", "stained_glass_pane", "iron_bars", "glass", "stained_glass"),
    BLOCKS_SKY: _DIMMING,
    DIMS_LIGHT: ("water", "flowing_water", "ice", "frosted_ice"),
}
_EMISSION = {
    **dict.fromkeys(
        ("glowstone", "lava", "flowing_lava", "fire", "sea_lantern", "lit_pumpkin"), 15
    ),
    **dict.fromkeys(("beacon", "lit_redstone_lamp", "end_portal", "end_gateway"), 15),
    **dict.fromkeys(("torch", "end_rod"), 14),
    **dict.fromkeys(("redstone_torch", "ender_chest"), 7),
    "lit_furnace": 13,
    "portal": 11,
    "lit_redstone_ore": 9,
    "magma": 3,
}


def _block_flags(name: str, meta: int, shape: Shape) -> int:
    top = max((part.y1 for part in shape), default=0)
    opaque = shape == CUBE and name not in _CLEAR + _DIMMING
    found = {
        SOLID: top > 0,
        SHAPED: top > 0 and shape != CUBE,
        TALL: top > 16,
        OBSTACLE: top >= LOWEST_OBSTACLE and name != "ladder",
        OPAQUE: opaque,
        CONDUCTS: opaque and name not in _INSULATORS,
        BLOCKS_SKY | LIGHTPROOF: opaque or name.endswith(("_stairs", "_slab", "_slab2")),
        FENCE: name.endswith("fence"),
        FENCE | WALL: name.endswith("fence_gate"),
        DOOR_TOP: name.endswith("_door") and meta >= TOP_HALF,
        STAIRS: name.endswith("_stairs"),
        DOOR: name.endswith("_door"),
        HINGED | CIRCUIT: name.endswith(("door", "fence_gate")),
        OUTLINED: not shape and outline_of(name, meta) is not None,
    }
    block_flags = _EMISSION.get(name, 0) << EMISSION_SHIFT
    for flag in {*found, *_NAMED}:
        if found.get(flag) or name in _NAMED.get(flag, ()):
            block_flags |= flag
    return block_flags


def _tables() -> tuple[NDArray[np.int64], NDArray[np.uint16], NDArray[Any]]:
    block_flags, shapes = np.zeros(STATES, np.int64), [Shape()] * STATES
    for (name, block), meta in product(BLOCK_IDS.items(), range(16)):
        shape = shape_of(name, meta)
        block_flags[block << 4 | meta] = _block_flags(name, meta, shape)
        shapes[block << 4 | meta] = shape or outline_of(name, meta) or ()
    shapes += [corner_stairs(*each) for each in product(range(8), range(2), range(2))]
    parts: list[tuple[float, ...]] = []
    spans = {}
    for shape in dict.fromkeys(shapes):
        spans[shape] = len(parts), len(parts) + len(shape)
        parts += [(*(edge / 16 for edge in part[:6]), *part[6:]) for part in shape]
    return block_flags, np.array([spans[shape] for shape in shapes], np.uint16), np.array(parts)


# A state's boxes are PARTS[first:end] for its row of PART_SPANS. Each is a `Part`, in blocks.
# An OUTLINED block's are its selection boxes. Rows past STATES are for `corner_stairs`.
BLOCK_FLAGS, PART_SPANS, PARTS = _tables()
