"""The enumerations of `MalmoPython`, with Malmo's numbers."""

from enum import EnumType, IntEnum
from typing import Any


class _BoostType(EnumType):
    @property
    def names(cls) -> dict[str, Any]:
        return dict(cls.__members__)

    @property
    def values(cls) -> dict[int, Any]:
        members: list[Any] = list(cls)
        return {member.value: member for member in members}


class _Enumeration(IntEnum, metaclass=_BoostType):
    """Like a Boost.Python enum: it prints as its name, and its class has `names` and `values`."""

    def __str__(self) -> str:
        return self.name


class FrameType(_Enumeration):
    VIDEO = 0
    DEPTH_MAP = 1
    LUMINANCE = 2
    COLOUR_MAP = 3


class VideoPolicy(_Enumeration):
    LATEST_FRAME_ONLY = 0
    KEEP_ALL_FRAMES = 1


class RewardsPolicy(_Enumeration):
    LATEST_REWARD_ONLY = 0
    SUM_REWARDS = 1
    KEEP_ALL_REWARDS = 2


class ObservationsPolicy(_Enumeration):
    LATEST_OBSERVATION_ONLY = 0
    KEEP_ALL_OBSERVATIONS = 1


class MissionErrorCode(_Enumeration):
    MISSION_BAD_ROLE_REQUEST = 0
    MISSION_BAD_VIDEO_REQUEST = 1
    MISSION_ALREADY_RUNNING = 2
    MISSION_INSUFFICIENT_CLIENTS_AVAILABLE = 3
    MISSION_TRANSMISSION_ERROR = 4
    MISSION_SERVER_WARMING_UP = 5
    MISSION_SERVER_NOT_FOUND = 6
    MISSION_NO_COMMAND_PORT = 7
    MISSION_BAD_INSTALLATION = 8
    MISSION_CAN_NOT_KILL_BUSY_CLIENT = 9
    MISSION_CAN_NOT_KILL_IRREPLACEABLE_CLIENT = 10


class LoggingSeverityLevel(_Enumeration):
    LOG_OFF = 0
    LOG_ERRORS = 1
    LOG_WARNINGS = 2
    LOG_INFO = 3
    LOG_FINE = 4
    LOG_TRACE = 5
    LOG_ALL = 6


class LoggingComponent(_Enumeration):
    LOG_TCP = 1
    LOG_RECORDING = 2
    LOG_VIDEO = 4
    LOG_AGENTHOST = 8
    LOG_ALL_COMPONENTS = 31
