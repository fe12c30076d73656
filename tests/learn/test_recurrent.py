"""Memory: the LSTM, stacked frames, and policies that carry them."""

from functools import partial
from itertools import pairwise

import numpy as np
import pytest
import torch
from gymnasium import spaces
from learn.kinds import new
from learn.t_maze import TMaze, win_rate
from learn.toys import Clock, Toy, batch_of, build, train

from oresund.errors import OresundError
from oresund.learn.env_runner import EnvRunner
from oresund.learn.recurrent import Memory, Sequences
from oresund.learn.spaces import Observations

T_MAZE = {
    "memory": 64,
    "network": {"hidden": [32, 32]},
    "rollout_steps": 128,
    "batch_size": 512,
    "learning_rate": 3e-3,
    "entropy_weight": 0.05,
    "steps": 400_000,
}


class Delayed(Toy):
    """Pays for repeating the cue that it showed a step ago."""

    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(2)

    def observe(self):
        self.cues = [*(self.cues if self.time else []), self.np_random.integers(2)]
        return self.cues[-1]

    def respond(self, action):
        return float(self.time > 1 and action == self.cues[-2]), self.time == 6, False, {}


@pytest.mark.parametrize("seed", range(6))
def test_sequences_with_resets_match_pytorchs_cell(seed):
    generator = torch.Generator().manual_seed(seed)
    memory, cell = Memory(3, 5), torch.nn.LSTMCell(3, 5)
    memory.initialise(generator)
    cell.weight_ih, cell.weight_hh, cell.bias_ih = memory.parameters()
    cell.bias_hh.data.zero_()
    inputs = (30 * torch.randn(9, 4, 3, generator=generator) ** 3).requires_grad_()
    first = torch.randn(4, 2, 5, generator=generator)
    starts = torch.rand(9, 4, generator=generator) < seed / 5
    state, expected = first.unbind(1), []
    for step, starting in zip(inputs, starts, strict=True):
        state = cell(step, tuple(each * ~starting[:, None] for each in state))
        expected.append(state[0])
    found = memory(inputs.flatten(0, 1), Sequences(first, starts))[0]
    weights = torch.randn(found.shape, generator=generator)
    ours, theirs = (
        [each, *torch.autograd.grad(each, [inputs, *memory.parameters()], weights)]
        for each in (found, torch.cat(expected))
    )
    torch.testing.assert_close(ours, theirs, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("kind", ["recurrent ppo", "dict ppo"])
def test_training_sees_the_policy_that_acted(kind, mode):
    """With a step size of next to nothing, any divergence is from a wrong state, reset or mask."""
    learner = new(kind, mode, learning_rate=1e-30, rollout_steps=7)
    learner.network.head.weight.data *= 300
    for _ in range(6):
        assert abs(learner.advance().losses["kl"]) < 1e-6


def test_a_policy_repeats_the_learners_memory(mode):
    lengths = iter([2, 3, 4, 5])
    envs = batch_of(lambda: _clock(next(lengths)), 4, mode)
    learner = build("ppo", envs, memory=6, frame_stack=2, rollout_steps=12)
    learner.network.head.weight.data *= 300
    policy, steps = learner.policy(), []
    step = learner._stream.step

    def spy(actions):
        steps.append((learner._stream.starting, learner._stream.observations[:, -1:].copy()))
        return step(actions)

    learner._stream.step = spy
    with torch.no_grad():
        rollout = learner._collect()
    for (starting, seen), acted_on in zip(steps, rollout.parameters, strict=True):
        policy.begin_episodes(starting)
        scores = torch.from_numpy(policy.scores(seen).T)
        torch.testing.assert_close(scores.log_softmax(0), acted_on)


def _clock(length, times_out=False):
    clock = Clock(length, times_out)
    clock.observation_space = spaces.Box(0, 9, (1,))
    return clock


def test_a_time_out_bootstraps_with_the_episodes_memory(mode):
    learner = build("ppo", batch_of(partial(_clock, 3, True), 2, mode), memory=6, rollout_steps=9)
    with torch.no_grad():
        rollout, state = learner._collect(), learner.network.memory.blank(1)
        for time in range(4):
            outputs, _, state = learner.network.step(torch.tensor([[float(time)]]), state)
        values = learner._next_values(rollout)[rollout.truncated]
    assert len(values) >= 4
    assert values == pytest.approx(outputs[-1].item(), abs=1e-5)


def test_stacks_hold_the_episodes_latest_frames(mode):
    envs = batch_of(partial(_clock, 3), 1, mode)
    runner = EnvRunner(envs, Observations.of(envs.single_observation_space).preprocessed(3, 1), 0)
    pairs = []
    while len(pairs) < 6:
        before, outcome = runner.observations[0].tolist(), runner.step(np.zeros(1, int))
        pairs += [(before, outcome.successors[0].tolist())] * int(outcome.acted[0])
    stacks = [0, 0, 0], [0, 0, 1], [0, 1, 2], [1, 2, 3]
    assert pairs == 2 * list(pairwise(stacks))


@pytest.mark.parametrize(("frames", "earned"), [(1, range(1, 4)), (2, range(5, 6))])
def test_stacked_frames_recall_the_last_step(name, frames, earned):
    learner = build(name, batch_of(Delayed), frame_stack=frames, steps=3000, gamma=0.5)
    train(learner)
    envs, policy, total = batch_of(Delayed, 50), learner.policy(), 0
    seen = envs.reset(seed=99)[0]
    for _ in range(6):
        seen, rewards, *_ = envs.step(policy(seen))
        total += rewards.mean()
    assert round(total) in earned


def test_recurrent_ppo_solves_a_t_maze_with_a_cue_50_steps_back():
    learner = build("ppo", TMaze(64, 50), **T_MAZE)
    train(learner)
    assert win_rate(learner.policy(), 50) == 1


def test_a_policy_forgets_only_the_rows_that_it_is_told_to():
    policy, seen = new("recurrent ppo").policy(), np.ones((3, 4))
    first, second = policy.scores(seen), policy.scores(seen)
    policy.begin_episodes(np.array([False, True, False]))
    third = policy.scores(seen)
    assert policy.has_memory
    assert np.array_equal(third[1], first[1])
    assert not np.array_equal(third[0], first[0])
    assert not np.array_equal(third[0], second[0])
    assert np.array_equal(policy.greedy().scores(seen), first)


def test_a_new_batch_must_be_announced():
    policy = new("recurrent ppo").policy()
    policy(np.ones((3, 4)))
    with pytest.raises(OresundError, match=r"remembers 3 episodes.*begin_episodes"):
        policy(np.ones((2, 4)))
    for rows in ([0, 2], [True, [False], True]):
        with pytest.raises(OresundError, match="a boolean for each env"):
            policy.begin_episodes(rows)
    policy.begin_episodes()
    assert len(policy(np.ones((2, 4)))) == 2
