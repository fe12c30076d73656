"""Everything that the game remembers: a `Scene` that a batch shares, and a `World` for each."""

from typing import Annotated

from oresund.kernels import Float32, Int8, Int16, Int32, Ref, Rows, UInt8, UInt16, record
from oresund.kernels.hashing import Slot
from oresund.mission.elements.drawing import MOST_WAYPOINTS

NOBODY = -1  # in place of a slot of `World.living`
LONGEST_PATH = 36  # cells: a search never looks beyond the follow range of 35
MOST_LAMPS = 64  # that a world keeps a list of
DISPENSER_SLOTS = 9
MAIN_SLOTS = 36
ARMOUR_SLOTS = (36, 37, 38, 39)  # feet to head
OFF_HAND = 40
INVENTORY_SLOTS = 41

EASY, NORMAL, HARD = 1, 2, 3
COLLECTED, DAMAGED = range(2)  # kinds of event
# What a world can be short of.
LIVING_ROOM, ITEM_ROOM, CHANGE_ROOM, ARROW_ROOM, CONTAINER_ROOM, DUE_ROOM = 1, 2, 4, 8, 16, 32


@record
class Entity:
    """A player, a mob, a dropped item, an arrow or a minecart."""

    x: float  # x, y, z: the middle of its feet
    y: float
    z: float
    vx: float  # vx, vy, vz: blocks a tick
    vy: float
    vz: float
    half_width: Float32
    height: Float32
    eye_height: Float32
    kind: UInt8  # a row of `entity_facts.FACTS`; 0 marks a free slot
    on_ground: bool
    blocked: bool  # its last move was cut short sideways
    resting: bool  # known to stand still on solid ground, so that physics can be skipped
    embedded: bool  # may overlap a block: only being put somewhere can cause that
    in_water: bool
    in_lava: bool
    in_web: bool
    riding: bool

    jumping: bool  # this and the next six are its controls
    sneaking: bool
    sprinting: bool
    yaw: Float32
    pitch: Float32
    forward: Float32
    strafe: Float32  # positive is right
    speed: Float32
    air_speed: Float32
    jump_wait: UInt8  # ticks

    health: Float32
    invulnerable: bool
    armour: UInt8  # points
    toughness: UInt8
    last_harm: UInt8  # the cause of the last damage
    last_damage: Float32
    hurt_until: Int32  # the tick at which the hurt window closes
    fall_distance: Float32
    excess_fall: Float32  # blocks beyond the safe height of a fall that has yet to hurt
    fire: Int16  # ticks left to burn; below zero, ticks of contact that it can still bear
    air: Int16  # ticks of breath
    dead_ticks: UInt8

    item: Int16  # for a dropped item: its code, number and first tick
    count: Int16
    born: Int32
    rider: Int16  # for a cart: a role, or NOBODY

    corner: int  # this and `extent` are the cells that its box last met; 0 if not known
    surroundings: int  # the traits of those cells
    extent: UInt8
    x_order: Int32  # not about this entity: the slot that comes this far along in x


@record
class Path:
    """The cells of a route, as offsets from the cell that it starts from, which is not one."""

    x: Int32
    y: Int32
    z: Int32
    length: Int32
    dx: Annotated[Rows[Int8], LONGEST_PATH]
    dy: Annotated[Rows[Int8], LONGEST_PATH]
    dz: Annotated[Rows[Int8], LONGEST_PATH]


@record
class Patrol:
    """The route of a guard. A mob with no waypoints is no guard."""

    pattern: UInt8  # a place in `patrol.PATTERNS`
    count: UInt8
    next: UInt8  # the waypoint that it is making for
    returning: bool  # it is going back along the list
    pause: Int32  # ticks at each waypoint
    wait: Int32  # ticks left of that
    x: Annotated[Rows[Int32], MOST_WAYPOINTS]
    y: Annotated[Rows[Int32], MOST_WAYPOINTS]
    z: Annotated[Rows[Int32], MOST_WAYPOINTS]


@record
class Mind:
    """What the mob in the same slot of `World.living` intends."""

    target: Int32  # a slot, or NOBODY
    unseen_ticks: Int16
    replan_wait: Int16  # ticks
    strike_wait: Int16  # ticks
    chasing: bool  # the path leads to the target
    planned_x: float  # where the target stood when the path was planned
    planned_y: float
    planned_z: float
    waypoint: Int32  # the cell of the path that it is making for
    surveyed_cell: int  # where it last looked for a short cut
    checked_x: float  # where it stood when it last checked that it was not stuck
    checked_z: float
    checked_at: Int32  # the tick
    path: Path
    patrol: Patrol


@record
class Stack:
    """A slot of an inventory."""

    item: Int16
    count: Int16
    wear: Int16


@record
class Player:
    """What only a player has. Player `role` is slot `role` of `World.living`."""

    food: Int16
    food_timer: Int16  # ticks
    saturation: Float32
    exhaustion: Float32
    sprint_window: UInt8  # ticks left for a second push forward to start a sprint
    was_pushing: bool  # forward was past the sprint threshold last tick
    last_step: Float32  # blocks moved sideways in the last tick
    held_slot: UInt8
    clicked: bool  # attack was pressed since the last tick
    attack_held: bool
    click_lock: UInt8  # ticks for which a miss locks the button
    swung_at: Int32  # the tick of the last swing
    use_clicked: bool
    use_held: bool
    use_again_at: Int32  # the tick at which a held button clicks again
    cart: Int32  # the one that it is riding
    remount_at: Int32  # the first tick at which it may get into one again
    shield_ticks: Int32  # for how long the shield has been up
    damage_taken: Float32
    searched_x: float  # where it last looked for items to pick up
    searched_y: float
    searched_z: float


@record
class Event:
    """Something that a player did in this tick."""

    kind: UInt8
    role: UInt8
    subject: Int16  # the item's code, or the victim's kind
    amount: Float32


@record
class Due:
    """A scheduled block tick."""

    x: Int32
    y: Int32
    z: Int32
    tick: Int32
    priority: Int8


@record
class Container:
    """What a dispenser holds."""

    x: Int32
    y: Int32
    z: Int32
    items: Annotated[Rows[Int16], DISPENSER_SLOTS]
    counts: Annotated[Rows[Int16], DISPENSER_SLOTS]


@record
class Lamp:
    """A cell where a block that gives light has been put."""

    x: Int32
    y: Int32
    z: Int32


@record
class Node:
    """A cell that a search has reached."""

    x: Int32
    y: Int32
    z: Int32
    parent: Int32
    cost: Int32
    walked: Int32  # blocks along the axes, without penalties
    closed: bool


@record
class KnownPath:
    """The result of an earlier search."""

    start: int
    goal: int
    path: Path


@record
class Scratch:
    """Working memory, one for each thread. No result depends on what is left in it."""

    search: int  # counts searches, so that `visits` need not be cleared
    visits: Rows[Slot]
    visit_slots: int  # how many of those this search uses: the fewer, the better they are cached
    nodes: Rows[Node]
    node_count: int
    heap: Rows[int]
    heap_size: int
    known_paths: Rows[KnownPath]


@record
class Scene:
    """What is the same in every world of a batch."""

    brick_index: Rows[Slot]  # drawn blocks come in cubes, called bricks
    bricks: Rows[UInt16]  # those of the endless flat ground, and then the drawn ones
    live_bricks: int  # those with circuits in them, which a tick may change


@record
class World:
    """One world."""

    scene: Ref[Scene]
    scratch: Ref[Scratch]
    change_index: Rows[Slot]  # this world's own copies of the bricks that it has changed
    changes: Rows[UInt16]
    living: Rows[Entity]  # players, then mobs
    minds: Rows[Mind]
    players: Rows[Player]
    inventory: Rows[Stack]  # INVENTORY_SLOTS for each player
    items: Rows[Entity]
    arrows: Rows[Entity]
    carts: Rows[Entity]
    containers: Rows[Container]
    due: Rows[Due]
    events: Rows[Event]
    lamps: Rows[Lamp]

    recent_keys: Annotated[Rows[int], 8]  # bricks lately read, one for each parity of x, y and z
    recent_bricks: Annotated[Rows[Int32], 8]  # their numbers in the scene; inverted, in `changes`
    random: int  # the state of this world's random stream
    tick: int
    time: int  # of day: 0 is dawn and 24,000 a whole day
    time_passes: bool
    raining: bool
    thundering: bool
    darkness: UInt8  # how much the time and the weather take from sky light
    difficulty: UInt8
    natural_healing: bool
    traits: int  # those of every block in the world, so that absent rules cost nothing
    top: Int32  # there is only air above this y
    blocks_changed: bool  # since entities were last woken
    changed_bricks: Int32
    lamp_count: Int32  # more than MOST_LAMPS means that the list is not complete
    living_count: Int32
    item_count: Int32
    arrow_count: Int32
    cart_count: Int32
    container_count: Int32
    due_count: Int32
    due_bound: Int32  # the most entries that the world's circuits can have in `due`
    event_count: Int32
    items_due: Int32  # the next tick at which a dropped item needs attention
    short_of: UInt16  # bits for the arrays that Python must grow before this world can go on
