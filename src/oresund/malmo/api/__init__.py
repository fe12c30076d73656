"""The `MalmoPython` module. Names here are Malmo's, even where they break Python's conventions."""

from oresund.malmo.api.agent_host import AgentHost
from oresund.malmo.api.arguments import ArgumentParser
from oresund.malmo.api.clients import ClientInfo, ClientPool
from oresund.malmo.api.log import appendToLog, setLogging, setLoggingComponent
from oresund.malmo.api.mission_spec import MissionSpec
from oresund.malmo.api.parameters import ParameterSet
from oresund.malmo.api.world_state import WorldState
from oresund.malmo.enums import (
    FrameType,
    LoggingComponent,
    LoggingSeverityLevel,
    MissionErrorCode,
    ObservationsPolicy,
    RewardsPolicy,
    VideoPolicy,
)
from oresund.malmo.errors import MissionException, MissionExceptionDetails
from oresund.malmo.records.spec import MissionRecordSpec
from oresund.malmo.timestamped import TimestampedReward, TimestampedString, TimestampedVideoFrame

# Boost gives each kind of sequence a class of its own.
ClientInfoVector = StringVector = TimestampedStringVector = list
TimestampedRewardVector = TimestampedVideoFrameVector = list

__all__ = [
    "AgentHost",
    "ArgumentParser",
    "ClientInfo",
    "ClientInfoVector",
    "ClientPool",
    "FrameType",
    "LoggingComponent",
    "LoggingSeverityLevel",
    "MissionErrorCode",
    "MissionException",
    "MissionExceptionDetails",
    "MissionRecordSpec",
    "MissionSpec",
    "ObservationsPolicy",
    "ParameterSet",
    "RewardsPolicy",
    "StringVector",
    "TimestampedReward",
    "TimestampedRewardVector",
    "TimestampedString",
    "TimestampedStringVector",
    "TimestampedVideoFrame",
    "TimestampedVideoFrameVector",
    "VideoPolicy",
    "WorldState",
    "appendToLog",
    "setLogging",
    "setLoggingComponent",
]
