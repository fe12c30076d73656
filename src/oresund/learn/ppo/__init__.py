"""Proximal policy optimisation."""

from oresund.learn.ppo.learner import PPO

__all__ = ["PPO"]
