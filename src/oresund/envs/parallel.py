"""A mission with several agents as a PettingZoo parallel env."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pettingzoo
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space
from numpy.typing import NDArray

from oresund.envs.base import EnvBase
from oresund.envs.pixels import RenderOptions
from oresund.envs.spaces import LARGEST_SEED, ActionReader
from oresund.errors import OresundError, unknown_name, whole_number
from oresund.kernels.locks import exclusive
from oresund.sim.commands.actions import DiscreteActions
from oresund.tasks import Task
from oresund.tasks.mission_file import has_succeeded

Observations = dict[str, NDArray[np.float32]]
_THE_WORLD = np.ones(1, bool)


class ParallelEnv(EnvBase, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """Agents go by their names in the mission. One that has finished leaves `agents`.

    Agents that take turns each take one in a step, in their order.
    """

    def __init__(self, task: Task, render_options: RenderOptions) -> None:
        super().__init__(task, 1, 1, render_options)
        self.possible_agents = [agent.name for agent in task.compiled.mission.agents]
        if len(set(self.possible_agents)) < len(self.possible_agents):
            raise OresundError(f"{task.name}: two agents share a name. Give each its own <Name>.")
        self.agents: list[str] = []
        self._has_goal = [task.has_goal(role) for role in range(len(self.possible_agents))]
        actions = self._by_name((task.spec.actions, *task.spec.others))
        self._readers = {name: ActionReader(each) for name, each in actions.items()}
        ends = (
            task.compiled.observation_spec.ends
            if task.spec.others
            else task.observation_space.shape[:1]
        )
        self._parts = self._by_name([slice(*span) for span in pairwise((0, *ends))])
        whole = task.observation_space
        self.observation_spaces = {
            n: Box(whole.low[at], whole.high[at]) for n, at in self._parts.items()
        }
        self.action_spaces = {name: reader.space for name, reader in self._readers.items()}
        self.metadata = {
            **self.common_metadata(),
            "name": task.name,
            "commands": {
                n: a.choices if isinstance(a, DiscreteActions) else a.verbs
                for n, a in actions.items()
            },
            "observation_names": {n: task.observation_names[at] for n, at in self._parts.items()},
        }

    def _by_name(self, values: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, values, strict=True))

    def observation_space(self, agent: str) -> Space[Any]:
        """The observation space that the agent's own handlers give."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        """The action space that the agent's own handlers give."""
        return self.action_spaces[agent]

    @exclusive
    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, dict[str, Any]]]:
        """Begin a new episode. PettingZoo asks that options it does not know be ignored."""
        seeds = {} if seed is None else {0: whole_number("seed", seed, 0, LARGEST_SEED)}
        self.agents = list(self.possible_agents)
        return self._split(self.restart(_THE_WORLD, seeds)[0]), {name: {} for name in self.agents}

    @exclusive
    def step(self, actions: Mapping[str, Any]) -> tuple[Observations, Any, Any, Any, Any]:
        """Take one step, with an action for each of `agents`."""
        if not self.agents:
            raise ResetNeeded("no agent is playing: call reset().")
        observations, outcomes = self.advance(self._row_of(actions))
        states = self.simulation.episodes.arrays["agents"][0]
        episode = self.simulation.episodes.first
        _, all_terminated, all_truncated, *_ = outcomes.item()
        rewards, terminated, truncated, infos = {}, {}, {}, {}
        for name in self.agents:
            role = self.possible_agents.index(name)
            has_quit = bool(states[role]["quit_handlers"])
            rewards[name] = float(states[role]["reward"])
            terminated[name] = bool(states[role]["terminated"]) if has_quit else all_terminated
            truncated[name] = (has_quit or all_truncated) and not terminated[name]
            finished = terminated[name] or truncated[name]
            success = (
                outcomes["success"][0] if role == 0 else finished and has_succeeded(episode, role)
            )
            verdict = bool(success) if self._has_goal[role] else None
            infos[name] = {"is_success": verdict} if finished else {}
        seen = self._split(observations[0])
        self.agents = [name for name in self.agents if not infos[name]]
        return seen, rewards, terminated, truncated, infos

    def _row_of(self, actions: Mapping[str, Any]) -> NDArray[np.float32]:
        if not isinstance(actions, Mapping):
            raise OresundError("the actions must be a dict, with one for each of env.agents.")
        for name in actions.keys() - self._readers.keys():
            raise OresundError(unknown_name("agent", name, self.possible_agents))
        if missing := [name for name in self.agents if name not in actions]:
            raise OresundError(
                f"there is no action for {', '.join(missing)}. Give one for each of env.agents."
            )
        rows = [
            reader.read(actions[name], ())
            if name in self.agents
            else np.zeros((1, int(np.prod(reader.space.shape or ()))), np.float32)
            for name, reader in self._readers.items()
        ]
        return np.concatenate(rows, axis=1)

    def _split(self, observation: NDArray[np.float32]) -> Observations:
        return {name: observation[self._parts[name]] for name in self.agents}

    def _sync_with_worlds(self) -> None:
        """Go back to the agents that were playing at a snapshot."""
        super()._sync_with_worlds()
        playing = self._by_name(self.simulation.episodes.arrays["agents"][0]["quit_handlers"] == 0)
        self.agents = [name for name in playing if playing[name] and not self.any_over()]

    def render(self) -> Any:
        """In the mode `rgb_array`, a frame."""
        frames = self.render_frames()
        return None if frames is None else frames[0]

    def close(self) -> None:
        """Close its window, if it has one."""
        self.close_window()
