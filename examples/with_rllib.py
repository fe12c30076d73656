"""Train RLlib's PPO on Pac-Man, as the original project did, and score it on unseen episodes.

pip install "oresund[rllib]"
python examples/with_rllib.py [VARIANT [STEPS]]
"""

import sys

import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.columns import Columns

import oresund

BATCH = 4096  # steps between updates


def main(variant="empty", steps=150_000):
    config = (
        PPOConfig()
        # With "oresund:" before the id, Gymnasium imports Oresund in any process that needs it.
        .environment("oresund:oresund/Pacman-v0", env_config={"variant": variant})
        # The vector entry point is `make_vec`: all the worlds step in one compiled call.
        .env_runners(
            num_env_runners=0,
            num_envs_per_env_runner=32,
            gym_env_vectorize_mode="vector_entry_point",
        )
        .training(
            train_batch_size_per_learner=BATCH,
            minibatch_size=256,
            num_epochs=4,
            lr=1e-3,
            lambda_=0.9,
        )
        .rl_module(model_config={"fcnet_hiddens": [64, 64]})
        .debugging(seed=0)
    )
    algorithm = config.build_algo()
    for _ in range(int(float(steps)) // BATCH):
        algorithm.train()
    module = algorithm.get_module()
    algorithm.stop()

    def policy(observations):
        outputs = module.forward_inference({Columns.OBS: torch.from_numpy(observations)})
        return outputs[Columns.ACTION_DIST_INPUTS].argmax(dim=1).numpy()

    return oresund.evaluate(f"pacman:{variant}", policy=policy)


if __name__ == "__main__":
    result = main(*sys.argv[1:])
    print(f"Wins {result.success_rate:.1%}, with {result.metrics['diamonds']:.1f} diamonds a game.")
