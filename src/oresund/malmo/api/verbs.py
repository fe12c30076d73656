"""The verbs that Malmo's client lists for each command handler, and a mission's lists of them.

Programs number their actions by these lists, so the order is Malmo's.
"""

from oresund.malmo.tree import Node

_HOTBAR = " ".join(f"hotbar.{key}" for key in range(1, 10))
BY_HANDLER = {
    "ContinuousMovement": "jump move pitch strafe turn crouch attack use",
    "AbsoluteMovement": "tpx tpy tpz tp setYaw setPitch",
    "DiscreteMovement": (
        "move jumpmove strafe jumpstrafe turn movenorth moveeast movesouth movewest "
        "jumpnorth jumpeast jumpsouth jumpwest jump look attack use jumpuse"
    ),
    "Inventory": f"swapInventoryItems combineInventoryItems discardCurrentItem {_HOTBAR}",
    "Chat": "chat",
    "SimpleCraft": "craft",
    "NearbyCraft": "craftNearby",
    "NearbySmelt": "smeltNearby",
    "Place": "place",
    "MissionQuit": "quit",
    "HumanLevel": (
        "forward left right jump sneak sprint inventory swapHands drop use attack moveMouse "
        + _HOTBAR
    ),
}
REMOVABLE = BY_HANDLER.keys() - {"Inventory", "HumanLevel"}  # Malmo overlooks these two


def allowed(name: str, handler: Node) -> list[str]:
    """Those on its allow-lists, or else all; less those on its deny-lists."""
    allowing = [each for each in handler.each("ModifierList") if _allows(each)]
    denied = _listed([each for each in handler.each("ModifierList") if not _allows(each)])
    if not allowing and name not in BY_HANDLER:
        raise RuntimeError(f"<{handler.tag}> has no verbs of its own.")
    verbs = _listed(allowing) if allowing else BY_HANDLER[name].split()
    return [verb for verb in verbs if verb not in denied]


def allow(handler: Node, verb: str) -> None:
    """Put a verb on the handler's allow-list, which shuts out all that are not on it."""
    modifiers = handler.find("ModifierList") or handler.add("ModifierList", type="allow-list")
    if not _allows(modifiers):
        raise RuntimeError(f"cannot allow {verb!r}: <{handler.tag}> has a deny-list.")
    if verb not in _listed([modifiers]):
        modifiers.add("command", verb)


def _allows(modifiers: Node) -> bool:
    return modifiers.attributes.get("type") == "allow-list"


def _listed(lists: list[Node]) -> list[str]:
    return [command.text for each in lists for command in each.each("command")]
