"""A beam search, in the simulator itself, for a way through a dark maze that no guard notices.

    python tests/tasks/stealth_search.py MAZES

That prints in how many mazes it finds one. It tries random moves and undoes the bad ones, so it
shows what good timing can do, and not what an agent can know. It can miss a way.
"""

import sys
from dataclasses import replace

import numpy as np

import oresund

WORLDS = 256
HELD_TICKS = 8  # of each random walk
PLACES_PER_BLOCK = 1  # of the grid on which one survivor is kept


def has_unseen_win(envs, seed):
    envs.reset(seed=[seed] * envs.num_envs)
    random, simulation = np.random.default_rng(seed), envs.simulation
    while True:
        actions = random.integers(envs.single_action_space.n, size=envs.num_envs)
        alive = np.ones(envs.num_envs, bool)
        for _ in range(HELD_TICKS // envs.task.spec.ticks_per_step):
            *_, terminated, truncated, info = envs.step(actions)
            alive &= simulation.task_states["detections"] == 0
            if "is_success" in info and (alive & info["is_success"]).any():
                return True
            alive &= ~(terminated | truncated)
        if not alive.any():
            return False
        survivors = random.permutation(one_in_each_place(simulation, alive))
        copy_worlds(envs, np.resize(survivors, envs.num_envs))


def one_in_each_place(simulation, alive):
    bodies = simulation.episodes.arrays["living"][alive, 0]
    places = np.floor(np.column_stack([bodies["x"], bodies["z"]]) * PLACES_PER_BLOCK)
    return np.flatnonzero(alive)[np.unique(places, axis=0, return_index=True)[1]]


def copy_worlds(envs, sources):
    whole = envs.snapshot()
    arrays = {name: array[sources] for name, array in whole.arrays.items()}
    envs.restore(replace(whole, heads=whole.heads[sources], arrays=arrays))


if __name__ == "__main__":
    envs, mazes = oresund.make_vec("stealth:dark", WORLDS), int(sys.argv[1])
    unsolved = [seed for seed in range(mazes) if not has_unseen_win(envs, seed)]
    print(f"Won unseen: {mazes - len(unsolved)} of {mazes}. Not found for the seeds {unsolved}.")
