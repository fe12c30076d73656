"""What the simulator cannot do in a mission: refused by name, or scenery that gets a note."""

import math
from collections.abc import Iterable, Iterator

from oresund import mission as xml
from oresund.game.entity_facts import KIND_NAMES, SCENERY
from oresund.sim.arrivals import Drawn
from oresund.sim.chat_patterns import pattern_problems
from oresund.sim.discrete import OFF_CENTRE
from oresund.sim.verbs import command_handlers

MOST_SERVER_QUITS = 8
MOST_AGENTS = 64
MOST_ENTITIES = 2000
FASTEST_DRAWN = 10  # blocks a tick, which is also the most that the game will load
FASTEST_TURN = 100_000  # degrees a second

MACHINERY = frozenset(
    """
    dropper piston sticky_piston hopper light_weighted_pressure_plate tripwire redstone_lamp
    heavy_weighted_pressure_plate unpowered_comparator powered_comparator observer detector_rail
    activator_rail daylight_detector portal end_portal command_block noteblock
    """.split()
)
IDLE_ITEMS = frozenset(
    """
    fishing_rod ender_pearl ender_eye potion splash_potion lingering_potion spawn_egg lead saddle
    fireworks fire_charge elytra experience_bottle totem_of_undying spectral_arrow tipped_arrow
    boat acacia_boat birch_boat dark_oak_boat jungle_boat spruce_boat bed painting item_frame
    """.split()
)


def drawings_of(mission: xml.Mission) -> list[xml.Drawing]:
    """Everything that a mission draws, still or animated, in order."""
    pictures = [getattr(each, "picture", each) for each in mission.server.handlers.decorators]
    return [drawing for each in pictures for drawing in getattr(each, "drawings", ())]


def refuse_unsupported(mission: xml.Mission) -> None:
    """Raise an error for the first thing without which the mission would be a different one."""
    for element, problem in _refusals(mission):
        raise xml.UnsupportedError(problem, line=element.line, element=element.tag)


def _refusals(mission: xml.Mission) -> Iterator[tuple[xml.Element, str]]:
    for extra in mission.server.handlers.quits[MOST_SERVER_QUITS:]:
        yield extra, f"a mission may have at most {MOST_SERVER_QUITS} server quits. Keep the first."
    for agent in mission.agents[MOST_AGENTS:]:
        yield agent, f"a mission may have at most {MOST_AGENTS} agents. Keep fewer."
    decorators = mission.server.handlers.decorators
    for battle in [each for each in decorators if isinstance(each, xml.BuildBattleDecorator)][1:]:
        yield battle, "a mission may have only one of these. Keep the first."
    yield from _drawing_refusals(drawings_of(mission))
    for handler in (each for agent in mission.agents for each in agent.handlers):
        if abs(getattr(handler, "turn_speed_degs", 0)) > FASTEST_TURN:
            yield handler, f"turnSpeedDegs must be within ±{FASTEST_TURN:,}."
        for match in getattr(handler, "matches", ()):
            yield from ((match, problem) for problem in pattern_problems(match.regex))


def _drawing_refusals(drawings: list[xml.Drawing]) -> Iterator[tuple[xml.Element, str]]:
    entities = [each for each in drawings if isinstance(each, Drawn)]
    for extra in entities[MOST_ENTITIES:]:
        yield (
            extra,
            f"the mission draws more than the limit of {MOST_ENTITIES:,} entities. Draw fewer.",
        )
    for drawing in (each for each in entities if isinstance(each, xml.DrawEntity)):
        if drawing.type not in KIND_NAMES or drawing.type == "FallingSand":
            remedy = "Draw a mob, a MinecartRideable or a PrimedTnt"
            yield drawing, f"Oresund does not simulate the entity {drawing.type}. {remedy}."
        if drawing.patrol and drawing.type != "Zombie":
            yield drawing.patrol, "only a Zombie can patrol."
        if max(map(abs, (drawing.x_vel, drawing.y_vel, drawing.z_vel))) > FASTEST_DRAWN:
            yield drawing, f"a velocity must be within ±{FASTEST_DRAWN} blocks a tick."


def notes_on(mission: xml.Mission) -> Iterator[str]:
    """What a mission's author should know about how it runs here."""
    drawings, generator = drawings_of(mission), mission.server.handlers.generator
    blocks = {each.type for each in drawings if not isinstance(each, Drawn)}
    mobs = {each.type for each in drawings if isinstance(each, xml.DrawEntity)}
    items = {each.type for each in drawings if isinstance(each, xml.DrawItem)}
    for agent in mission.agents:
        items |= {each.type for each in (agent.start.inventory or xml.Inventory()).objects}
    if features := xml.flat_features(getattr(generator, "generator_string", "")):
        yield f"the ground is bare of what these would scatter over it: {', '.join(features)}."
    if "fire" in blocks and not blocks & {"netherrack", "magma"}:
        yield "fire neither spreads nor burns out."
    if mobs & {"Skeleton", "Stray"}:
        yield "as in Malmo, a drawn skeleton has no bow. Those that spawn or are summoned do."
    yield from notes_on_names(blocks, mobs, items)
    dispensers = [
        each
        for each in drawings
        if isinstance(each, xml.DrawContainer) and each.type == "dispenser"
    ]
    if tossed := {stack.type for each in dispensers for stack in each.objects} - {"air", "arrow"}:
        yield f"a dispenser only tosses these, and never uses them: {', '.join(sorted(tossed))}."
    for agent in mission.agents:
        yield from _notes_on_start(agent)


def notes_on_names(
    blocks: Iterable[str] = (), mobs: Iterable[str] = (), items: Iterable[str] = ()
) -> Iterator[str]:
    """Which of these are there, but do less than they do in the game."""
    if inert := sorted(MACHINERY.intersection(blocks)):
        yield f"these blocks stay as they are drawn, and work nothing: {', '.join(inert)}."
    if scenery := sorted(SCENERY.keys() & set(mobs)):
        yield f"these mobs are scenery, and neither move nor fight: {', '.join(scenery)}."
    if idle := sorted(IDLE_ITEMS.intersection(items)):
        yield f"these items can be carried, but using them does nothing: {', '.join(idle)}."


def _notes_on_start(agent: xml.AgentSection) -> Iterator[str]:
    at, handlers = agent.start.placement, command_handlers(agent.handlers)
    if at and any(isinstance(each, xml.DiscreteMovementCommands) for each in handlers):
        x, z = math.floor(at.x) + 0.5, math.floor(at.z) + 0.5
        if abs(at.x - x) + abs(at.z - z) > OFF_CENTRE:
            yield (
                f"the agent starts off its cell's centre, at x={at.x:g}, z={at.z:g}, so that, "
                f"as in Malmo, discrete moves are undone. Place it at x={x}, z={z}."
            )
