"""The tracks, each with a cart that shuttles for ever and a line of fire beyond it."""

from collections.abc import Iterator

from oresund import mission as xml
from oresund.tasks.building import cuboid, nearby_entities, solo_mission

GROUND, RAILS = 4, 5  # heights of the feet before a track, and of its rails
WEST_END, EAST_END = -10, 9  # x
SPACING = 3  # blocks along z
TICKS_PER_TRACK = 400


def mission(tracks: int) -> xml.Mission:
    """The tracks without their goals."""
    under = xml.Grid(name="under", min=xml.Pos(x=0, y=-1, z=0), max=xml.Pos(x=0, y=0, z=0))
    beyond = xml.Grid(name="beyond", min=xml.Pos(x=-20, y=0, z=1), max=xml.Pos(x=20, y=0, z=1))
    handlers = (
        xml.ContinuousMovementCommands(),
        xml.ObservationFromGrid(grids=(under, beyond)),
        nearby_entities(20, 2),
    )
    return solo_mission(
        "Minecart crossing",
        "3;7,2*3,2;1;",
        0,
        (drawing for track in range(tracks) for drawing in _track(track)),
        xml.Placement(x=0.5, y=RAILS, z=0.5, yaw=0.5, pitch=-6),
        handlers,
        ticks=TICKS_PER_TRACK * tracks,
    )


def _track(number: int) -> Iterator[xml.Drawing]:
    z = SPACING * number + 1
    yield cuboid((WEST_END, GROUND, z), (EAST_END, GROUND, z), "redstone_block")
    yield cuboid((WEST_END - 1, RAILS, z), (EAST_END + 1, RAILS, z), "obsidian")
    yield cuboid((WEST_END, RAILS, z), (EAST_END, RAILS, z), "golden_rail")
    yield cuboid((WEST_END, GROUND, z + 1), (EAST_END, GROUND, z + 1), "netherrack")
    yield cuboid((WEST_END - 1, RAILS, z + 1), (EAST_END + 1, RAILS, z + 1), "fire")
    x = EAST_END if number % 2 else WEST_END
    yield xml.DrawEntity(x=x, y=RAILS, z=z + 0.5, type="MinecartRideable")
