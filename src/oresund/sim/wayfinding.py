"""What shows an agent its way: a list of subgoals, or a compass."""

import math

from oresund import mission as xml
from oresund.game.geometry import Point, wrap_degrees, yaw_towards
from oresund.game.inventory import stack_in
from oresund.game.item_codes import item_code
from oresund.game.state import INVENTORY_SLOTS
from oresund.kernels import kernel
from oresund.sim.state import Episode

NO_SUBGOAL = -1
COMPASS = item_code("compass")


def mazes_of(mission: xml.Mission) -> list[xml.MazeDecorator]:
    """In order. Of several that add a quit, or subgoals, Malmo heeds the last."""
    decorators = mission.server.handlers.decorators
    return [each for each in decorators if isinstance(each, xml.MazeDecorator)]


def observers_of(mission: xml.Mission, role: int) -> list[xml.Element]:
    """An agent's handlers, with a maze's subgoals in place of its own."""
    own: list[xml.Element] = list(mission.agents[role].handlers)
    if added := [maze.navigation for maze in mazes_of(mission) if maze.navigation]:
        own = [each for each in own if not isinstance(each, xml.ObservationFromSubgoalPositionList)]
    return [*own, *added[-1:]]


def subgoals_of(mission: xml.Mission, role: int) -> list[xml.Subgoal]:
    """Those that an agent's own handler lists."""
    return [goal for each in observers_of(mission, role) for goal in getattr(each, "subgoals", ())]


@kernel
def first_unpassed(episode: Episode, role: int) -> int:
    """An agent passes its subgoals in order. Gives the end of its list if it has passed all."""
    agent, body = episode.agents[role], episode.world.living[role]
    for index in range(agent.subgoal, agent.end_subgoal):
        goal = episode.subgoals[index]
        if abs(goal.x - body.x) + abs(goal.z - body.z) >= goal.tolerance:
            return index
    return agent.end_subgoal


@kernel
def next_subgoal(episode: Episode, role: int) -> tuple[int, float]:
    """The first that an agent has yet to pass, or NO_SUBGOAL; and half turns to face it.

    Malmo passes subgoals as it observes, and so also before the first tick.
    """
    index, body = first_unpassed(episode, role), episode.world.living[role]
    episode.agents[role].subgoal = index
    if index == episode.agents[role].end_subgoal:
        return NO_SUBGOAL, 0.0
    goal = episode.subgoals[index]
    return index, wrap_degrees(yaw_towards(goal.x - body.x, goal.z - body.z) - body.yaw) / 180


@kernel
def read_compass(episode: Episode, role: int) -> tuple[bool, Point, float]:
    """Whether an agent has one; the whole blocks to its target; and Malmo's offset, in degrees."""
    body, target, carried = episode.world.living[role], episode.compass, False
    for slot in range(INVENTORY_SLOTS):
        carried |= stack_in(episode.world, role, slot).item == COMPASS
    dx, dz = target.x - math.floor(body.x + 0.5), target.z - math.floor(body.z + 0.5)
    offset = math.degrees(math.atan2(0.0 - dz, 0.0 - dx) + math.pi) - body.yaw
    offset += 360 * (offset < 0) - 360 * (offset > 360)
    return carried, Point(dx, target.y - math.floor(body.y + 0.5), dz), offset
