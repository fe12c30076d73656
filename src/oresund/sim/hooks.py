"""Calling a task's hooks, and holding observations back when they lag."""

from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.kernels.intrinsics import call, copy_rows
from oresund.sim.state import Episode


@inlined
def run_hook(episode: Episode, hook: int) -> None:
    """Call one that takes no vector, if the task has it."""
    if hook:
        call(hook, (episode, episode.task[0]))


@inlined
def _place_of(episode: Episode, tick: int) -> int:
    return tick % (episode.plan.observation_lag + 1) * episode.plan.observation_size


@kernel
def note_sighting(episode: Episode, tick: int) -> None:
    """Keep what the agent would see now as the observation of `tick`."""
    at = _place_of(episode, tick)
    sighting = episode.sightings[at : at + episode.plan.observation_size]  # type: ignore[index]
    call(episode.plan.observe, (episode, episode.task[0], sighting))


@inlined
def observe(episode: Episode, out: Rows[Float32]) -> None:
    """What the agent sees."""
    if episode.plan.observation_lag:
        oldest = _place_of(episode, episode.world.tick + 1)
        copy_rows(out, 0, episode.sightings, oldest, len(out))
    elif episode.plan.observe:
        call(episode.plan.observe, (episode, episode.task[0], out))
