"""The one network of every learner: a normaliser, a trunk and a single linear head."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn

from oresund.errors import OresundError
from oresund.learn.checked import Checked
from oresund.learn.normalisers import ObservationNormaliser
from oresund.learn.settings import Count, NetworkSettings
from oresund.learn.spaces import Actions, Observations
from oresund.learn.state import check_fit
from oresund.learn.trunks import CustomTrunk, Layer, StandardTrunk

FORMAT_VERSION = 1
SCORE_GAIN = 0.01  # small, so that no action is favoured at first

Head = Literal["actor_critic", "q", "dueling_q"]


@dataclass(frozen=True, kw_only=True)
class Blueprint(Checked):
    """All that it takes to build a network, bar its weights."""

    format_version: Count = FORMAT_VERSION
    observations: Observations
    actions: Actions
    trunk: NetworkSettings | None
    """None stands for a user's own module."""
    normalise_observations: bool
    head: Head

    @property
    def joint_actions(self) -> bool:
        """Whether the head scores every combination of choices, or each choice apart."""
        return self.head != "actor_critic"

    @property
    def scores(self) -> int:
        """How many of the head's outputs concern actions: Q-values, logits or means."""
        if self.joint_actions:
            return math.prod(self.actions.choices)
        return sum(self.actions.choices) or self.actions.size


class Network(nn.Module):
    """Maps prepared observations to (outputs, batch): action scores, then any state value.

    The batch comes last so that sums and softmaxes over a few actions vectorise along it,
    which on a CPU is many times faster than the usual layout.
    """

    def __init__(self, blueprint: Blueprint, module: nn.Module | None = None) -> None:
        super().__init__()
        shape = blueprint.observations.input_shape
        self.blueprint = blueprint
        self.normaliser = ObservationNormaliser(shape) if blueprint.normalise_observations else None
        self.trunk = _make_trunk(blueprint, module)
        self.head = Layer(blueprint.scores + (blueprint.head != "q"), self.trunk.features)
        continuous = not blueprint.actions.choices
        self.log_deviations = nn.Parameter(torch.zeros(blueprint.scores, 1)) if continuous else None
        # Logits bear bfloat16's three digits. Gaps between Q-values and narrow Gaussians do not.
        self._exact_head = continuous or blueprint.joint_actions

    def initialise(self, generator: torch.Generator) -> None:
        self.trunk.initialise(generator)
        self.head.initialise(1.0, generator)
        with torch.no_grad():
            self.head.weight[: self.blueprint.scores] *= SCORE_GAIN

    def load(self, weights: Mapping[str, Tensor]) -> None:
        """Take a copy of `weights`. Nothing changes unless they all fit."""
        own = self.state_dict()
        check_fit(own, weights, "weights")
        if spare := sorted(weights.keys() - own.keys()):
            raise OresundError(f"cannot use the saved weights: the network has no {spare[0]!r}.")
        self.load_state_dict(weights)

    def prepare(self, observations: Tensor) -> Tensor:
        """Normalise encoded observations, if this network does."""
        return observations if self.normaliser is None else self.normaliser.forward(observations)

    def forward(self, inputs: Tensor) -> Tensor:
        """Compute in the number format of `inputs`, and return float32."""
        features = self.trunk.forward(inputs)
        if self._exact_head:
            features = features.float()
        weight, bias = self.head.like(features)
        return torch.addmm(bias.unsqueeze(1), weight, features.T).float()


def _make_trunk(blueprint: Blueprint, module: nn.Module | None) -> StandardTrunk | CustomTrunk:
    shape = blueprint.observations.input_shape
    if blueprint.trunk is not None:
        if module is not None:
            raise OresundError("this policy has a built-in network: leave out network=.")
        return StandardTrunk(blueprint.trunk, shape)
    if module is None:
        raise OresundError(
            "this policy was trained with your own torch.nn.Module, and saved weights hold no "
            "code. Build the module again and pass it as network=."
        )
    return CustomTrunk(module, shape)
