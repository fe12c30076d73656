"""A beam search, in the simulator itself, for a way through a dark maze.

    python tests/tasks/stealth_search.py MAZES

That prints in how many mazes it finds one, and in how many no guard notices. It tries every move
and undoes the bad ones, so it shows what good timing can do, and not what an agent can know.
"""

import sys
from dataclasses import replace

import numpy as np

import oresund

WORLDS = 256
HELD_TICKS = 8  # of each random walk
PLACES_PER_BLOCK = 1  # of the grid on which one survivor is kept


def has_win(envs, seed, unseen):
    envs.reset(seed=[seed] * envs.num_envs)
    random, simulation = np.random.default_rng(seed), envs.simulation
    while True:
        actions = random.integers(envs.single_action_space.n, size=envs.num_envs)
        alive = np.ones(envs.num_envs, bool)
        for _ in range(HELD_TICKS // envs.task.spec.ticks_per_step):
            *_, terminated, truncated, info = envs.step(actions)
            if unseen:
                alive &= simulation.task_states["detections"] == 0
            if "is_success" in info and (alive & info["is_success"]).any():
                return True
            alive &= ~(terminated | truncated)
        if not alive.any():
            return False
        copy_worlds(envs, np.resize(one_in_each_place(simulation, alive), envs.num_envs))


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
    seen = [seed for seed in range(mazes) if not has_win(envs, seed, unseen=True)]
    lost = [seed for seed in seen if not has_win(envs, seed, unseen=False)]
    print(f"Of {mazes} mazes: {mazes - len(lost)} won, {mazes - len(seen)} unseen. Lost: {lost}.")
