"""Lower bounds on the memory that PPO and DQN need, computed before any is allocated."""

import math
from collections.abc import Iterator
from itertools import pairwise

from oresund.learn.encoders import conv_shapes
from oresund.learn.network import NetworkSpec
from oresund.learn.settings import DQNSettings, NeuralSettings, PPOSettings
from oresund.memory import Need

PARAMETER_BYTES = 16  # a float32 each for the weight, its gradient and Adam's two moments
FEATURE_BYTES = 2  # in bfloat16
ROLLOUT_STEP_BYTES = 48  # besides its inputs: the action, its logits, values and rewards
TRANSITION_OBSERVATIONS = 2  # one before the action and one after
TRANSITION_BYTES = 16  # besides its inputs
REPLAY_COPIES = 2  # a checkpoint copies the buffer


def ppo_needs(spec: NetworkSpec, settings: PPOSettings) -> Iterator[Need]:
    steps = settings.rollout_steps * settings.num_envs
    yield from _network_needs(spec, settings, min(settings.batch_size, steps))
    input_bytes = spec.observations.dtype.itemsize if spec.prepares_bytes else FEATURE_BYTES
    size = steps * (_inputs(spec) * input_bytes + ROLLOUT_STEP_BYTES)
    yield Need(size, "the rollout", "Lower rollout_steps or num_envs.")


def dqn_needs(spec: NetworkSpec, settings: DQNSettings) -> Iterator[Need]:
    yield from _network_needs(spec, settings, settings.batch_size)
    observation_bytes = _inputs(spec) * spec.observations.dtype.itemsize
    each = REPLAY_COPIES * (TRANSITION_OBSERVATIONS * observation_bytes + TRANSITION_BYTES)
    yield Need(settings.buffer_size * each, "the replay buffer", "Lower buffer_size.")
    waiting = settings.n_step * settings.num_envs
    yield Need(waiting * each, "the latest steps", "Lower n_step or num_envs.")


def _network_needs(spec: NetworkSpec, settings: NeuralSettings, batch: int) -> Iterator[Need]:
    layers, smaller = list(_layers(spec)), "network.hidden or network.channels."
    parameters = sum(weights for weights, _ in layers)
    yield Need(parameters * PARAMETER_BYTES, "the network", f"Lower {smaller}")
    features = _inputs(spec) + sum(outputs for _, outputs in layers)
    size = max(batch, settings.num_envs) * features * FEATURE_BYTES
    yield Need(size, "a batch", f"Lower batch_size, num_envs, {smaller}")


def _layers(spec: NetworkSpec) -> Iterator[tuple[int, int]]:
    """The number of weights and of outputs of each layer. A user's module is not counted."""
    if spec.trunk is None:
        return
    trunk, shape = spec.trunk, spec.observations.planes
    if trunk.kind == "conv":
        for conv in conv_shapes(trunk, shape):
            shape = conv.output_shape
            yield math.prod(conv.weight_shape), math.prod(shape)
    for before, after in pairwise((math.prod(shape), *(trunk.hidden or ()), spec.action_outputs)):
        yield before * after, after


def _inputs(spec: NetworkSpec) -> int:
    return math.prod(spec.observations.input_shape)
