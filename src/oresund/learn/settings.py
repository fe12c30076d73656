"""Every setting of every learner, with its meaning, range and default. Needs no PyTorch."""

import re
from collections.abc import Mapping
from dataclasses import field
from typing import Annotated, Any, Literal

from oresund.errors import OresundError
from oresund.validation import Range, Validated, require_known

Count = Annotated[int, Range(1)]
Whole = Annotated[int, Range(0)]
Width = Annotated[int, Range(1, 16_384)]
Units = Annotated[int, Range(0, 16_384)]
Frames = Annotated[int, Range(1, 64)]
Fraction = Annotated[float, Range(0, 1)]
PositiveFraction = Annotated[float, Range(0, 1, above_low=True)]
Number = Annotated[float, Range(-1e30, 1e30)]
Weight = Annotated[float, Range(0)]
Positive = Annotated[float, Range(0, above_low=True)]
ScheduleKind = Literal["constant", "linear", "exponential"]
OptimiserKind = Literal["adam", "soap"]

DEVICES = ("auto", "cpu", "cuda", "mps")


def merged_tables(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, and tables inside them are merged in the same way."""
    merged: dict[str, Any] = {}
    for layer in layers:
        for name, value in layer.items():
            both_tables = isinstance(value, Mapping) and isinstance(merged.get(name), Mapping)
            merged[name] = merged_tables(merged[name], value) if both_tables else value
    return merged


class NetworkSettings(Validated):
    """The trunk that turns observations into features. The learner adds a linear head."""

    kind: Literal["mlp", "conv"] = "mlp"
    """`conv` takes observations shaped (channels, height, width), or pictures of bytes."""
    hidden: tuple[Width, ...] | None = None
    """Units of each dense layer. Unless set: 128 and 128 in `mlp`, none after convolutions."""
    channels: tuple[Width, ...] = (32, 32, 32)
    """Output channels of each 3x3 convolution, in `conv`."""
    stride: Annotated[int, Range(1, 3)] = 1
    """Stride of every convolution: 1 keeps the image's size, 2 halves it at each layer."""
    patch: Annotated[int, Range(2, 16)] | None = None
    """If set, the first convolution reads squares of this side, which do not overlap."""
    downscale: Annotated[int, Range(1, 16)] = 1
    """Pictures are shrunk by this factor before they are stored, by averaging squares."""
    embedding: Width = 8
    """Numbers in the vector that is learned for each id in a `Dict`."""
    activation: Literal["relu", "tanh"] = "relu"
    """The function after every layer of the trunk."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hidden is None:
            object.__setattr__(self, "hidden", (128, 128) if self.kind == "mlp" else ())


class Settings(Validated):
    """The settings of every learner. A step is one action in one env; a reset is not a step."""

    num_envs: Count = 256
    """Envs stepped together."""
    steps: Count = 1_000_000
    """Steps to train for, over all envs. Annealing is spread over them."""


class NeuralSettings(Settings):
    """The settings that PPO and DQN share."""

    gamma: Fraction = 0.99
    """Discount per step."""
    network: NetworkSettings = field(default_factory=NetworkSettings)
    """The trunk. A module passed to the learner takes its place."""
    frame_stack: Frames = 1
    """How many of the episode's latest observations the network sees at once."""
    action_masks: bool = True
    """Never take an action that the env's `info["action_mask"]` rules out."""
    rnd_weight: Weight = 0.0
    """The exploration bonus for average novelty, in the env's units of reward; 0 is no bonus."""
    batch_size: Count
    """Minibatch size."""
    optimiser: OptimiserKind = "adam"
    """`soap` is Adam in the eigenbases of each matrix's gradient. A step gains and costs more."""
    learning_rate: Positive = 1e-3
    """The optimiser's step size at the start."""
    final_learning_rate: Weight | None = None
    """If set, the step size moves linearly to this by the last step."""
    max_gradient_norm: Positive | None = 0.5
    """If set, the gradient is clipped to this norm."""
    normalise_observations: bool = False
    """Standardise each input by its running mean and deviation."""
    device: str = "auto"
    """`cpu`, `cuda`, `cuda:N` or `mps`; `auto` takes a CUDA GPU if there is one."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The trunk's dtype in training; `auto` takes bfloat16 where that is faster."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"cuda:[0-9]{1,2}", self.device):
            require_known("device", [self.device], DEVICES)


class PPOSettings(NeuralSettings):
    """Proximal policy optimisation (Schulman et al., 2017)."""

    final_learning_rate: Weight | None = 0.0
    memory: Units = 0
    """Units of an LSTM, which is trained on whole rollouts; 0 is none."""
    rollout_steps: Count = 32
    """Steps that each env takes between updates."""
    epochs: Count = 2
    """Passes over each rollout."""
    batch_size: Count = 2048
    gae_lambda: Fraction = 0.95
    """GAE's lambda: 0 is the one-step TD error, 1 is the whole return."""
    clip: Positive = 0.2
    """The surrogate clips an action's probability ratio to within this of 1."""
    value_clip: Positive | None = None
    """If set, the value loss clips a value to within this of the rollout's estimate."""
    value_weight: Weight = 0.5
    """Weight of the value's mean squared error in the loss (`vf_coef`)."""
    entropy_weight: Weight = 0.01
    """Weight of the entropy bonus at the start (`ent_coef`)."""
    final_entropy_weight: Weight | None = None
    """If set, the entropy weight moves linearly to this by the last step."""
    kl_weight: Weight = 0.0
    """Initial weight of the KL penalty against the rollout's policy; 0 is no penalty."""
    kl_target: Positive = 0.01
    """The KL divergence per update that the penalty's weight adapts to hold."""
    normalise_advantages: bool = True
    """Standardise the advantages of each rollout."""
    scale_rewards: bool = True
    """Divide rewards by the running deviation of the discounted return."""


class ExplorationSettings(Settings):
    """The settings of epsilon-greedy exploration."""

    exploration: ScheduleKind = "linear"
    """How the chance of a random action moves from `epsilon` to `final_epsilon`."""
    epsilon: Fraction = 1.0
    """Chance of a random action at the start."""
    final_epsilon: Fraction = 0.02
    """Chance of a random action at the end of a `linear` or `exponential` schedule."""
    exploration_share: PositiveFraction = 0.2
    """Share of `steps` that `linear` exploration takes."""
    epsilon_decay: Fraction = 0.995
    """Factor on epsilon per step in `exponential` exploration."""
    action_weights: tuple[Weight, ...] | None = None
    """If set, the relative chance of each action when acting at random."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.action_weights is not None and not any(self.action_weights):
            raise OresundError("action_weights must hold a weight above 0.")


class DQNSettings(ExplorationSettings, NeuralSettings):
    """Deep Q-learning (Mnih et al., 2015), with a switch for each common extension."""

    num_envs: Count = 64
    max_gradient_norm: Positive | None = 10.0
    batch_size: Count = 256
    buffer_size: Count = 100_000
    """Transitions kept for replay."""
    warmup_steps: Whole = 1000
    """Steps before the first gradient step."""
    steps_per_update: Positive = 64.0
    """Steps for each gradient step; 0.25 makes four gradient steps after every step."""
    target_refresh: Literal["steps", "episodes", "none"] = "steps"
    """What `target_period` counts. With `none` the trained network gives its own targets."""
    target_period: Count = 4000
    """Steps or episodes between refreshes of the target network."""
    target_mix: PositiveFraction = 1.0
    """Polyak's tau for a refresh: 1 is a copy, less is a soft update."""
    double: bool = True
    """Double DQN: the online network picks the next action and the target network values it."""
    dueling: bool = False
    """Q is a state's value plus an action's advantage."""
    n_step: Annotated[int, Range(1, 100)] = 3
    """Rewards summed before a target bootstraps."""
    prioritised: bool = False
    """Replay transitions more often the larger their last error."""
    priority_exponent: Fraction = 0.6
    """Alpha: 0 samples uniformly, 1 in proportion to the TD error."""
    importance_exponent: Fraction = 0.4
    """Beta at the start: how much sampling bias is corrected. It rises to 1 by the last step."""
    loss: Literal["huber", "squared"] = "squared"
    """Huber's loss is linear beyond an error of 1, so it needs Q-values of about that size."""
    reward_scale: Positive = 1.0
    """Factor on rewards. Reported returns are not scaled."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.buffer_size < self.num_envs:
            raise OresundError(f"buffer_size must be at least num_envs, {self.num_envs:,}.")


class TableSettings(Settings):
    """The settings of the tabular learners: how an observation becomes a state."""

    inputs: tuple[Whole, ...] | None = None
    """If set, the indices in the flattened observation of the numbers that make up a state."""
    resolution: Positive | None = None
    """If set, each number is rounded down to a multiple of this."""
    max_states: Count = 1_000_000
    """Training stops with an error when it has met more states."""


class QSettings(TableSettings, ExplorationSettings):
    """Tabular Q-learning and SARSA."""

    initial_value: Number = 0.0
    """Every action's value in a new state. An optimistic one makes the learner try them all."""
    alpha: PositiveFraction = 0.1
    """The learning rate at the start."""
    alpha_schedule: Literal[ScheduleKind, "visits"] = "constant"
    """How that moves to `final_alpha`. With `visits`, each action in each state has its own."""
    final_alpha: Fraction = 0.0
    """Where alpha stops."""
    alpha_share: PositiveFraction = 1.0
    """Share of `steps` that a `linear` alpha takes."""
    alpha_decay: Fraction = 0.99999
    """Factor on an `exponential` alpha per step."""
    visit_exponent: PositiveFraction = 0.7
    """With `visits`, an action's nth update takes `alpha / n**visit_exponent`."""
    gamma: Fraction = 0.99
    """Discount per step, at the start."""
    gamma_schedule: ScheduleKind = "constant"
    """How that moves to `final_gamma`."""
    final_gamma: Fraction = 0.99
    """Where gamma stops."""
    gamma_share: PositiveFraction = 1.0
    """Share of `steps` that a `linear` gamma takes."""
    gamma_decay: Fraction = 0.99999
    """Factor per step on 1 - gamma, for a rising `exponential` gamma."""
    epsilon_decay: Fraction = 0.99999


class ScoreSettings(TableSettings):
    """A hand-made rule that scores the states in which to commit."""

    num_envs: Count = 1
    steps: Count = 100_000
    mirror: bool = True
    """A success also counts for the state with every number negated."""
    nonzero_input: Whole | None = None
    """If set, an untried state is not tried while the observation has 0 at this index."""
