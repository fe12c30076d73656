"""Train Stable-Baselines3's PPO on a task, and score it as Oresund scores its own runs.

pip install "oresund[sb3]"
python examples/with_sb3.py [TASK [STEPS]]
"""

import sys

from stable_baselines3 import PPO

import oresund
from oresund.envs.sb3 import make_vec_env


def main(task="arena:1", steps=500_000):
    envs = make_vec_env(task, n_envs=256)
    model = PPO(
        "MlpPolicy", envs, n_steps=16, batch_size=512, n_epochs=2, learning_rate=3e-3, seed=0
    )
    model.learn(int(float(steps)))
    return oresund.evaluate(task, policy=lambda batch: model.predict(batch, deterministic=True)[0])


if __name__ == "__main__":
    print(f"Wins {main(*sys.argv[1:]).success_rate:.1%} of unseen episodes.")
