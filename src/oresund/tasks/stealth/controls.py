"""The stealth maze's actions, and three baselines that each ignore the maze or the guards."""

from oresund.kernels import Float32, Rows, kernel
from oresund.sim.commands import parser
from oresund.sim.commands.actions import DiscreteActions
from oresund.sim.commands.queue import send
from oresund.sim.state import Episode
from oresund.tasks.common import turn_towards
from oresund.tasks.stealth.maze import centre_of
from oresund.tasks.stealth.rules import (
    DIAGONAL,
    DIRECTIONS,
    FAR,
    STRAIGHT,
    WIDTH,
    StealthState,
    can_step,
    cell_under,
)

# (move, strafe) for each eighth of a turn to the right, and then for standing still.
WALKS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (0, 0))
FINE_TURN = 0.25  # of the 45 degrees that a step can turn


def _entry(move: float = 0, strafe: float = 0, turn: float = 0) -> str:
    return f"move {move}; strafe {strafe}; turn {turn}"


WALK_COMMANDS = tuple(f"move {move}; strafe {strafe}" for move, strafe in WALKS)
ACTIONS = DiscreteActions((WALK_COMMANDS, ("turn 0", f"turn {-FINE_TURN}", f"turn {FINE_TURN}")))
DARK_ACTIONS = DiscreteActions((WALK_COMMANDS,))
QUARTER_TURNS = (0, 0, 1, 1, 2, -1, -1, 0, 0)  # to the right, that bring each walk nearest to ahead
BASELINE_ACTIONS = (_entry(move=1), _entry(turn=-1), _entry(turn=1))
ENHANCED_ACTIONS = (
    *BASELINE_ACTIONS,
    *(_entry(strafe=-1), _entry(strafe=1), _entry(turn=-FINE_TURN), _entry(turn=FINE_TURN)),
)
FORWARD, LEFT, RIGHT = range(3)
GOAL_ROOM = 3 * STRAIGHT  # from this near, the goal is in plain view


@kernel
def face_the_way(episode: Episode, escape: StealthState, action: Rows[Float32]) -> None:
    """Walk the chosen way, but facing along the nearest of the maze's axes to it.

    A corridor then looks the same whichever way it runs, which is far quicker to learn.
    """
    way = int(action[0])
    turns = QUARTER_TURNS[way]
    if turns:
        escape.heading = (escape.heading + 90 * turns) % 360
        move, strafe = WALKS[(way - 2 * turns) % 8]
        send(episode, 0, parser.SET_YAW, float(escape.heading))
        send(episode, 0, parser.MOVE, float(move))
        send(episode, 0, parser.STRAFE, float(strafe))


@kernel
def _steer_towards(episode: Episode, cell: int, action: Rows[Float32]) -> None:
    """Walk towards a cell's middle, with any of the sets of actions."""
    turn = turn_towards(episode.world.living[0], cell // WIDTH + 0.5, cell % WIDTH + 0.5)
    if episode.params.act:  # `face_the_way` does the turning
        action[0] = round(turn / 45) % 8
    elif len(action) == 1:
        action[0] = FORWARD if abs(turn) < 30 else RIGHT if turn > 0 else LEFT
    else:
        action[0] = round(turn / 45) % 8
        action[1] = FORWARD if abs(turn) < 8 else RIGHT if turn > 0 else LEFT


@kernel
def head_for_goal(episode: Episode, escape: StealthState, action: Rows[Float32]) -> None:
    """A baseline that walks straight at the goal, sliding along whatever is in the way."""
    x, z = centre_of(escape.maze, escape.maze.goal)
    _steer_towards(episode, x * WIDTH + z, action)


@kernel
def take_shortest_path(episode: Episode, escape: StealthState, action: Rows[Float32]) -> None:
    """A baseline that knows the whole maze, and ignores the guards."""
    here = cell_under(episode.world.living[0])
    best, least = here, FAR
    for way in range(len(DIRECTIONS)):
        other = here + DIRECTIONS[way][0] * WIDTH + DIRECTIONS[way][1]
        distance = escape.to_goal[other] + (DIAGONAL if way % 2 else STRAIGHT)
        if distance < least and (can_step(escape, here, way) or escape.to_goal[here] == FAR):
            best, least = other, distance
    _steer_towards(episode, best if escape.to_goal[here] else here, action)


@kernel
def follow_wall(episode: Episode, escape: StealthState, action: Rows[Float32]) -> None:
    """Keep walls and lava on the right hand, until the goal is in the same room."""
    here = cell_under(episode.world.living[0])
    if escape.to_goal[here] <= GOAL_ROOM or escape.to_goal[here] == FAR:  # or over a pit's edge
        take_shortest_path(episode, escape, action)
        return
    if not escape.aim or escape.aim == here:
        # With no wall at its shoulder there is no corner to round, so it walks straight on.
        rounding = not can_step(escape, here, (escape.way + 3) % 8)
        way = escape.way + 2 * rounding
        while not can_step(escape, here, way % 8):
            way -= 2
        escape.way = way % 8
        escape.aim = here + DIRECTIONS[escape.way][0] * WIDTH + DIRECTIONS[escape.way][1]
    _steer_towards(episode, escape.aim, action)
