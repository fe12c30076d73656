"""Calls decorators' kernels by address, so that a mission compiles only those that it uses."""

from oresund.game.entities.pool import wake_all
from oresund.game.geometry import Point
from oresund.kernels import inlined, kernel
from oresund.kernels.intrinsics import call
from oresund.sim.build.entities import place_at_start
from oresund.sim.build.settling import drop_idle_updates
from oresund.sim.state import DecoratorEntry, Episode


@inlined
def _run(address: int, episode: Episode, entry: DecoratorEntry) -> None:
    space = episode.workspace[entry.workspace_start : entry.workspace_end]  # type: ignore[index]
    call(address, (episode, entry.params, episode.decorator_states[entry.state_index], space))


@kernel
def build_decorator(episode: Episode, entry: DecoratorEntry) -> None:
    """Run one decorator's `build` kernel."""
    _run(entry.build, episode, entry)


@kernel
def rebuild_decorators(episode: Episode) -> None:
    """On reset, rebuild from the first varying decorator on, and place the agents on the result."""
    world, entries = episode.world, episode.params.decorator_table
    for number in range(episode.params.first_varying, len(entries)):
        build_decorator(episode, entries[number])
        if world.overflow:
            return
    drop_idle_updates(world)
    wake_all(world)
    for role in range(len(episode.agents)):
        body = world.living[role]
        place_at_start(episode, role, Point(body.x, body.y, body.z))


@kernel
def update_decorators(episode: Episode) -> None:
    """Run each `update` after a tick. Overflow leaves it `mid_tick`; the next call resumes."""
    world, entries = episode.world, episode.params.decorator_table
    while episode.next_decorator < len(entries) and not world.overflow:
        entry = entries[episode.next_decorator]
        if entry.update:
            _run(entry.update, episode, entry)
        episode.next_decorator += not world.overflow
    world.mid_tick = episode.decorating = world.overflow != 0
    episode.next_decorator *= episode.decorating
