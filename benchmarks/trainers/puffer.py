"""pufferlib's PPO, `PuffeRL`, on a native `PufferEnv`. Its dashboard and checkpoints are off.

Its wheel asks for one CUDA build of PyTorch, so install it without its requirements:

    pip install --no-deps pufferlib-core==3.0.23
    pip install ninja psutil pyro-ppl rich-argparse

The wheel's extension needs that build too. So the first run compiles the C++ source that comes
with it, for the PyTorch that is here. Importing the trainer changes signal handlers and warnings,
and training leaves autocast on, so it must have a process to itself.
"""

import sys
import warnings
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from torch import nn
from torch.utils import cpp_extension

from trainers.common import ACTIONS, NoiseEnvs, trunk

SOURCE = Path(find_spec("pufferlib").origin).parent / "extensions/pufferlib.cpp"
sys.modules["pufferlib._C"] = cpp_extension.load("_C", [str(SOURCE)], extra_cflags=["-O3"])
pufferlib, pufferl = import_module("pufferlib"), import_module("pufferlib.pufferl")
warnings.filterwarnings("ignore", "In CPU autocast")  # it asks for autocast to float32

# With these, it draws its minibatches evenly and its advantages are plain GAE's.
PLAIN = {"prio_alpha": 0.0, "prio_beta0": 0.0, "vtrace_rho_clip": 1.0, "vtrace_c_clip": 1.0}
ADAM = {"optimizer": "adam", "adam_beta1": 0.9, "adam_beta2": 0.999, "adam_eps": 1e-8}
OFF = dict.fromkeys(["torch_deterministic", "cpu_offload", "use_rnn", "compile"], False)


class Envs(pufferlib.PufferEnv):
    def __init__(self, envs):
        self._envs, self.num_agents = envs, envs.num_envs
        self.single_observation_space = envs.single_observation_space
        self.single_action_space = envs.single_action_space
        super().__init__()

    def reset(self, seed=None):
        self.observations, _ = self._envs.reset()
        return self.observations, []

    def step(self, actions):
        *results, _ = self._envs.step(actions)
        self.observations, self.rewards, self.terminals, self.truncations = results
        return *results, []


class Policy(nn.Module):
    def __init__(self, inputs, hidden):
        super().__init__()
        self.trunk = trunk(inputs, hidden)
        self.head = nn.Linear(hidden[-1], ACTIONS + 1)

    def forward(self, observations, state):
        return self.head(self.trunk(observations)).split([ACTIONS, 1], 1)

    forward_eval = forward


class Quiet(pufferl.PuffeRL):
    def print_dashboard(self, clear=False):
        pass


def config_of(settings):
    return {
        **PLAIN,
        **ADAM,
        **OFF,
        "seed": 0,
        "device": "cpu",
        "precision": settings.precision,
        "total_timesteps": settings.steps,
        "checkpoint_interval": settings.steps,
        "batch_size": "auto",
        "bptt_horizon": settings.rollout_steps,
        "minibatch_size": settings.batch_size,
        "max_minibatch_size": settings.batch_size,
        "update_epochs": settings.epochs,
        "learning_rate": settings.learning_rate,
        "anneal_lr": True,
        "max_grad_norm": settings.max_gradient_norm,
        "gamma": settings.gamma,
        "gae_lambda": settings.gae_lambda,
        "clip_coef": settings.clip,
        "vf_clip_coef": settings.clip,
        "vf_coef": settings.value_weight,
        "ent_coef": settings.entropy_weight,
    }


def trainer(_learner, settings, inputs):
    envs, policy = NoiseEnvs(settings.num_envs, inputs), Policy(inputs, settings.network.hidden)
    model = Quiet(config_of(settings), Envs(envs), policy)
    model.utilization.stop()  # a thread that only feeds the dashboard

    def advance():
        model.evaluate()
        model.train()

    return advance, lambda: model.global_step
