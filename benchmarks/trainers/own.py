"""Oresund's PPO and DQN."""

from oresund.learn import LEARNERS
from trainers.common import NoiseEnvs


def trainer(learner, settings, inputs):
    model = LEARNERS[learner].learner(NoiseEnvs(settings.num_envs, inputs), settings, 0)
    return model.advance, lambda: model.steps
