"""Pac-Man: collect every diamond in a maze before the zombie catches you."""

import math
from dataclasses import replace

import numpy as np
from gymnasium.spaces import Box

from oresund import mission as xml
from oresund.sim.actions import Choices
from oresund.sim.setting import compile_mission
from oresund.sim.simulation import Script
from oresund.tasks.pacman import maze, rules, views
from oresund.tasks.pacman.baseline import scripted
from oresund.tasks.task import Task

VERSION = 1
TICKS_PER_STEP = 6
MOVES = ("move 1", "turn 1", "turn -1")
PUBLISHED_MOVES = (*MOVES, "move 1.5")  # only the sign counts, so the last is the first again
PUBLISHED_SUCCESS = {"map1": 0.48}  # over its last 100 training episodes

DIAMONDS = xml.RewardForCollectingItem(
    items=(xml.RewardItem(type=("diamond",), reward=rules.DIAMOND_REWARD),)
)
PUBLISHED_WALLS = xml.RewardForTouchingBlockType(
    blocks=(xml.RewardBlock(type=("cobblestone",), reward=-10),)
)

TRAINING = {
    "ppo": {"num_envs": 2048, "steps": 12_000_000, "learning_rate": 3e-3},
}
PUBLISHED_TRAINING = {
    "ppo": {
        "num_envs": 1,
        "steps": 100_000,
        "network": {"kind": "conv"},
        "rollout_steps": 4000,
        "epochs": 30,
        "batch_size": 128,
        "learning_rate": 5e-5,
        "final_learning_rate": None,
        "gae_lambda": 1.0,
        "clip": 0.3,
        "kl_weight": 0.2,
        "value_clip": 10.0,
        "value_weight": 1.0,
        "entropy_weight": 0.0,
        "max_gradient_norm": None,
        "scale_rewards": False,
    },
}


def build(variant: str, preset: str) -> Task:
    """`empty` is the first maze without its zombie."""
    number = int(variant == "map2")
    script = Script(
        state=rules.Game,
        settings={
            "maze": number,
            "haunted": variant != "empty",
            "total": len(maze.cells(number, "o")),
        },
        actions=Choices((MOVES,)),
        ticks_per_step=TICKS_PER_STEP,
        max_steps=maze.MAX_STEPS,
        observation_size=views.VIEW_SIZE,
        reset=rules.reset,
        act=views.remember_zombie,
        watch=rules.watch,
        score=rules.score,
        observe=views.observe,
    )
    original = preset == "original"
    if original:
        script = replace(
            script,
            actions=Choices((PUBLISHED_MOVES,)),
            observation_size=math.prod(views.PICTURE_SHAPE),
            score=rules.score_as_published,
            observe=views.observe_as_published,
        )
        mission = maze.mission(number, views.RADIUS, (DIAMONDS, PUBLISHED_WALLS))
        space = Box(-2, 1, views.PICTURE_SHAPE, np.float32)
    else:
        mission = maze.mission(number, 2 * maze.EDGE, (DIAMONDS,))
        space = Box(-2, 5, (views.VIEW_SIZE,), np.float32)
    return Task(
        name=f"pacman:{variant}",
        preset=preset,
        version=VERSION,
        setting=compile_mission(mission),
        script=script,
        observation_space=space,
        metrics=("diamonds", "caught"),
        scripted={"scripted": scripted},
        training=PUBLISHED_TRAINING if original else TRAINING,
        published_success=PUBLISHED_SUCCESS.get(variant),
    )
