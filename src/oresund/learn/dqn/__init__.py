"""Deep Q-learning."""

from oresund.learn.dqn.learner import DQN

__all__ = ["DQN"]
