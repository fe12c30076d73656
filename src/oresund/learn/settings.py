"""Every setting of every learner, with its meaning, range and default. Needs no PyTorch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from oresund.errors import OresundError, unknown_name
from oresund.learn.checked import Checked, Range

Count = Annotated[int, Range(1)]
Index = Annotated[int, Range(0)]
Width = Annotated[int, Range(1, 16_384)]
Share = Annotated[float, Range(0, 1)]
Part = Annotated[float, Range(0, 1, above_low=True)]
Number = Annotated[float, Range(-1e30, 1e30)]
Weight = Annotated[float, Range(0)]
Positive = Annotated[float, Range(0, above_low=True)]
Course = Literal["constant", "linear", "exponential"]

DEVICES = ("auto", "cpu", "cuda", "mps")


def merged_tables(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, and tables inside them are merged in the same way."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            both_tables = isinstance(value, Mapping) and isinstance(merged.get(name), Mapping)
            merged[name] = merged_tables(merged[name], value) if both_tables else value
    return merged


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Checked):
    """The trunk that turns observations into features. The learner adds a linear head."""

    kind: Literal["mlp", "conv"] = "mlp"
    """`conv` takes observations shaped (channels, height, width), or pictures of bytes."""
    hidden: tuple[Width, ...] | None = None
    """Units of each dense layer. Unless set: 128 and 128 in `mlp`, none after convolutions."""
    channels: tuple[Width, ...] = (32, 32, 32)
    """Output channels of each 3x3 convolution, in `conv`."""
    stride: Annotated[int, Range(1, 3)] = 1
    """Stride of every convolution: 1 keeps the picture's size, 2 halves it at each layer."""
    patch: Annotated[int, Range(2, 16)] | None = None
    """If set, the first convolution reads squares of this side, which do not overlap."""
    activation: Literal["relu", "tanh"] = "relu"
    """The function after every layer of the trunk."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hidden is None:
            object.__setattr__(self, "hidden", (128, 128) if self.kind == "mlp" else ())


@dataclass(frozen=True, kw_only=True)
class Settings(Checked):
    """What every learner has. A step is one action taken in one env; a reset is not a step."""

    num_envs: Count = 256
    """Envs stepped together."""
    steps: Count = 1_000_000
    """Steps to train for, over all envs. Annealing is spread over them."""

    @classmethod
    def from_layers(cls, *layers: Mapping[str, Any]) -> Self:
        """Build from mappings, such as a preset and then a user's changes. Later ones win."""
        return cls.from_mapping(merged_tables(*layers))


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(Settings):
    """What the learners that train a network have."""

    gamma: Share = 0.99
    """Discount per step."""
    network: NetworkSettings = field(default_factory=NetworkSettings)
    """The trunk. A module passed to the learner takes its place."""
    batch_size: Count
    """Samples in each gradient step."""
    learning_rate: Positive = 1e-3
    """Adam's step size at the start."""
    final_learning_rate: Weight | None = None
    """If set, the step size moves linearly to this by the last step."""
    max_gradient_norm: Positive | None = 0.5
    """If set, a longer gradient is scaled down to this length."""
    normalise_observations: bool = False
    """Standardise each input by its running mean and deviation."""
    device: str = "auto"
    """`cpu`, `cuda`, `cuda:N` or `mps`; `auto` takes a CUDA GPU if there is one."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """Number format of the trunk in training; `auto` takes bfloat16 where that is faster."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.device not in DEVICES and not re.fullmatch(r"cuda:[0-9]{1,2}", self.device):
            raise OresundError(unknown_name("device", self.device, DEVICES))


@dataclass(frozen=True, kw_only=True)
class PPOSettings(NeuralSettings):
    """Proximal policy optimisation (Schulman et al., 2017)."""

    final_learning_rate: Weight | None = 0.0
    """If set, the step size moves linearly to this by the last step."""
    rollout_steps: Count = 32
    """Steps that each env takes between updates."""
    epochs: Count = 2
    """Passes over each rollout."""
    batch_size: Count = 2048
    """Samples in each gradient step."""
    gae_lambda: Share = 0.95
    """How far advantages look ahead: 0 is one step, 1 is the whole return."""
    clip: Positive = 0.2
    """How far from 1 an action's probability ratio can move and still gain."""
    value_clip: Positive | None = None
    """If set, how far a value can move from the rollout's estimate and still gain."""
    value_weight: Weight = 0.5
    """Weight of the value's mean squared error in the loss."""
    entropy_weight: Weight = 0.01
    """Weight of the entropy bonus at the start."""
    final_entropy_weight: Weight | None = None
    """If set, the entropy weight moves linearly to this by the last step."""
    kl_weight: Weight = 0.0
    """First weight of the penalty on divergence from the rollout's policy; 0 is no penalty."""
    kl_target: Positive = 0.01
    """The divergence per update that the penalty's weight adapts to hold."""
    normalise_advantages: bool = True
    """Standardise the advantages of each rollout."""
    scale_rewards: bool = True
    """Divide rewards by the running deviation of the discounted return."""


@dataclass(frozen=True, kw_only=True)
class ExplorationSettings(Settings):
    """What the learners that explore by random actions have."""

    exploration: Course = "linear"
    """How the chance of a random action moves from `epsilon` to `final_epsilon`."""
    epsilon: Share = 1.0
    """Chance of a random action at the start."""
    final_epsilon: Share = 0.02
    """Chance of a random action once `linear` or `exponential` exploration has run its course."""
    exploration_share: Part = 0.2
    """Share of `steps` that `linear` exploration takes."""
    epsilon_decay: Share = 0.995
    """Factor on epsilon per step in `exponential` exploration."""
    action_weights: tuple[Weight, ...] | None = None
    """If set, the relative chance of each action when acting at random."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action_weights is not None and not any(self.action_weights):
            raise OresundError("action_weights must hold a weight above 0.")


@dataclass(frozen=True, kw_only=True)
class DQNSettings(ExplorationSettings, NeuralSettings):
    """Deep Q-learning (Mnih et al., 2015), with a switch for each common extension."""

    num_envs: Count = 64
    """Envs stepped together."""
    max_gradient_norm: Positive | None = 10.0
    """If set, a longer gradient is scaled down to this length."""
    batch_size: Count = 256
    """Samples in each gradient step."""
    buffer_size: Count = 100_000
    """Transitions kept for replay."""
    warmup_steps: Annotated[int, Range(0)] = 1000
    """Steps before the first gradient step."""
    steps_per_update: Positive = 64.0
    """Steps for each gradient step; 0.25 makes four gradient steps after every step."""
    target_refresh: Literal["steps", "episodes", "none"] = "steps"
    """What `target_period` counts. With `none` the trained network gives its own targets."""
    target_period: Count = 4000
    """Steps or episodes between refreshes of the target network."""
    target_mix: Part = 1.0
    """Share of the trained network that a refresh mixes in: 1 is a copy, less is soft."""
    double: bool = True
    """The trained network picks the next action and the target network values it."""
    dueling: bool = False
    """Q is a state's value plus an action's advantage."""
    n_step: Annotated[int, Range(1, 100)] = 3
    """Rewards summed before a target bootstraps."""
    prioritised: bool = False
    """Replay transitions more often the larger their last error."""
    priority_exponent: Share = 0.6
    """Alpha: 0 draws uniformly, 1 in proportion to the error."""
    importance_exponent: Share = 0.4
    """Beta at the start: how much of the draw's bias is undone. It rises to 1 by the last step."""
    loss: Literal["huber", "squared"] = "squared"
    """Huber's loss is linear beyond an error of 1, so it needs Q-values of about that size."""
    reward_scale: Positive = 1.0
    """Factor on rewards. Reported returns are not scaled."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.buffer_size < self.num_envs:
            raise OresundError(f"buffer_size must be at least num_envs, {self.num_envs:,}.")


@dataclass(frozen=True, kw_only=True)
class TableSettings(Settings):
    """What the tabular learners have: how an observation becomes a state."""

    inputs: tuple[Index, ...] | None = None
    """If set, the indices in the flattened observation of the numbers that make up a state."""
    resolution: Positive | None = None
    """If set, each number is rounded down to a multiple of this."""
    max_states: Count = 1_000_000
    """Training stops with an error when it has met more states."""


@dataclass(frozen=True, kw_only=True)
class QSettings(TableSettings, ExplorationSettings):
    """Tabular Q-learning and SARSA."""

    initial_value: Number = 0.0
    """Every action's value in a new state. One above the true values makes it try them all."""
    alpha: Part = 0.1
    """Share of its error that a value moves by, at the start."""
    alpha_schedule: Literal[Course, "visits"] = "constant"
    """How that moves to `final_alpha`. With `visits`, each action in each state has its own."""
    final_alpha: Share = 0.0
    """Where alpha stops."""
    alpha_share: Part = 1.0
    """Share of `steps` that a `linear` alpha takes."""
    alpha_decay: Share = 0.99999
    """Factor on an `exponential` alpha per step."""
    visit_exponent: Part = 0.7
    """With `visits`, an action's nth update takes `alpha / n**visit_exponent`."""
    gamma: Share = 0.99
    """Discount per step, at the start."""
    gamma_schedule: Course = "constant"
    """How that moves to `final_gamma`."""
    final_gamma: Share = 0.99
    """Where gamma stops."""
    gamma_share: Part = 1.0
    """Share of `steps` that a `linear` gamma takes."""
    gamma_decay: Share = 0.99999
    """Factor per step on what a rising `exponential` gamma lacks of 1."""
    epsilon_decay: Share = 0.99999
    """Factor on epsilon per step in `exponential` exploration."""


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(TableSettings):
    """A hand-made rule that scores the states in which to commit."""

    num_envs: Count = 1
    """Envs stepped together."""
    steps: Count = 100_000
    """Steps to train for, over all envs."""
    mirror: bool = True
    """A success also counts for the state with every number negated."""
    nonzero_input: Index | None = None
    """If set, an untried state is not tried while the observation has 0 at this index."""
