"""What Malmo's layer remembers: a `MissionParams` that a batch shares, and an `Episode` for each world."""

from oresund.game.state import World
from oresund.kernels import Float32, Int16, Int32, Ref, Rows, UInt8, UInt32, record
from oresund.kernels.hashing import Slot

TOUCH_OVERFLOW, COMMAND_OVERFLOW = 64, 128  # more things that a world can be short of
PAUSED = 256  # stops a world as a shortage does, so that Python can look at it between ticks
ROAMING = 1  # chunks that an agent can go from a `Visit` before there is a new one
CONTINUOUS_CHOICE = -1  # in place of a choice: the action's number is the command's argument


@record
class Command:
    """A parsed command. `verbs.py` says what the arguments of each operation are."""

    operation: UInt8
    verb: UInt8  # its place in Malmo's list, for quotas
    role: UInt8
    in_turn: bool  # it uses up the agent's turn
    a: Float32
    b: Float32
    c: Float32
    due: Int32  # the tick before which it is carried out


@record
class ActionEntry:
    """A command that is sent when one number of the action has a certain value."""

    dimension: Int32
    choice: Int32  # or DIAL
    command: Command


@record
class Agent:
    """Malmo's side of the player with the same role."""

    target_pace: Float32  # the argument of `move`
    pace: Float32  # that argument, as eased so far
    easing_ticks: Int32
    strafe: Float32
    turn: Float32
    pitch: Float32
    turn_speed: Float32  # degrees a tick at full rate
    auto_jump: bool
    auto_fall: bool
    keys: UInt8  # a bit for each of `verbs.KEYS` that is down
    quit_handlers: UInt32  # a bit for each handler that has ended its mission
    gone: bool  # that was in an earlier tick
    terminated: bool  # by more than a limit
    reached_goal: bool  # by a quit that wins
    turns: Int32  # that it has taken
    subgoal: Int32  # of the episode's, the first that it has yet to pass
    end_subgoal: Int32
    turn_lead: Float32  # ticks by which jitter has put its turning ahead
    reward: float  # in this step


@record
class Rule:
    """One reward or quit of a mission's handlers. `rules.py` lists the triggers."""

    trigger: UInt8
    role: UInt8
    repeat: UInt8
    ending: UInt8  # 0 for a reward
    wins: bool  # see `goals.py`
    handler: UInt32  # a bit; of one handler's quits only the first counts
    first_payout: Int32  # of a quit, these are what RewardForMissionEnd pays for it
    end_payout: Int32
    limit: float  # a tolerance, a quota, a time in ticks, or the number of another rule
    x: float
    y: float
    z: float


@record
class Payout:
    """What one agent gets when a rule fires."""

    role: Int32
    earning: Int32  # the place of that agent's sum for the reward's dimension
    reward: float  # for each unit of whatever the rule counts
    initial: float  # once, besides


@record
class Earning:
    """One agent's rewards in one dimension, since they were last taken."""

    amount: float
    paid: bool  # if only with 0


@record
class RuleMemory:
    """What one episode remembers of the rule in the same place."""

    count: Int32
    last_tick: Int32
    ended: bool  # it is a quit, and has fired


@record
class Sensor:
    """One part of a mission's observation. `sensors.py` lists the kinds."""

    kind: UInt8
    absolute: bool
    role: UInt8
    start: Int32  # its first place in the observation
    x0: float  # the corners of a grid; of a range, only the second; of an inventory, only x1
    y0: float
    z0: float
    x1: float
    y1: float
    z1: float


@record
class Senses:
    """How a mission's observation handlers fill a vector."""

    sensors: Rows[Sensor]
    block_places: Rows[Int16]  # for each block id, its place in a one-hot code, or -1
    kind_places: Rows[Int16]  # likewise for living things; for items, in `item_places`
    item_places: Rows[Int16]
    block_count: int  # 0 if a grid gives ids, and not one-hot codes
    kind_count: int
    item_count: int


@record
class Word:
    """Eight bytes of a task's own record, whose layout the engine does not know."""

    bits: int


@record
class Marker:
    """A place that can differ from one episode to the next."""

    x: float
    y: float
    z: float
    tolerance: float  # blocks


@record
class Visit:
    """A chunk of a saved world. What lives for some way round it has been brought in."""

    x: Int32
    z: Int32


@record
class DecoratorEntry:
    """A decorator. Its kernels take the episode, its design, its memory and its workspace."""

    design: int  # this and the next two are addresses; `update` may be 0
    build: int
    update: int
    memory: int  # its first place in `Episode.decorator_states`
    first_space: int  # its part of `Episode.workspace`
    end_space: int


@record
class MissionParams:
    """A mission's handlers and a task's hooks, as data."""

    rules: Rows[Rule]
    payouts: Rows[Payout]
    matches: Rows[Slot]  # the block states, items, kinds and verbs that each rule is about
    watched: Rows[bool]  # for each block state, whether a rule is about touching it
    menu: Rows[ActionEntry]
    senses: Ref[Senses]
    pieces: Rows[DecoratorEntry]
    first_varying: int  # of those: it and the rest are built anew for each episode
    rebuild: int  # the address of the kernel that does so, or 0
    update: int  # likewise, of the one that moves them on after each tick
    touch_rules: int  # how many
    most_commands: int  # that one action sends
    ticks_per_step: int
    max_steps: int
    lag: int  # ticks by which commands are late
    lag_jitter: int  # the most that is added to that, at random
    turn_jitter: bool  # turning scatters from tick to tick, as it does in the game
    observation_lag: int  # ticks
    observation_size: int
    pausing: bool  # between the ticks of a step
    reset: int  # this and the rest are the addresses of hooks, or 0
    act: int
    watch: int
    score: int
    observe: int


@record
class Episode:
    """One world, and a mission in progress in it."""

    world: World
    params: Ref[MissionParams]
    agents: Rows[Agent]
    commands: Rows[Command]  # waiting, in order
    memories: Rows[RuleMemory]
    touches: Rows[Slot]  # the cells that have been paid for
    task: Rows[Word]
    delayed_observations: Rows[Float32]  # the last few ticks' observations, if they lag
    earnings: Rows[Earning]
    subgoals: Rows[Marker]
    decorator_states: Rows[Word]  # each decorator's own record
    workspace: Rows[Int32]  # each one's arrays, which a restart does not copy
    visits: Rows[Visit]

    start: Marker  # where a decorator starts every agent, if it has a tolerance
    goal: Marker  # the end of a maze
    compass: Marker  # the cell that compasses point to
    copied: Int32  # blocks of a structure that are right, less those that are wrong
    completed: bool  # that structure has been
    decorating: bool  # it ran short of room while its decorators moved, and goes on from there
    next_decorator: Int32
    command_count: Int32
    touch_count: Int32
    visit_count: Int32  # 0 unless the world is a saved one
    steps: Int32
    ticks_left: Int32  # of the step in progress; a hook may lengthen or shorten it
    warming_up: bool  # ticks that the reset hook has asked for are running
    began: Int32  # the tick from which time limits count
    sent_at: Int32  # one more than the tick of the last command sent; then when that one is due
    last_due: Int32
    terminated: bool
    truncated: bool
    success: bool
    restart: bool  # the next step begins a new episode
    reseed: bool  # `world.random` holds a seed for it


@record
class StepResult:
    """What a step did to one world."""

    reward: float
    terminated: bool
    truncated: bool
    success: bool
    pending: bool  # the step is still to be taken, or to be finished
