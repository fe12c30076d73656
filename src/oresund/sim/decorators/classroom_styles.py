"""A classroom's blocks: its three styles, and the shapes of its stairs, ladders and platforms."""

import numpy as np

from oresund.game.data.block_states import block_state

AIR, FLOOR, EXTERIOR, WALL, GOAL, MOAT, BASIN, LANDING, PLATFORM, HINT = range(10)
# Each of these is followed by its other facings, in the order of FACINGS.
TORCH, DOOR, DOOR_TOP, IRON_DOOR, IRON_DOOR_TOP, LEVER, STAIRS, LADDER = range(10, 42, 4)
STANDING_TORCH = 42
FACINGS = ("SOUTH", "NORTH", "EAST", "WEST")  # as the sides of a room are numbered
SOUTH, NORTH, EAST, WEST = range(4)

# From FLOOR to HINT, and then the door and the stairs.
_STYLES = {
    "dungeon": "planks cobblestone cobblestone gold_block lava cobblestone cobblestone bookshelf "
    "gold_ore wooden_door stone_stairs",
    "pyramid": "red_sandstone sandstone sandstone diamond_block lava sandstone sandstone "
    "red_sandstone diamond_ore acacia_door sandstone_stairs",
    "igloo": "snow snow packed_ice redstone_block water glowstone packed_ice snow redstone_ore "
    "spruce_door spruce_stairs",
}
STYLE_NAMES = tuple(_STYLES)


def _states(names: str) -> list[int]:
    *plain, door, stairs = names.split()
    doors = [(name, half) for name in (door, "iron_door") for half in ("lower", "upper")]
    faced = [("torch", None), *doors, ("lever", None), (stairs, None), ("ladder", None)]
    return [
        *map(block_state, ("air", *plain)),
        *(block_state(name, None, face, half) for name, half in faced for face in FACINGS),
        block_state("torch"),
    ]


STYLES = np.array([_states(names) for names in _STYLES.values()])  # [style, part]

# Rows of x, y, z and a part. The origin is on the lower floor, a block north-west of its middle.
_STAIRCASE = [
    (0, -1, -1, HINT), (3, 5, -1, HINT),
    (0, 0, 0, STAIRS + SOUTH), (0, 1, 1, STAIRS + SOUTH), (0, 1, 2, LANDING),
    (1, 2, 2, STAIRS + EAST), (2, 3, 2, STAIRS + EAST), (3, 3, 2, LANDING),
    (3, 4, 1, STAIRS + NORTH), (3, 5, 0, STAIRS + NORTH),
    (0, 4, 2, AIR), (3, 5, 1, AIR), *((x, y, 2, AIR) for x in (1, 2, 3) for y in (4, 5)),
    (0, 1, 3, TORCH + SOUTH), (-1, 1, 2, TORCH + WEST), (1, 1, 2, TORCH + EAST),
    (3, 3, 1, TORCH + NORTH), (3, 3, 3, TORCH + SOUTH), (1, 6, 1, STANDING_TORCH),
]  # fmt: skip
_LADDER = [
    *((2, y, z, part) for y in range(6) for z, part in ((2, WALL), (3, LADDER + SOUTH), (4, AIR))),
    (2, 3, 1, TORCH + NORTH), (2, 6, 2, STANDING_TORCH), (2, -1, 3, HINT), (2, 5, 2, HINT),
]  # fmt: skip
_PLATFORMS = [
    (0, -1, -1, HINT), (0, 5, 0, HINT),
    (0, 0, 0, PLATFORM), (0, 0, 2, PLATFORM), (0, 1, 2, PLATFORM), (2, 2, 2, PLATFORM),
    (3, 2, 2, FLOOR), (3, 3, 2, FLOOR), (3, 3, 0, FLOOR), (2, 3, 0, PLATFORM), (1, 5, 0, AIR),
    *((x, y, z, AIR) for y in (4, 5) for x, z in ((0, 2), (1, 2), (2, 2), (2, 1), (2, 0))),
    (0, 0, 1, STANDING_TORCH), (1, 6, 1, STANDING_TORCH),
    (3, 3, 3, TORCH + SOUTH), (3, 3, -1, TORCH + NORTH),
]  # fmt: skip
# All those rows, each prefixed with its obstacle's number.
WAYS_UP = np.array(
    [(way, *row) for way, rows in enumerate((_STAIRCASE, _LADDER, _PLATFORMS)) for row in rows]
)
