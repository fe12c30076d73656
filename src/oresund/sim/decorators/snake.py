"""`SnakeDecorator`: a walkway that grows at one end and decays at the other."""

from oresund import mission as xml
from oresund.game.data.blocks import AIR
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.sim.build.shapes import draw_block, has_capacity_to_draw
from oresund.sim.decorators.base import Decoration, Material, Stock, add_material, mark, pick
from oresund.sim.decorators.java_random import (
    FRESH,
    Dice,
    Odds,
    next_float,
    next_int,
    seed_both,
    seed_of,
    settle_odds,
)
from oresund.sim.state import Episode

HEADINGS = ((-1, 0), (0, -1), (1, 0), (0, 1))
CLEARED = 3  # blocks above and below each new one


@record
class Snake:
    """The design."""

    codes: Rows[Int32]
    fresh: Material
    stale: Material
    turns: Odds
    gaps: Odds
    stairs: Odds
    seed: int
    material_seed: int
    x: int
    y: int
    z: int
    lowest: int
    highest: int
    period: int  # ticks
    longest_stair: int


@record
class Head:
    """The memory. The workspace is a ring of the cells behind it."""

    dice: Dice
    materials: Dice
    fresh: int
    stale: int
    turn_chance: float
    gap_chance: float
    stair_chance: float
    x: int
    y: int
    z: int
    heading: int
    stairs: int  # left to climb; negative, to go down
    is_gap: bool
    waited: int  # ticks
    laid: int  # cells so far


def prepare(snake: xml.SnakeDecorator, _: xml.Mission) -> Decoration:
    """Make it data."""
    codes: list[int] = []
    origin, seeds = snake.origin, (seed_of(snake.seed), seed_of(snake.material_seed))
    odds = {
        "turns": snake.turn_probability,
        "gaps": snake.gap_probability,
        "stairs": snake.stairs_probability,
    }
    design = Storage.single(
        Snake,
        fresh=add_material(codes, snake.fresh_block),
        stale=add_material(codes, snake.stale_block),
        codes=codes,
        **{name: (each.value, each.variance) for name, each in odds.items()},
        seed=seeds[0],
        material_seed=seeds[1],
        x=origin.x_origin,
        y=origin.y_origin,
        z=origin.z_origin,
        lowest=origin.y_min,
        highest=origin.y_max,
        period=snake.speed_in_ticks + 1,
        longest_stair=snake.max_stair_length,
    )
    return Decoration(
        element=snake,
        design=design,
        build=_build,
        update=_update,
        memory=Head,
        workspace=3 * (snake.max_length + 1),
        varies=FRESH in seeds,
        stock=Stock(frozenset(codes)),
    )


@kernel
def _build(episode: Episode, snake: Snake, head: Head, _: Rows[Int32]) -> None:
    seed_both(head.dice, head.materials, snake.seed, snake.material_seed, episode.world)
    head.fresh = pick(head.materials, snake.fresh, snake.codes)
    head.stale = pick(head.materials, snake.stale, snake.codes)
    head.turn_chance = settle_odds(head.dice, snake.turns)
    head.gap_chance = settle_odds(head.dice, snake.gaps)
    head.stair_chance = settle_odds(head.dice, snake.stairs)
    head.x, head.y, head.z, head.is_gap = snake.x, snake.y, snake.z, False
    head.heading = head.stairs = head.waited = head.laid = 0
    mark(episode.start, Point(float(snake.x), float(snake.y), float(snake.z)), 1)


@kernel
def _update(episode: Episode, snake: Snake, head: Head, ring: Rows[Int32]) -> None:
    if head.waited + 1 < snake.period:
        head.waited += 1
    elif has_capacity_to_draw(episode.world, 2 * CLEARED + 2):
        head.waited = 0
        _advance(snake, head)
        _lay(episode.world, head, ring)


@inlined
def _advance(snake: Snake, head: Head) -> None:
    """There is never a gap after a gap, or on the way up."""
    dice, (dx, dz), rise = head.dice, HEADINGS[head.heading], (head.stairs > 0) - (head.stairs < 0)
    head.is_gap = not head.is_gap and rise <= 0 and next_float(dice) < head.gap_chance
    head.x, head.y, head.z, head.stairs = (
        head.x + dx,
        head.y + rise,
        head.z + dz,
        head.stairs - rise,
    )
    head.y = snake.lowest if head.y < snake.lowest else min(head.y, snake.highest)
    if not head.is_gap and next_float(dice) < head.stair_chance:
        head.stairs = next_int(dice, 2 * snake.longest_stair + 1) - snake.longest_stair
    if not head.is_gap and next_float(dice) < head.turn_chance:
        head.heading = (head.heading + next_int(dice, 3) - 1) % len(HEADINGS)


@inlined
def _lay(world: World, head: Head, ring: Rows[Int32]) -> None:
    for dy in range(-CLEARED, CLEARED + 1):
        draw_block(
            world, (head.x, head.y + dy, head.z), AIR if dy or head.is_gap else head.fresh, 0
        )
    newest, oldest = 3 * head.laid % len(ring), 3 * (head.laid + 1) % len(ring)
    ring[newest], ring[newest + 1], ring[newest + 2] = head.x, head.y, head.z
    head.laid += 1
    if 3 * head.laid >= len(ring):
        draw_block(
            world, (int(ring[oldest]), int(ring[oldest + 1]), int(ring[oldest + 2])), head.stale, 0
        )
