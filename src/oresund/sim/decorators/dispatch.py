"""Calling decorators' kernels, by address, so that a mission compiles only those that it has."""

from oresund.game.entities.pool import wake_all
from oresund.game.geometry import Point
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import call
from oresund.sim.build.entities import stand_at_start
from oresund.sim.build.settling import drop_idle_chores
from oresund.sim.state import Episode, Piece


@inlined
def _run(address: int, episode: Episode, piece: Piece) -> None:
    space = episode.workspace[piece.first_space : piece.end_space]  # type: ignore[index]
    call(address, (episode, piece.design, episode.props[piece.memory], space))


@kernel
def build_piece(episode: Episode, piece: Piece) -> None:
    """Have one decorator build."""
    _run(piece.build, episode, piece)


@kernel
def rebuild_pieces(episode: Episode) -> None:
    """At a restart: build all from the first that varies, and stand the agents on the result."""
    world, pieces = episode.world, episode.plan.pieces
    for number in range(episode.plan.first_varying, len(pieces)):
        build_piece(episode, pieces[number])
        if world.short_of:
            return
    drop_idle_chores(world)
    wake_all(world)
    for role in range(len(episode.agents)):
        body = world.living[role]
        stand_at_start(episode, role, Point(body.x, body.y, body.z))


@kernel
def update_pieces(episode: Episode) -> None:
    """After a tick. If room runs out the world is left `mid_tick`, and the next call goes on."""
    world, pieces = episode.world, episode.plan.pieces
    while episode.next_piece < len(pieces) and not world.short_of:
        piece = pieces[episode.next_piece]
        if piece.update:
            _run(piece.update, episode, piece)
        episode.next_piece += not world.short_of
    world.mid_tick = episode.decorating = world.short_of != 0
    episode.next_piece *= episode.decorating
