"""The handlers that end an agent's mission. A `description` names the ending."""

from typing import Annotated

from oresund.mission.element import Element
from oresund.mission.elements.targets import BlockSpec, CatchSpec, ItemSpec, Pos
from oresund.mission.layout import ONE_OR_MORE
from oresund.mission.values import Verbs


class QuitBlock(BlockSpec, tag="Block"):
    description: str = ""


class AgentQuitFromTouchingBlockType(Element):
    blocks: Annotated[tuple[QuitBlock, ...], ONE_OR_MORE]


class QuitItem(ItemSpec, tag="Item"):
    description: str = ""


class AgentQuitFromCollectingItem(Element):
    items: Annotated[tuple[QuitItem, ...], ONE_OR_MORE]


class QuitMarker(Pos, tag="Marker"):
    tolerance: float = 0.5  # blocks
    description: str = ""


class AgentQuitFromReachingPosition(Element):
    markers: Annotated[tuple[QuitMarker, ...], ONE_OR_MORE]


class QuitCatch(CatchSpec, tag="Mob"):
    """Ends the mission while it is cornered."""


class AgentQuitFromCatchingMob(Element):
    mobs: Annotated[tuple[QuitCatch, ...], ONE_OR_MORE]


class Quota(Element):
    commands: Verbs  # counted together
    quota: int
    description: str = ""


class AgentQuitFromReachingCommandQuota(Element):
    quotas: tuple[Quota, ...] = ()
    total: int | None = None  # commands of every kind
    description: str = ""


class AgentQuitFromTimeUp(Element):
    time_limit_ms: float
    description: str = ""


AgentQuit = (
    AgentQuitFromTouchingBlockType
    | AgentQuitFromCollectingItem
    | AgentQuitFromReachingPosition
    | AgentQuitFromReachingCommandQuota
    | AgentQuitFromCatchingMob
    | AgentQuitFromTimeUp
)
