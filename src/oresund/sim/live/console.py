"""The compiled calls that drive one world: queue a command, and run a tick and look."""

from oresund.game.state import Scratch
from oresund.kernels import Float32, Ref, Rows, kernel, record
from oresund.kernels.intrinsics import call
from oresund.sim.commands import send
from oresund.sim.live.readings import Readings, take_readings
from oresund.sim.room import has_room
from oresund.sim.state import Episode, Outcome

STALLED, OVERFLOWED, PAID, FINISHED = 1, 2, 4, 8  # what Python has to see to after a call


@record
class Console:
    """The arguments of `step_worlds` for a batch of one, so that Python passes a single pointer."""

    step: int  # the address of `step_worlds`
    scratch: Ref[Scratch]
    episode: Rows[Episode]
    counters: Rows[int]
    nothing: Rows[Float32]
    outcome: Rows[Outcome]
    readings: Rows[Readings]  # for each role


@kernel
def queue_command(
    console: Console,
    operation: int,
    verb: int,
    role: int,
    in_turn: bool,
    a: float,
    b: float,
    c: float,
) -> bool:
    """False if there is no room for it."""
    episode = console.episode[0]
    if not has_room(episode):
        return False
    command = send(episode, role, operation, a)
    command.verb, command.in_turn, command.b, command.c = verb, in_turn, b, c
    return True


@kernel
def play(console: Console, ticking: bool, looking: bool) -> int:
    """Run a tick, or the rest of one; then take readings for each agent that still plays."""
    episode, status = console.episode[0], 0
    if ticking:
        empty = console.nothing.reshape(1, 0)  # type: ignore[attr-defined]
        console.counters[0], console.outcome[0].pending = 0, True
        batch = console.episode
        call(
            console.step,
            (console.scratch, console.counters, batch, batch, empty, empty, console.outcome),
        )
        if console.outcome[0].pending:
            return STALLED
    for role in range(len(episode.agents)):
        if episode.agents[role].quit_handlers:
            status |= FINISHED
        elif looking and not take_readings(episode, console.readings[role]):
            status |= OVERFLOWED
    for earning in episode.earnings:
        status |= PAID * earning.paid
    return status
