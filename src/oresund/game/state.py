"""Everything that the game remembers: a `Scene` that a batch shares, and a `World` for each."""

from typing import Annotated

from oresund.kernels import (
    Float32,
    Int8,
    Int16,
    Int32,
    MutableRef,
    Ref,
    Rows,
    UInt8,
    UInt16,
    UInt32,
    record,
)
from oresund.kernels.hashing import Slot
from oresund.mission.elements.drawing import MOST_WAYPOINTS

NOBODY = -1  # in place of a slot of `World.living`
LONGEST_PATH = 36  # cells: a search never looks beyond the follow range of 35
MOST_LAMPS = 64  # that a world keeps a list of
RECENT_BRICKS = 32  # that a world remembers the whereabouts of: four by four, and two high
CHEST_SLOTS = 27  # every container has room for this many, and some use fewer
HOTBAR_SLOTS = 9
MAIN_SLOTS = 36
ARMOUR_SLOTS = (36, 37, 38, 39)  # feet to head
OFF_HAND = 40
INVENTORY_SLOTS = 41

PEACEFUL, EASY, NORMAL, HARD = range(4)
SURVIVAL, CREATIVE, ADVENTURE, SPECTATOR = range(4)
COLLECTED, DAMAGED, DISCARDED = range(3)  # kinds of event
# Mechanics that are compiled only once some world wants them. `sim/subsystems.py` names each kernel.
SUBSYSTEMS = 6
INTERACTION, UPDATES, MOB_AI, PROJECTILES, EFFECTS, INVENTORY_COMMANDS = range(SUBSYSTEMS)
# What a world can be short of.
(
    LIVING_OVERFLOW,
    ITEM_OVERFLOW,
    BRICK_OVERFLOW,
    PROJECTILE_OVERFLOW,
    CONTAINER_OVERFLOW,
    BLOCK_TICK_OVERFLOW,
) = 1, 2, 4, 8, 16, 32
UPDATE_OVERFLOW, EFFECT_OVERFLOW, CART_OVERFLOW, SUBSYSTEM_MISSING = 512, 1024, 2048, 4096
UNEXPLORED = 8192  # what lives in a part of its save


@record
class Entity:
    """A player, a mob, a dropped item, a minecart, or an arrow or other missile."""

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
    flying: bool
    ghostly: bool  # passes through blocks, as a spectator does
    critical: bool  # of an arrow: it left a fully drawn bow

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
    extent: UInt8  # see `corner`
    durability_used: Int16  # of a dropped item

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

    item: Int16  # the code of what it is, holds or is shorn of; a falling block's state
    count: Int16
    rider: Int16  # a slot or NOBODY: who is in a cart, or who loosed a missile
    born: Int32  # the tick
    strength: Float32  # the damage of a blow, an arrow's for each unit of speed, or a blast's power
    effects: UInt32  # a bit for each status effect; of a dropped item, its enchantments
    serial: Int32  # counts the entities that its world has had
    x_order: Int32  # not about this entity: the slot that comes this far along in x

    corner: int  # this and `extent` are the cells that its box last met; 0 if not known
    surroundings: int  # the traits of those cells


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
class AIState:
    """What the mob in the same slot of `World.living` intends."""

    target: Int32  # a slot, or NOBODY
    unseen_ticks: Int16
    replan_wait: Int16  # ticks
    strike_wait: Int16  # ticks
    chasing: bool  # the path leads to the target
    mindless: bool  # the game's NoAI: it neither acts nor falls
    wild: bool  # it spawned by itself, and so may despawn
    shaded: bool  # from the sun, by a helmet or by its youth
    wounded_by: UInt8  # the role that is credited if it dies before `wounded_until`
    wounded_until: Int32
    timer: Int32  # ticks: a creeper's fuse, a ghast's charge, a hen's next egg
    lonely_ticks: Int32  # with no player near
    speed: Float32  # before haste and status effects
    follow_range: Float32  # blocks
    sidestep: Float32  # of an archer, as a share of full strafing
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
    durability_used: Int16
    enchantments: UInt32  # the level of each enchantment, as `enchantments.py` packs them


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
    remount_at: Int32  # the first tick at which it may get into a cart again
    shield_ticks: Int32  # for how long the shield has been up
    damage_taken: Float32
    searched_x: float  # where it last looked for items to pick up
    searched_y: float
    searched_z: float
    mode: UInt8
    was_jumping: bool
    take_off_until: Int32  # the tick before which a second jump starts or stops flight
    most_health: Float32
    absorption: Float32  # health that is lost first
    using_ticks: Int32  # for how long it has been eating or drawing a bow
    dug_cell: int  # the key of the block that it is digging
    dug_share: Float32
    dig_again_at: Int32  # the tick
    fuel: Int32  # ticks of burning that are left over from smelting
    travelled: Int32  # centimetres. This and the rest are statistics.
    alive_since: Int32
    tenths_taken: Int32  # of a health point
    tenths_dealt: Int32
    mobs_killed: Int32
    players_killed: Int32


@record
class Event:
    """Something that a player did in this tick."""

    kind: UInt8
    role: UInt8
    subject: Int16  # the item's code, or the victim's kind
    amount: Float32


@record
class BlockTick:
    """A scheduled block tick."""

    x: Int32
    y: Int32
    z: Int32
    tick: Int32
    priority: Int8


@record
class DeferredUpdate:
    """Something that the world has to see to at a place. `agenda.py` lists the kinds."""

    order: int  # the tick at which it is due, and below that a count of chores
    x: float
    y: float
    z: float
    kind: Int32
    detail: Int32


@record
class Effect:
    """A status effect on a living thing."""

    slot: Int32
    until: Int32  # the tick at which it ends
    kind: Int16
    level: Int16  # from 1


@record
class Container:
    """Where a chest or the like is. Its stacks are in `World.contents`."""

    x: Int32
    y: Int32
    z: Int32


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
    read_chunk: int  # of a saved world, the address of what reads one of its chunks; or 0
    chunk_index: Rows[Slot]  # for each that has been read, one more than its first place below
    chunk_bricks: Rows[Int32]


@record
class Subsystems:
    """The address of each mechanic's kernel, or 0. One record serves the whole process."""

    loaded: int  # a bit for each
    kernels: Annotated[Rows[int], SUBSYSTEMS]


@record
class GameRules:
    """The game rules that are seldom changed. All are 0 by default."""

    keep_inventory: bool
    no_mob_loot: bool
    no_block_drops: bool
    no_griefing: bool
    no_wild_spawns: bool
    extra_growth: Int32  # randomTickSpeed, less its usual 3
    spawnable: int  # a bit for each kind that may spawn, in the wild or from a spawner


@record
class Region:
    """A box of cells. The second corner is just outside it, so that zeros make an empty one."""

    x0: Int32
    y0: Int32
    z0: Int32
    x1: Int32
    y1: Int32
    z1: Int32


@record
class World:
    """One world."""

    scene: Ref[Scene]
    scratch: MutableRef[Scratch]
    change_index: Rows[Slot]  # this world's own copies of the bricks that it has changed
    changes: Rows[UInt16]
    living: Rows[Entity]  # players, then mobs
    ai_states: Rows[AIState]
    players: Rows[Player]
    inventory: Rows[Stack]  # INVENTORY_SLOTS for each player
    items: Rows[Entity]
    projectiles: Rows[Entity]
    carts: Rows[Entity]
    containers: Rows[Container]
    block_ticks: Rows[BlockTick]
    events: Rows[Event]
    lamps: Rows[Lamp]

    recent_keys: Annotated[Rows[int], RECENT_BRICKS]  # of the first cells of bricks lately read
    recent_bricks: Annotated[Rows[Int32], RECENT_BRICKS]  # in the scene; or inverted, in `changes`
    lit_cell: int  # the key of the cell whose light was last asked for; 0 once blocks change
    lit_level: UInt8
    lit_darkness: UInt8  # what `darkness` was then
    random: int  # the state of this world's random stream
    tick: int
    time: int  # of day: 0 is dawn and 24,000 a whole day
    time_passes: bool
    raining: bool
    thundering: bool
    darkness: UInt8  # how much the time and the weather take from sky light
    difficulty: UInt8
    natural_healing: bool
    block_flags: int  # those of every block in the world, so that absent rules cost nothing
    top: Int32  # there is only air above this y
    hazard_top: Int32  # and no `block_facts.HAZARD` above this
    blocks_changed: bool  # since entities were last woken
    changed_bricks: Int32
    lamp_count: Int32  # more than MOST_LAMPS means that the list is not complete
    living_count: Int32
    item_count: Int32
    projectile_count: Int32
    cart_count: Int32
    container_count: Int32
    block_tick_count: Int32
    block_tick_bound: Int32  # the most entries that the world's circuits can have in `block_ticks`
    event_count: Int32
    items_due: Int32  # the next tick at which a dropped item needs attention
    overflow: UInt16  # bits for the arrays that Python must grow before this world can go on
    wants: UInt8  # a bit for each mechanic that it has come to need
    sandbox: bool  # its players can dig, build, use items and drop them
    mid_tick: bool  # it ran short of room among its chores, and takes the tick up from there
    entities_made: Int32
    update_count: Int32
    updates_queued: UInt32
    effect_count: Int32
    game_rules: GameRules
    protected: Region  # where players can neither break nor place

    subsystems: Ref[Subsystems]
    contents: Rows[Stack]  # CHEST_SLOTS for each container
    updates: Rows[DeferredUpdate]  # a heap
    effects: Rows[Effect]
