"""Calling decorators' kernels, by address, so that a mission compiles only those that it has."""

from oresund.game.entities.pool import wake_all
from oresund.game.geometry import Point
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import call
from oresund.sim.build.entities import stand_at_start
from oresund.sim.build.settling import drop_idle_updates
from oresund.sim.state import DecoratorEntry, Episode


@inlined
def _run(address: int, episode: Episode, piece: DecoratorEntry) -> None:
    space = episode.workspace[piece.first_space : piece.end_space]  # type: ignore[index]
    call(address, (episode, piece.design, episode.decorator_states[piece.memory], space))


@kernel
def build_decorator(episode: Episode, piece: DecoratorEntry) -> None:
    """Have one decorator build."""
    _run(piece.build, episode, piece)


@kernel
def rebuild_decorators(episode: Episode) -> None:
    """At a restart: build all from the first that varies, and stand the agents on the result."""
    world, pieces = episode.world, episode.params.pieces
    for number in range(episode.params.first_varying, len(pieces)):
        build_decorator(episode, pieces[number])
        if world.overflow:
            return
    drop_idle_updates(world)
    wake_all(world)
    for role in range(len(episode.agents)):
        body = world.living[role]
        stand_at_start(episode, role, Point(body.x, body.y, body.z))


@kernel
def update_decorators(episode: Episode) -> None:
    """After a tick. If room runs out the world is left `mid_tick`, and the next call goes on."""
    world, pieces = episode.world, episode.params.pieces
    while episode.next_decorator < len(pieces) and not world.overflow:
        piece = pieces[episode.next_decorator]
        if piece.update:
            _run(piece.update, episode, piece)
        episode.next_decorator += not world.overflow
    world.mid_tick = episode.decorating = world.overflow != 0
    episode.next_decorator *= episode.decorating
