"""What the simulator cannot do in a mission: refused by name, or scenery that gets a note."""

import math
from collections.abc import Iterator

from oresund import mission as xml
from oresund.game.block_states import describe_state
from oresund.game.entity_facts import SCENERY
from oresund.game.item_codes import describe_item
from oresund.sim.discrete import OFF_CENTRE
from oresund.sim.terrain import Drawn, Terrain, drawings_of
from oresund.sim.verbs import BLOCK_VERBS

DRAWABLE = ("Zombie", "MinecartRideable", *SCENERY)
MOST_SERVER_QUITS = 8
MOST_ENTITIES = 2000
FASTEST_DRAWN = 10  # blocks a tick, which is also the most that the game will load
FASTEST_TURN = 100_000  # degrees a second

_MACHINERY = frozenset(
    """
    dropper piston sticky_piston tnt hopper light_weighted_pressure_plate tripwire redstone_lamp
    heavy_weighted_pressure_plate unpowered_comparator powered_comparator observer detector_rail
    activator_rail daylight_detector portal end_portal command_block
    """.split()
)


def refuse_unsupported(mission: xml.Mission) -> None:
    """Raise an error for the first thing without which the mission would be a different one."""
    for element, problem in _refusals(mission):
        raise xml.UnsupportedError(problem, line=element.line, element=element.tag)


def _refusals(mission: xml.Mission) -> Iterator[tuple[xml.Element, str]]:
    conditions, generator = mission.server.initial_conditions, mission.server.handlers.generator
    if conditions.allow_spawning:
        yield conditions, _lacks("natural spawning", "Set AllowSpawning to false, and draw mobs")
    for feature in xml.flat_features(generator.generator_string):
        yield generator, _lacks(f"the feature {feature!r}", "Take it out of generatorString")
    for extra in mission.server.handlers.quits[MOST_SERVER_QUITS:]:
        yield extra, f"a mission may have at most {MOST_SERVER_QUITS} server quits. Keep the first."
    for second in mission.agents[1:2]:
        yield second, _lacks("several agents in one world", "Keep one AgentSection")
    yield from _drawing_refusals(drawings_of(mission))
    for agent in mission.agents:
        if agent.mode == "Spectator":
            yield agent, _lacks("Spectator mode", "Use Survival, Adventure or Creative")
        for handler in agent.handlers:
            yield from ((handler, problem) for problem in _handler_refusals(handler))


def _lacks(thing: str, remedy: str) -> str:
    return f"Oresund does not simulate {thing}. {remedy}."


def _drawing_refusals(drawings: list[xml.Drawing]) -> Iterator[tuple[xml.Element, str]]:
    entities = [each for each in drawings if isinstance(each, Drawn)]
    for extra in entities[MOST_ENTITIES:]:
        yield (
            extra,
            f"the mission draws more than the limit of {MOST_ENTITIES:,} entities. Draw fewer.",
        )
    for drawing in drawings:
        if drawing.type == "mob_spawner" and not isinstance(drawing, Drawn):
            yield drawing, _lacks("mob spawners", "Draw the mobs with DrawEntity")
        if not isinstance(drawing, xml.DrawEntity):
            continue
        if drawing.type not in DRAWABLE:
            remedy = f"Choose from: {', '.join(DRAWABLE)}"
            yield drawing, _lacks(f"the entity {drawing.type}", remedy)
        if drawing.patrol and drawing.type != "Zombie":
            yield drawing.patrol, "only a Zombie can patrol."
        if max(map(abs, (drawing.x_vel, drawing.y_vel, drawing.z_vel))) > FASTEST_DRAWN:
            yield drawing, f"a velocity must be within ±{FASTEST_DRAWN} blocks a tick."


def _handler_refusals(handler: xml.AgentHandler) -> Iterator[str]:
    if getattr(handler, "dimension", 0):
        yield _lacks("rewards in several dimensions", "Leave out the dimension attribute")
    if any(_is_shared(part) for part in (handler, *_children(handler))):
        yield _lacks("rewards shared among agents", "Leave out the distribution attribute")
    if isinstance(handler, xml.ContinuousMovementCommands):
        if abs(handler.turn_speed_degs) > FASTEST_TURN:
            yield f"turnSpeedDegs must be within ±{FASTEST_TURN:,}."
    if isinstance(handler, xml.DiscreteMovementCommands):
        if handler.modifier_list.type == "allow-list":
            for verb in sorted(BLOCK_VERBS & set(handler.allowed_verbs)):
                yield _lacks(f"breaking or placing blocks with {verb!r}", "Take it off the list")


def _children(element: xml.Element) -> Iterator[object]:
    return (each for value in vars(element).values() if isinstance(value, tuple) for each in value)


def _is_shared(part: object) -> bool:
    fields = vars(part) if isinstance(part, xml.Element) else {}
    return any(name.endswith("distribution") and value for name, value in fields.items())


def notes_on(mission: xml.Mission, terrain: Terrain) -> Iterator[str]:
    """What a mission's author should know about how it runs here."""
    blocks = {describe_state(state)[0] for state in terrain.states.tolist()}
    if inert := sorted(
        name for name in blocks if name in _MACHINERY or name.endswith(("door", "gate"))
    ):
        yield f"these blocks stay as they are drawn, and work nothing: {', '.join(inert)}."
    if "fire" in blocks and not blocks & {"netherrack", "magma"}:
        yield "fire neither spreads nor burns out."
    if idle := sorted({each.type for each in terrain.survivors} & set(SCENERY)):
        yield f"these mobs are scenery, and neither wander nor flee: {', '.join(idle)}."
    stock = {describe_item(code)[0] for code in terrain.containers["items"].flat}
    if tossed := sorted(stock - {"air", "arrow"}):
        yield f"a dispenser only tosses these, and never uses them: {', '.join(tossed)}."
    for agent in mission.agents:
        ranges = [each for handler in agent.handlers for each in getattr(handler, "ranges", ())]
        if any(each.update_frequency != 1 for each in ranges):
            yield "nearby entities are in every observation, whatever update_frequency says."
        at = agent.start.placement
        if at and any(isinstance(each, xml.DiscreteMovementCommands) for each in agent.handlers):
            x, z = math.floor(at.x) + 0.5, math.floor(at.z) + 0.5
            if abs(at.x - x) + abs(at.z - z) > OFF_CENTRE:
                yield (
                    f"the agent starts off its cell's centre, at x={at.x:g}, z={at.z:g}, so that, "
                    f"as in Malmo, discrete moves are undone. Place it at x={x}, z={z}."
                )
