"""DQN's loss, and its gradient with respect to the network's outputs.

Outputs and Q-values are (rows, batch). Everything else holds one number a sample.
"""

import torch
from torch import Tensor

HUBER_THRESHOLD = 1.0


def q_values(outputs: Tensor, dueling: bool) -> Tensor:
    """A dueling head's last row is the state's value, and the rest are advantages."""
    if not dueling:
        return outputs
    advantages = outputs[:-1]
    return advantages + (outputs[-1] - advantages.mean(0))


def pick(values: Tensor, actions: Tensor) -> Tensor:
    """Each sample's value for its own action."""
    return values.gather(0, actions.unsqueeze(0)).squeeze(0)


def best_actions(values: Tensor) -> Tensor:
    return values.max(0).indices  # along this axis, `argmax` is several times slower


def sample_losses(errors: Tensor, huber: bool) -> Tensor:
    if not huber:
        return errors.square()
    bounded = errors.clamp(-HUBER_THRESHOLD, HUBER_THRESHOLD)
    return bounded * (errors - bounded / 2)


def error_slopes(errors: Tensor, huber: bool) -> Tensor:
    """The gradient of the mean of `sample_losses`."""
    if not huber:
        return errors * (2 / len(errors))
    return errors.clamp(-HUBER_THRESHOLD, HUBER_THRESHOLD).div_(len(errors))


def output_slopes(outputs: Tensor, actions: Tensor, slopes: Tensor, dueling: bool) -> Tensor:
    """Carry `slopes` back through `pick(q_values(outputs, dueling), actions)`."""
    result = torch.zeros_like(outputs).scatter_(0, actions.unsqueeze(0), slopes.unsqueeze(0))
    if dueling:
        result[:-1].sub_(slopes, alpha=1 / (len(outputs) - 1))
        result[-1] = slopes
    return result
