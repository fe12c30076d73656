"""One agent: where it starts, what it carries, and its handlers."""

from typing import Annotated, Literal

from oresund.mission.element import Element
from oresund.mission.elements.commands import Commands
from oresund.mission.elements.observations import Observation
from oresund.mission.elements.rewards import AgentQuit, Rewards
from oresund.mission.elements.targets import Pos
from oresund.mission.layout import Count, Tag, Within
from oresund.mission.values import Colour, Integer, ItemName, Number, Variant


class Placement(Pos):
    yaw: Annotated[float, Number(-360, 360)] = 0.0  # degrees; 0 is south (+z), 90 is west
    pitch: Annotated[float, Number(-90, 90)] = 0.0  # degrees; 90 is down


class InventoryObject(Element):
    slot: Annotated[int, Integer(0, 39)]  # 0-8 are the hotbar, 36-39 armour from the boots up
    type: ItemName
    variant: Variant | None = None
    colour: Colour | None = None
    quantity: Annotated[int, Integer(1, 64)] = 1


class InventoryItem(InventoryObject):
    """Another name for `InventoryObject`."""


class InventoryBlock(InventoryObject):
    """Another name for `InventoryObject`."""


class Inventory(Element):
    objects: tuple[InventoryObject | InventoryItem | InventoryBlock, ...] = ()


class EnderBoxInventory(Inventory):
    """What the agent finds in any ender chest."""


class AgentStart(Element):
    placement: Placement | None = None
    inventory: Inventory | None = None
    ender_box: EnderBoxInventory | None = None


AgentHandler = Commands | Observation | Rewards | AgentQuit


class AgentSection(Element):
    mode: Literal["Survival", "Creative", "Adventure", "Spectator"] = "Survival"
    name: Annotated[str, Tag("Name")]
    start: AgentStart
    # The order matters: a command goes to the first handler that accepts it.
    handlers: Annotated[tuple[AgentHandler, ...], Within("AgentHandlers"), Count(once_each=True)]
