"""Calling a task's hooks, and delaying observations when they lag."""

from oresund.kernels import Float32, Rows, inlined, kernel
from oresund.kernels.intrinsics import call, copy_rows
from oresund.sim.state import Episode


@inlined
def run_hook(episode: Episode, hook: int) -> None:
    """Call a hook that takes no vector. `hook` is its address, or 0 if the task has none."""
    if hook:
        call(hook, (episode, episode.task[0]))


@inlined
def _ring_offset(episode: Episode, tick: int) -> int:
    return tick % (episode.params.observation_lag + 1) * episode.params.observation_size


@kernel
def delay_observation(episode: Episode, tick: int) -> None:
    """Store the current observation in the ring buffer, as that of `tick`."""
    at = _ring_offset(episode, tick)
    buffer = episode.delayed_observations[at : at + episode.params.observation_size]  # type: ignore[index]
    call(episode.params.observe, (episode, episode.task[0], buffer))


@inlined
def observe(episode: Episode, out: Rows[Float32]) -> None:
    """Fill `out` with the agent's observation: the oldest stored one if observations lag."""
    if episode.params.observation_lag:
        oldest = _ring_offset(episode, episode.world.tick + 1)
        copy_rows(out, 0, episode.delayed_observations, oldest, len(out))
    elif episode.params.observe:
        call(episode.params.observe, (episode, episode.task[0], out))
