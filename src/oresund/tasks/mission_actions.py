"""The action space that a mission's command handlers give an agent."""

from collections.abc import Iterator

from oresund import mission as xml
from oresund.game.data.blocks import HINGED, SWITCH
from oresund.game.data.items import ITEM_NAMES, ITEM_PROPERTIES
from oresund.sim.build.compiled import CompiledMission
from oresund.sim.commands.actions import Actions, ContinuousActions, DiscreteActions
from oresund.sim.commands.parser import BLOCK_VERBS, COMPASS, RATES, command_handlers
from oresund.sim.observations.vocabulary import digs
from oresund.tasks.mission_needs import Needs

TELEPORT_RANGE = 64  # blocks from the start, in the action space of an agent that only teleports
_COUNTING = xml.RewardForSendingCommand | xml.AgentQuitFromReachingCommandQuota
_MOVEMENT = xml.ContinuousMovementCommands | xml.DiscreteMovementCommands | xml.HumanLevelCommands
_USABLE = ("shield", "bow", "bucket", "water_bucket", "lava_bucket", "flint_and_steel", "shears")
_OTHER_KEYS = ("moveMouse", "inventory", "pickItem", "swapHands", "drop", "hotbar")


def actions_of(compiled: CompiledMission, agent: xml.AgentSection, needs: Needs) -> Actions:
    """Continuous actions, a number per verb, if possible; otherwise one command per step."""
    verbs = _usable_verbs(compiled, agent, needs)
    if not verbs and not needs.commands:
        return _teleports(agent, compiled)
    continuous = all(isinstance(each, xml.ContinuousMovementCommands) for each in verbs.values())
    counted = any(isinstance(each, _COUNTING) for each in agent.handlers)
    if continuous and not counted and not needs.commands:
        return ContinuousActions(tuple(verbs), (-1,) * len(verbs), (1,) * len(verbs))
    commands = (f"{verb} {value}" for verb, each in verbs.items() for value in _values(verb, each))
    return DiscreteActions(((*commands, *needs.commands),))


def _usable_verbs(
    compiled: CompiledMission, agent: xml.AgentSection, needs: Needs
) -> dict[str, xml.CommandHandler]:
    """The movement verbs that do something here, each with the first handler that takes it."""
    verbs: dict[str, xml.CommandHandler] = {}
    for handler in command_handlers(agent.handlers):
        for verb in handler.allowed_verbs if isinstance(handler, _MOVEMENT) else ():
            if not verb.startswith(_OTHER_KEYS):
                verbs.setdefault(verb, handler)
    return {
        verb: handler
        for verb, handler in verbs.items()
        if verb not in BLOCK_VERBS - needs.verbs or _has_a_use(compiled, agent, verb, handler)
    }


def _has_a_use(
    compiled: CompiledMission, agent: xml.AgentSection, verb: str, handler: xml.CommandHandler
) -> bool:
    carried = [each.type for each in (agent.start.inventory or xml.Inventory()).objects]
    kinds, discrete = compiled.vocabulary.kinds, isinstance(handler, xml.DiscreteMovementCommands)
    if discrete and handler.modifier_list.type == "allow-list":
        return True
    if verb == "attack":
        return digs(agent) or (not discrete and bool(set(kinds) - {"MinecartRideable", "Arrow"}))
    if any(name in xml.vocabulary.BLOCKS for name in carried):
        return True
    edible = any(
        name in ITEM_NAMES and ITEM_PROPERTIES["food"][ITEM_NAMES.index(name)] for name in carried
    )
    workable = "MinecartRideable" in kinds or bool(compiled.terrain.block_flags & (SWITCH | HINGED))
    return not discrete and (edible or workable or any(name in _USABLE for name in carried))


def _values(verb: str, handler: xml.CommandHandler) -> tuple[int, ...]:
    if not isinstance(handler, xml.DiscreteMovementCommands):
        return (1, 0, -1) if verb in RATES else (1, 0)
    return (1,) if verb in ("jump", *BLOCK_VERBS) or verb.endswith(tuple(COMPASS)) else (1, -1)


def _teleports(agent: xml.AgentSection, compiled: CompiledMission) -> Actions:
    start = agent.start.placement or xml.Placement(x=0, y=0, z=0)
    ranges = {"setYaw": (-180.0, 180.0), "setPitch": (-90.0, 90.0)}
    for verb, centre in (("tpx", start.x), ("tpy", start.y), ("tpz", start.z)):
        ranges[verb] = centre - TELEPORT_RANGE, centre + TELEPORT_RANGE
    allowed = [verb for each in command_handlers(agent.handlers) for verb in each.allowed_verbs]
    if verbs := tuple(verb for verb in allowed if verb in ranges):
        low, high = zip(*(ranges[verb] for verb in verbs), strict=True)
        return ContinuousActions(verbs, low, high)
    if len(compiled.mission.agents) > 1:  # a spectator
        return DiscreteActions((("",),))
    raise agent.error(
        "the agent has no way to move. Add ContinuousMovementCommands, DiscreteMovementCommands "
        "or AbsoluteMovementCommands to its handlers.",
        compiled.mission.source,
    )


def notes_on_actions(
    compiled: CompiledMission, agent: xml.AgentSection, needs: Needs
) -> Iterator[str]:
    """Notes on the agent's commands that no action sends."""
    handlers = command_handlers(agent.handlers)
    allowed = {verb for each in handlers for verb in each.allowed_verbs}
    if unused := sorted(allowed & BLOCK_VERBS - _usable_verbs(compiled, agent, needs).keys()):
        yield f"the agent has no plain need of these, so no action sends them: {', '.join(unused)}."
    sent = {command.split()[0] for command in needs.commands}
    for handler in handlers:
        if isinstance(handler, xml.InventoryCommands | xml.ChatCommands | xml.SimpleCraftCommands):
            but = ", but those that its rewards need" if sent & set(handler.allowed_verbs) else ""
            yield f"no action sends the commands of {handler.tag}{but}."
