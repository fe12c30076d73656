"""The stealth maze: find the way through a new maze each time, past lava and guards."""

from dataclasses import replace
from typing import Any, NamedTuple

from oresund.camera import Camera
from oresund.sim.build.compiled import compile_mission
from oresund.sim.commands.actions import DiscreteActions
from oresund.sim.simulation import TaskSpec
from oresund.tasks.catalogue import FAMILIES, split_preset
from oresund.tasks.stealth import controls, maze, observations, rules, sight
from oresund.tasks.task import QUICK_DQN, QUICK_PPO, Task

VERSION = 3
METRICS = ("caught", "burnt", "detections", "detour", "shortest", "straight")
CAMERA = Camera(distance=8, pitch=55, field_of_view=60)

PPO = {**QUICK_PPO, "entropy_weight": 0.004}
# Getting past guards takes so long to learn that SOAP repays its dearer steps.
COMPLEX_PPO = {
    **PPO,
    "optimiser": "soap",
    "learning_rate": 5e-3,
    "batch_size": 4096,
    "gae_lambda": 0.75,
    "entropy_weight": 0.02,
    "final_entropy_weight": 0.002,
    "steps": 40_000_000,
}
DARK_PPO = {
    **COMPLEX_PPO,
    "memory": 64,
    "rollout_steps": 32,
    "epochs": 1,
    "gamma": 0.97,
    "gae_lambda": 0.6,
    "entropy_weight": 0.015,
    "final_entropy_weight": 0.001,
    "steps": 35_000_000,
}


class Variant(NamedTuple):
    """What a maze has in it, and how PPO learns it."""

    side: int  # rooms
    has_lava: bool
    guards: int
    ppo: dict[str, Any]
    winding: float = 1
    dark: bool = False


VARIANTS = {
    "simple": Variant(4, False, 0, PPO | {"steps": 5_000_000}),
    "lava": Variant(4, True, 0, PPO | {"steps": 5_000_000}),
    "guards": Variant(4, False, 2, PPO | {"steps": 12_000_000}),
    "complex": Variant(5, True, 3, COMPLEX_PPO, winding=1.8),
    "dark": Variant(5, True, 3, DARK_PPO, winding=1.8, dark=True),
}


def build(variant: str, preset: str) -> Task:
    """The published presets differ by five switches: `original` has them all on."""
    side, has_lava, guards, ppo, winding, dark = VARIANTS[variant]
    spec = TaskSpec(
        state=rules.StealthState,
        settings={
            "maze.side": side,
            "maze.has_lava": has_lava,
            "maze.dark": dark,
            "maze.guards": guards,
            "maze.winding": winding,
        },
        actions=controls.ACTIONS,
        ticks_per_step=2,
        reset=rules.reset,
        watch=rules.watch,
        score=rules.score,
    )
    training = {"ppo": ppo, "dqn": {**QUICK_DQN, "steps": 2_000_000}}
    observation = observations.DEFAULT
    if preset != "default":
        base, changes = split_preset(preset)
        on = dict.fromkeys(FAMILIES["stealth"].switches, base == "original") | changes
        spec, training = _as_published(spec, on), {"dqn": _published_learner(on)}
        observation = observations.ENHANCED if on["senses"] else observations.BASELINE
    elif dark:
        spec, observation = _in_the_dark(spec), sight.OBSERVATION
    task = Task(
        name=f"stealth:{variant}",
        preset=preset,
        version=VERSION,
        compiled=compile_mission(maze.mission(side, dark)),
        spec=spec,
        metrics=(*METRICS, "unseen") if dark else METRICS,
        camera=CAMERA,
        act_extends_actions=True,
        scripted={
            "scripted": controls.take_shortest_path,
            "head-for-goal": controls.head_for_goal,
            "follow-wall": controls.follow_wall,
        },
        learner="ppo" if preset == "default" else "dqn",
        training=training,
    )
    return observation.given_to(task)


def _in_the_dark(spec: TaskSpec) -> TaskSpec:
    return replace(
        spec,
        actions=controls.DARK_ACTIONS,
        ticks_per_step=4,
        act=controls.face_the_way,
        score=rules.score_in_the_dark,
    )


def _as_published(spec: TaskSpec, on: dict[str, bool]) -> TaskSpec:
    return replace(
        spec,
        settings={**spec.settings, "shaped": on["shaping"]},
        actions=DiscreteActions(
            (controls.ENHANCED_ACTIONS if on["moves"] else controls.BASELINE_ACTIONS,)
        ),
        score=rules.score_as_published,
    )


def _published_learner(on: dict[str, bool]) -> dict[str, Any]:
    """Sizes, first and last epsilon and the action weights are ours: the write-up gives none."""
    actions = len(controls.ENHANCED_ACTIONS if on["moves"] else controls.BASELINE_ACTIONS)
    return {
        "num_envs": 1,
        "steps": 150_000,
        "network": {"hidden": (128, 128, 64) if on["depth"] else (64, 64)},
        "prioritised": on["priorities"],
        "learning_rate": 0.001,
        "gamma": 0.99,
        "loss": "squared",
        "batch_size": 32,
        "warmup_steps": 32,
        "steps_per_update": 1,
        "target_refresh": "episodes",
        "target_period": 10,
        "double": False,
        "n_step": 1,
        "exploration": "exponential",
        "epsilon_decay": 0.995,
        "final_epsilon": 0.05,
        "action_weights": (actions - 1, *(1,) * (actions - 1)),  # forward half of the time
    }
