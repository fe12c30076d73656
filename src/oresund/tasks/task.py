"""The `Task` class, and the training settings that several tasks share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gymnasium.spaces import Box

if TYPE_CHECKING:
    from oresund.camera import Camera
    from oresund.sim.build.compiled import CompiledMission
    from oresund.sim.decorators.base import ContentSet
    from oresund.sim.observations.vocabulary import Vocabulary
    from oresund.sim.simulation import Hook, Simulation, TaskSpec
    from oresund.tasks.custom.source import Source
    from oresund.tasks.saved_world import SavedWorld

# A run keeps copies of its task's files under these names, beside its record.
MISSION_FILE, CODE_FILE = "mission.xml", "task.py"
SAVE_FOLDER, INPUTS_FOLDER = "saved-world", "inputs"
RECORD_FILE = "run.json"

# Large batches of worlds and samples make the most of a core. Short rollouts mean many updates.
QUICK_PPO = {
    "num_envs": 1024,
    "rollout_steps": 16,
    "batch_size": 1024,
    "learning_rate": 3e-3,
    "gae_lambda": 0.8,
    "final_entropy_weight": 0.001,
}
QUICK_DQN = {
    "num_envs": 256,
    "steps_per_update": 128,
    "batch_size": 512,
    "dueling": True,
    "n_step": 6,
    "gamma": 0.97,
    "final_learning_rate": 0,
}
# For learning from pixels: so small that a gradient step costs about as much as rendering.
PIXEL_NETWORK = {
    "kind": "conv",
    "patch": 4,
    "channels": (16, 32, 32),
    "stride": 2,
    "hidden": (128,),
}
PIXEL_PPO = {"network": PIXEL_NETWORK, "num_envs": 64, "batch_size": 256, "steps": 5_000_000}
PIXEL_DQN = {"network": PIXEL_NETWORK, "num_envs": 16, "batch_size": 64, "buffer_size": 20_000}
# For chasers that are large in the picture. Memory keeps track of those that are out of view.
RECURRENT_PIXEL_PPO = {
    "network": {**PIXEL_NETWORK, "downscale": 2, "channels": (16,), "hidden": (128, 128)},
    "memory": 64,
    "num_envs": 128,
    "rollout_steps": 16,
    "batch_size": 512,
    "epochs": 1,
    "learning_rate": 2e-3,
    "gamma": 0.97,
    "gae_lambda": 0.85,
    "final_entropy_weight": 0.001,
    "steps": 4_000_000,
}


@dataclass(frozen=True, kw_only=True)
class Task:
    """A mission, the kernels that make it a learning problem, and how it is best learned."""

    name: str
    preset: str
    version: int
    """Rises whenever the same seed and actions would give another episode."""
    source: Source | None = None
    """A user's Python file. It must precede `spec`, whose kernels are unpickled from it."""
    compiled: CompiledMission
    spec: TaskSpec
    observation_space: Box = field(default_factory=lambda: Box(0, 0, (0,)))
    """This and the spec's `observe` and `observation_size` are set together."""
    observation_names: tuple[str, ...] = ()
    """The name of each number, for an observation that is derived from a mission."""
    observation_arrays: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For any other, the name and shape of each of its parts, in order."""
    dict_observations: bool = False
    action_mask: Hook | None = None
    """A hook that writes 1 for each action that is allowed, and 0 for the rest."""
    functions: frozenset[str] = frozenset()
    """The names of the NumPy functions that `source` defines."""
    metrics: tuple[str, ...] = ()
    """Fields of the task's state record that an episode's last step reports in `info`."""
    scripted: Mapping[str, Hook] = field(default_factory=dict)
    """Scripted baselines. Each is a hook that fills in an action, and may see the whole world."""
    parameters: Mapping[str, float] = field(default_factory=dict)
    """Numbers that a user can change. One that is also in `spec.settings` is changed there too."""
    learner: str = "ppo"
    training: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each learner, the settings that differ from its defaults."""
    pixel_ppo: Mapping[str, Any] = field(default_factory=dict)
    """For learning from pixels, the settings that differ from `PIXEL_PPO`."""
    published_success: float | None = None
    camera: Camera | None = None
    """The `follow` camera, if the usual one would not show the task well."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """For `oresund play`, in place of the mission's: keys by pygame's names, and their commands."""
    act_extends_actions: bool = False
    """Whether the `act` hook is part of the task's own actions, and so must not run with others."""
    beyond_xml: str = ""
    """What the reset hook sets up that an exported mission lacks."""
    real_game_setup: Callable[[Simulation], Iterator[list[str]]] | None = None
    """Sets that up in a real game: it yields each tick's slash commands, and may read the world."""
    mission_file: Path | None = None
    files: Mapping[str, bytes] = field(default_factory=dict)
    """What a user's task was read from, by the names that a run gives its copies."""
    input_digests: Mapping[str, str] = field(default_factory=dict)
    """The digests of the modules and data files that its Python file read, by relative paths."""
    input_copies: Mapping[str, bytes] = field(default_factory=dict)
    save: SavedWorld | None = None
    initial_vocabulary: Vocabulary | None = None
    """What a user's task begins with, which its actions widen. None for a run's, which is fixed."""
    drawn: ContentSet | None = None
    """What the `reset` hook of a user's task adds."""
    judged_by_mission: bool = False
    """Whether the mission's endings define a win, rather than the task's own code."""

    @property
    def digests(self) -> dict[str, str]:
        """The digest of everything that a user's task is read from."""
        files = {name: sha256(content).hexdigest() for name, content in self.files.items()}
        inputs = {f"{INPUTS_FOLDER}/{name}": each for name, each in self.input_digests.items()}
        return files | inputs | ({SAVE_FOLDER: self.save.digest} if self.save else {})

    def has_goal(self, role: int = 0) -> bool:
        """Whether a win is defined for this agent. If not, it has no success rate."""
        return bool(self.compiled.rules.wins(role)) or self.judges(role)

    def judges(self, role: int) -> bool:
        """Whether its own code tells this agent's wins. A `score` hook judges only the first."""
        has_won = self.source is not None and self.source.get("won") is not None
        return has_won or (role == 0 and not self.judged_by_mission)

    @property
    def baselines(self) -> tuple[str, ...]:
        """The names of the scripted policies."""
        return tuple(self.scripted)


def pixel_training(task: Task) -> Mapping[str, Mapping[str, Any]]:
    """For PPO and DQN, the settings for learning from pixels that differ from their defaults."""
    return {"ppo": {**PIXEL_PPO, **task.pixel_ppo}, "dqn": PIXEL_DQN}
