"""What has arrived since a program last looked."""

import threading
from dataclasses import dataclass, field

from oresund.malmo.api.log import appendToLog
from oresund.malmo.enums import (
    LoggingComponent,
    LoggingSeverityLevel,
    ObservationsPolicy,
    RewardsPolicy,
    VideoPolicy,
)
from oresund.malmo.links import Listener
from oresund.malmo.messages import MissionEnded, MissionInit
from oresund.malmo.records.writer import Recorder
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame


@dataclass(slots=True)
class WorldState:
    """The counts include whatever the policies did not keep."""

    has_mission_begun: bool = False
    is_mission_running: bool = False
    number_of_observations_since_last_state: int = 0
    number_of_rewards_since_last_state: int = 0
    number_of_video_frames_since_last_state: int = 0
    observations: list[TimestampedString] = field(default_factory=list)
    rewards: list[TimestampedReward] = field(default_factory=list)
    video_frames: list[TimestampedVideoFrame] = field(default_factory=list)
    mission_control_messages: list[TimestampedString] = field(default_factory=list)
    errors: list[TimestampedString] = field(default_factory=list)

    def __copy__(self) -> "WorldState":
        return WorldState(
            self.has_mission_begun,
            self.is_mission_running,
            self.number_of_observations_since_last_state,
            self.number_of_rewards_since_last_state,
            self.number_of_video_frames_since_last_state,
            self.observations[:],
            self.rewards[:],
            self.video_frames[:],
            self.mission_control_messages[:],
            self.errors[:],
        )

    def __str__(self) -> str:
        stopped = "ended" if self.has_mission_begun else "not running"
        return (
            f"WorldState ({'running' if self.is_mission_running else stopped}): "
            f"{self.number_of_observations_since_last_state} obs, "
            f"{self.number_of_rewards_since_last_state} rewards, "
            f"{self.number_of_video_frames_since_last_state} frames since last state."
        )


@dataclass(slots=True)
class Policies:
    """What to keep when more than one thing arrives between two looks."""

    observations: ObservationsPolicy = ObservationsPolicy.LATEST_OBSERVATION_ONLY
    rewards: RewardsPolicy = RewardsPolicy.SUM_REWARDS
    video: VideoPolicy = VideoPolicy.LATEST_FRAME_ONLY


class Inbox(Listener):
    """Fills an `AgentHost`'s `WorldState`, and the mission's record."""

    def __init__(self, policies: Policies, recorder: Recorder) -> None:
        self._policies, self.recorder = policies, recorder
        self._lock = threading.RLock()  # a real game's messages arrive on another thread
        self.state = WorldState()
        self.is_unread = False  # something has come that no look has shown
        self.is_empty = True  # nothing has come since the state was last taken

    def peek(self) -> WorldState:
        """A copy of the state."""
        with self._lock:
            self.is_unread = False
            return self.state.__copy__()

    def take(self) -> WorldState:
        """The state, leaving an empty one."""
        with self._lock:
            taken, self.is_unread, self.is_empty = self.state, False, True
            self.state = WorldState(taken.has_mission_begun, taken.is_mission_running)
            return taken

    def _changed(self) -> WorldState:
        self.is_unread, self.is_empty = True, False
        return self.state

    @property
    def wants_every_observation(self) -> bool:
        return bool(self._policies.observations) or self.recorder.takes_observations

    @property
    def wants_every_frame(self) -> bool:
        return bool(self._policies.video) or self.recorder.takes_frames

    def begin(self, init: MissionInit, message: TimestampedString) -> None:
        with self._lock:
            state = self._changed()
            state.has_mission_begun = state.is_mission_running = True
            state.mission_control_messages.append(message)
            self.recorder.begin(message)
        _log(LoggingSeverityLevel.LOG_INFO, f"Role {init.role} has begun on {init.client}.")

    def observe(self, observation: TimestampedString, count: int = 1) -> None:
        with self._lock:
            state = self._changed()
            if not self._policies.observations:
                state.observations.clear()
            state.observations.append(observation)
            state.number_of_observations_since_last_state += count
            self.recorder.observe(observation)

    def see(self, frame: TimestampedVideoFrame, count: int = 1) -> None:
        with self._lock:
            state = self._changed()
            if not self._policies.video:
                state.video_frames.clear()
            state.video_frames.append(frame)
            state.number_of_video_frames_since_last_state += count
            self.recorder.see(frame)

    def reward(self, reward: TimestampedReward) -> None:
        with self._lock:
            self.recorder.reward(reward)
            state, policy = self._changed(), self._policies.rewards
            if policy == RewardsPolicy.SUM_REWARDS and state.rewards:
                total = dict(state.rewards[0].values)
                for dimension, value in reward.values.items():
                    total[dimension] = total.get(dimension, 0.0) + value
                reward = TimestampedReward(reward.time, total)
            if policy != RewardsPolicy.KEEP_ALL_REWARDS:
                state.rewards.clear()
            state.rewards.append(reward)
            state.number_of_rewards_since_last_state += 1

    def complain(self, error: TimestampedString) -> None:
        """An error is no news, or a loop that sends commands to no mission would stop the clock."""
        with self._lock:
            self.state.errors.append(error)
        _log(LoggingSeverityLevel.LOG_ERRORS, error.text)

    def end(self, ended: MissionEnded, message: TimestampedString) -> None:
        with self._lock:
            if not ended.is_normal:
                problem = f"The mission was broken off: {ended.description}"
                self.complain(TimestampedString(message.time, problem))
            if ended.rewards:
                self.reward(TimestampedReward(message.time, ended.rewards))
            state = self._changed()
            state.is_mission_running = False
            state.mission_control_messages.append(message)
            self.recorder.end(message)
        _log(LoggingSeverityLevel.LOG_INFO, f"Mission over: {ended.status} {ended.description}")


def _log(severity: LoggingSeverityLevel, message: str) -> None:
    appendToLog(severity, message, LoggingComponent.LOG_AGENTHOST)
