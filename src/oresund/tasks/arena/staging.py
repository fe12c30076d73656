"""What a real game has to be told, because a mission cannot say it."""

from collections.abc import Iterator

from oresund.sim.simulation import Simulation


def stage(_: Simulation) -> Iterator[list[str]]:
    """The fight begins while these are on their way."""
    yield [
        "/replaceitem entity @p slot.weapon.offhand shield",
        "/gamerule naturalRegeneration false",
    ]
