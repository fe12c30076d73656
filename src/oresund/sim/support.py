"""What the simulator cannot do in a mission: refused by name, or left with a note."""

import math
from collections.abc import Iterator
from itertools import chain

from oresund import mission as xml
from oresund.game.entity_facts import KIND_NAMES
from oresund.sim.arrivals import Drawn
from oresund.sim.chat_patterns import pattern_problems
from oresund.sim.discrete import OFF_CENTRE
from oresund.sim.fallbacks import notes_on_fallbacks
from oresund.sim.verbs import command_handlers

MOST_SERVER_QUITS = 8
MOST_AGENTS = 64
MOST_ENTITIES = 2000
FASTEST_DRAWN = 10  # blocks a tick, which is also the most that the game will load
FASTEST_TURN = 100_000  # degrees a second


def drawings_of(mission: xml.Mission) -> list[xml.Drawing]:
    """Everything that a mission draws, still or animated, in order."""
    pictures = [getattr(each, "picture", each) for each in mission.server.handlers.decorators]
    return [drawing for each in pictures for drawing in getattr(each, "drawings", ())]


def refuse_unsupported(mission: xml.Mission, *, can_chat: bool = True) -> None:
    """Raise an error for the first thing without which the mission would be a different one."""
    for element, problem in chain(_refusals(mission), chat_refusals(mission) if can_chat else ()):
        raise xml.UnsupportedError(problem, line=element.line, element=element.tag)


def chat_refusals(mission: xml.Mission) -> Iterator[tuple[xml.Element, str]]:
    """These stop a Malmo program, but not an env, whose actions cannot chat."""
    for handler in (each for agent in mission.agents for each in agent.handlers):
        for match in getattr(handler, "matches", ()):
            yield from ((match, problem) for problem in pattern_problems(match.regex))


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
    """On how a mission's text is taken here. `shortfalls.py` has those on what is in its world."""
    drawings, generator = drawings_of(mission), mission.server.handlers.generator
    yield from notes_on_fallbacks(mission, drawings)
    if features := xml.flat_features(getattr(generator, "generator_string", "")):
        yield f"the ground is bare of what these would scatter over it: {', '.join(features)}."
    if any(each.type in ("Skeleton", "Stray") for each in drawings):
        yield "as in Malmo, a drawn skeleton has no bow. Those that spawn or are summoned do."
    for agent in mission.agents:
        yield from _notes_on_start(agent)


def _notes_on_start(agent: xml.AgentSection) -> Iterator[str]:
    at, handlers = agent.start.placement, command_handlers(agent.handlers)
    if at and any(isinstance(each, xml.DiscreteMovementCommands) for each in handlers):
        x, z = math.floor(at.x) + 0.5, math.floor(at.z) + 0.5
        if abs(at.x - x) + abs(at.z - z) > OFF_CENTRE:
            yield (
                f"the agent starts off its cell's centre, at x={at.x:g}, z={at.z:g}, so that, "
                f"as in Malmo, discrete moves are undone. Place it at x={x}, z={z}."
            )
