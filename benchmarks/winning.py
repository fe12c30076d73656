"""Seconds of training until the greedy policy wins 95% of unseen episodes: ours and SB3's.

    python benchmarks/winning.py [TASK ...] [--seeds 1 2 3] [--processor] [--limit SECONDS]

Oresund trains with each task's defaults, to the end of their budget at most. Stable-Baselines3
trains on the same task through the batched adapter, for at most ten times as long. The clock covers
making the envs and the learner, and training. It leaves out imports, compiling and the evaluations,
which come whenever the time has grown by a tenth.
"""

import argparse
import math
import time
from contextlib import closing, contextmanager
from functools import partial
from statistics import median_high
from typing import NamedTuple

from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize
from timing import heading, rounded, row
from torch import nn

import oresund
from oresund.envs.sb3 import make_vec_env
from oresund.experiments.config import RunConfig
from oresund.experiments.scoring import first_evaluation_world, first_training_world, score
from oresund.experiments.training import learner_for

TASKS = ("pacman", "arena:3", "stealth", "arrows:4", "carts")
GOAL, EPISODES = 0.95, 1000
FEW_EPISODES, MARGIN = 100, 0.06  # a policy this far short over a few skips the full test
GROWTH = 1.1  # of the training time, between evaluations
PATIENCE, LIMIT = 10, 150  # SB3 is stopped at this many times our time, or seconds

# PPO behind `VecNormalize`, tuned as ours is: many envs, short rollouts and large steps.
SB3 = {
    "n_envs": 256,
    "n_steps": 8,
    "batch_size": 512,
    "n_epochs": 2,
    "learning_rate": 5e-3,
    "gamma": 0.95,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "policy_kwargs": {"net_arch": [64, 64], "activation_fn": nn.ReLU},
}
SB3_BY_TASK = {
    "carts": {"n_steps": 16, "gamma": 0.99, "gae_lambda": 0.5, "ent_coef": 0.1},
    "stealth": {
        "n_envs": 1024,
        "n_steps": 16,
        "batch_size": 1024,
        "learning_rate": 3e-3,
        "annealing_steps": 18_000_000,
        "gamma": 0.98,
        "ent_coef": 0.004,
        "policy_kwargs": {"net_arch": [128, 128], "activation_fn": nn.ReLU},
    },
}
SB3_STOCK = {"n_envs": 8}


class Result(NamedTuple):
    """Where training stood when it reached a goal, or was stopped short of it."""

    missed: bool
    seconds: float
    steps: int
    rate: float

    def __str__(self):
        if self.missed:
            return f"over {rounded(self.seconds)} ({self.rate:.1%} by then)"
        return rounded(self.seconds)


@contextmanager
def ours(task, seed):
    """Two functions: one trains for an iteration and counts the steps, and one gives the policy."""
    with learner_for(RunConfig.of(task, seed=seed)) as (learner, _):
        yield lambda: learner.advance().steps, learner.policy


@contextmanager
def theirs(task, seed, n_envs, annealing_steps=math.inf, **settings):
    with closing(VecNormalize(make_vec_env(task, n_envs))) as envs:
        model = PPO("MlpPolicy", envs, seed=seed, device="cpu", **settings)
        # Its own schedules would start afresh with each call of `learn`.
        model.lr_schedule = lambda _: (
            model.learning_rate * max(1 - model.num_timesteps / annealing_steps, 0)
        )
        envs.gamma = model.gamma
        envs.seed(first_training_world(seed, n_envs))

        def advance():
            return model.learn(1, reset_num_timesteps=False, log_interval=None).num_timesteps

        def act(observations):
            return model.predict(envs.normalize_obs(observations), deterministic=True)[0]

        yield advance, lambda: act


class Evaluator:
    """Scores policies on the episodes that a stored run is evaluated on."""

    def __init__(self, task):
        self._few, self._all = (oresund.make_vec(task, size) for size in (FEW_EPISODES, EPISODES))

    def rate(self, policy, wanted):
        """The win rate over all episodes, or over a few if those are well short of `wanted`."""
        rate = self._play(self._few, policy)
        return rate if rate < wanted - MARGIN else self._play(self._all, policy)

    def _play(self, envs, policy):
        first_world = first_evaluation_world(0, envs.num_envs)
        return score(envs, lambda *_: policy, first_world, envs.num_envs).success.value


def time_to_goals(contender, evaluator, options, max_seconds=math.inf, max_steps=math.inf):
    """Train once, and yield a result for each of the goals."""
    clock, goals = time.process_time if options.processor else time.perf_counter, options.goals[:]
    start, seconds, due = clock(), 0.0, 0.0
    with contender as (advance, policy):
        while goals:
            steps = advance()
            seconds += clock() - start
            last = seconds >= max_seconds or steps >= max_steps
            if last or seconds >= due:
                rate, due = evaluator.rate(policy(), 0 if last else goals[0]), seconds * GROWTH
                while goals and (last or rate >= goals[0]):
                    yield Result(rate < goals.pop(0), seconds, steps, rate)
            start = clock()


def medians(runs):
    """For each goal, the middle one of the seeds' results. A miss ranks after any hit."""
    return [median_high(results) for results in zip(*map(list, runs), strict=True)]


def warm_up(*contenders):
    for contender in contenders:
        with contender as (advance, _):
            advance()


def compare(task, options):
    settings = SB3_STOCK if options.stock else SB3 | SB3_BY_TASK.get(task.partition(":")[0], {})
    timed = partial(time_to_goals, evaluator=Evaluator(task), options=options)
    warm_up(ours(task, 0), theirs(task, 0, **SB3))
    budget = RunConfig.of(task).settings.steps
    owns = medians(timed(ours(task, seed), max_steps=budget) for seed in options.seeds)
    limit = min(options.patience * owns[-1].seconds, options.limit)
    peers = medians(
        timed(theirs(task, seed, **settings), max_seconds=limit) for seed in options.seeds
    )
    for goal, own, peer in zip(options.goals, owns, peers, strict=True):
        ratio = "" if own.missed else "over " * peer.missed + rounded(peer.seconds / own.seconds)
        row(f"`{task}`", f"{goal:.0%}", str(own), own.steps, str(peer), peer.steps, ratio)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("tasks", nargs="*", default=TASKS, help=f"unless given: {', '.join(TASKS)}")
    add("--seeds", type=int, nargs="+", default=[1], help="the median seed is shown")
    add("--goals", type=float, nargs="+", default=[GOAL], help="win rates, each with a row")
    add("--processor", action="store_true", help="count processor time: for one thread")
    add("--patience", type=float, default=PATIENCE, help="times our time that SB3 is given")
    add("--limit", type=float, default=LIMIT, help="the most seconds that SB3 is given")
    add("--stock", action="store_true", help="leave SB3's settings at its defaults, with 8 envs")
    options = parser.parse_args()
    options.goals.sort()
    heading("Task", "Wins", "Oresund, seconds", "Steps", "SB3, seconds", "Steps", "Ratio")
    for task in options.tasks:
        compare(task, options)


if __name__ == "__main__":
    main()
