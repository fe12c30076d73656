"""Hashes of the built-in tasks' episodes, by the version of each task.

    python tests/tasks/episode_hashes.py

That adds the hashes of new tasks and new versions. It never changes one that is there.
"""

import json
from hashlib import sha256
from pathlib import Path

import numpy as np
from gymnasium.spaces import Box

import oresund
from oresund.tasks import FAMILIES

STORED = Path(__file__).with_suffix(".json")
WORLDS, STEPS = 256, 400  # enough for a rule that matters in one episode of a few hundred
HELD_STEPS = 5  # of a random action, so that agents get somewhere
DECIMALS = 3  # the last bits of a sine can differ between systems
SOME_VARIANTS = {"arena": ("1", "3", "8"), "carts": ("1", "4", "20")}  # they differ only by a count
NO_SUCH_PRESET = {
    ("pacman:ring", "original-tabular"),
    ("pacman:ring-continuous", "original-tabular"),
}


def cases():
    """Each task's name, with a preset."""
    for name, family in FAMILIES.items():
        switched = [f"{family.presets[1]}+{switch}" for switch in family.switches]
        for variant in SOME_VARIANTS.get(name, family.variants):
            presets = [*family.presets, *(switched if variant == family.default_variant else ())]
            pairs = ((f"{name}:{variant}", preset) for preset in presets)
            yield from (pair for pair in pairs if pair not in NO_SUCH_PRESET)


def random_actions(space, bits):
    """From raw bits, since NumPy and Gymnasium may change how they sample."""
    shares = bits.random_raw(space.shape) / 2**64
    if space.dtype.kind == "f":
        return (space.low + shares * (space.high - space.low)).astype(np.float32)
    return (shares * (space.high + 1 if isinstance(space, Box) else space.nvec)).astype(int)


def add_to(digest, *arrays):
    for array in arrays:
        digest.update(np.rint(array * np.float64(10**DECIMALS)).astype("<i8"))


def version_and_hash(name, preset):
    """One world in four follows the task's baseline, if it has one, so that wins are covered."""
    envs, bits, digest = oresund.make_vec(name, WORLDS, preset=preset), np.random.PCG64(0), sha256()
    add_to(digest, envs.reset(seed=0)[0])
    for step in range(STEPS):
        if step % HELD_STEPS == 0:
            actions = random_actions(envs.action_space, bits)
        if "scripted" in envs.task.baselines:
            actions[::4] = envs.scripted_actions()[::4]
        *results, info = envs.step(actions)
        add_to(digest, *results, *(np.nan_to_num(info[key]) for key in sorted(info)))
    return str(envs.task.version), digest.hexdigest()[:16]


def stored_hashes():
    return json.loads(STORED.read_text())


if __name__ == "__main__":
    hashes = stored_hashes()
    for name, preset in cases():
        hashes.setdefault(f"{name} {preset}", {}).setdefault(*version_and_hash(name, preset))
    lines = (f"  {json.dumps(case)}: {json.dumps(hashes[case])}" for case in sorted(hashes))
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
