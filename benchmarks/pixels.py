"""How fast frames are made, as observations and as video, against Craftax in the same run.

    python benchmarks/pixels.py

Actions are random, and the simulation and resets are included. Craftax's resets are left out: under
`vmap`, its auto-reset makes a new world for every env at every step, which is nearly all its time.
The missions are timed only if `ORESUND_REFERENCE_DIR` is set.
"""

import os
import subprocess
import sys
import warnings
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from timing import SECONDS, heading, random_actions, rates, row

import oresund
from oresund.experiments.replay import encode_video, play_episode
from oresund.tasks import find_task

TASKS = ("pacman", "arena", "stealth", "arrows", "carts")
MISSIONS = ("env_attic", "env_eating", "env_mazerunner", "env_trickyarena", "tutorial_6")
WORLDS, FEW_WORLDS, MANY_WORLDS = 256, 16, 2048
SMALL, MALMO_SIZE = (64, 64), (320, 240)
BRIEFLY = 0.15  # seconds for each sample of a figure that is not compared with Craftax
WARM_UP_STEPS = 10  # so that the worlds of a batch have drifted apart
VIDEO_TICKS = 20


def time_craftax():
    """Steps a second of its 63x63 pixel variant, jitted and vmapped, with the state donated."""
    import jax
    from craftax.craftax_env import make_craftax_env_from_name

    env = make_craftax_env_from_name("Craftax-Classic-Pixels-v1", auto_reset=False)
    settings, key = env.default_params, jax.random.PRNGKey(0)
    begin = jax.jit(jax.vmap(lambda key: env.reset(key, settings)[1]))

    def advance(key, state):
        key, for_actions, for_steps = jax.random.split(key, 3)
        actions = jax.random.randint(for_actions, (WORLDS,), 0, env.num_actions)
        keys = jax.random.split(for_steps, WORLDS)
        frames, state, *_ = jax.vmap(env.step, (0, 0, 0, None))(keys, state, actions, settings)
        return key, state, frames

    state = begin(jax.random.split(key, WORLDS))
    compiled = jax.jit(advance, donate_argnums=1).lower(key, state).compile()

    def step():
        nonlocal key, state
        key, state, frames = compiled(key, state)
        frames.block_until_ready()

    return WORLDS * rates(step)[0]


def craftax_steps():
    """Craftax's steps a second, in another process, so that its threads end before ours run."""
    if not find_spec("craftax"):
        sys.exit("This needs Craftax: pip install jax flax imageio; pip install --no-deps craftax")
    command, on_cpu = [sys.executable, __file__, "craftax"], os.environ | {"JAX_PLATFORMS": "cpu"}
    return float(subprocess.check_output(command, env=on_cpu).split()[-1])


def batch_frames(task, worlds, seconds=BRIEFLY, **options):
    with closing(oresund.make_vec(task, worlds, pixels=SMALL, **options)) as envs:
        envs.reset(seed=0)
        actions = random_actions(envs.action_space)
        for _ in range(WARM_UP_STEPS):
            envs.step(next(actions))
        return worlds * rates(lambda: envs.step(next(actions)), seconds=seconds)[0]


def single_frames(task, size):
    with closing(oresund.make(task, pixels=size)) as env:
        env.reset(seed=0)
        actions = random_actions(env.action_space)

        def step():
            if any(env.step(next(actions))[2:4]):
                env.reset()

        return rates(step, seconds=BRIEFLY)[0]


def video_frames(task):
    """Video frames a second, including rendering, captions and H.264 encoding."""
    replay = play_episode(find_task(task))
    ticks = min(VIDEO_TICKS, len(replay.history))
    return ticks * rates(lambda: encode_video(replay.frames(ticks=slice(ticks))), seconds=1e-3)[0]


def against_craftax():
    peer = craftax_steps()
    heading(f"{WORLDS} worlds, 64x64", "Frames a second", "Against Craftax", "On one thread")
    row("Craftax Classic, 63x63, no resets", peer, 1, "")
    for task in TASKS:
        ours = batch_frames(task, WORLDS, SECONDS)
        row(f"`{task}`", ours, ours / peer, batch_frames(task, WORLDS, threads=1))


def other_sizes():
    batches = (f"{count:,} worlds" for count in (FEW_WORLDS, MANY_WORLDS))
    heading("Frames a second", *batches, "`make`", "`make`, 320x240", "640x360 video")
    for task in TASKS:
        many = (batch_frames(task, count) for count in (FEW_WORLDS, MANY_WORLDS))
        one = (single_frames(task, size) for size in (SMALL, MALMO_SIZE))
        row(f"`{task}`", *many, *one, video_frames(task))


def missions(folder):
    warnings.simplefilter("ignore")  # about the parts of a mission that an env leaves out
    heading("Frames a second", f"{WORLDS} worlds, 64x64", "`make`, 320x240")
    for name in MISSIONS:
        path = folder / f"{name}.xml"
        row(f"`{path.name}`", batch_frames(path, WORLDS), single_frames(path, MALMO_SIZE))


if __name__ == "__main__":
    if sys.argv[1:] == ["craftax"]:
        print(time_craftax())
    else:
        against_craftax()
        other_sizes()
        if reference := os.environ.get("ORESUND_REFERENCE_DIR"):
            missions(Path(reference, "missions", "malmo"))
