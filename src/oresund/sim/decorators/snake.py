"""`SnakeDecorator`: a walkway that grows at one end and decays at the other."""

from oresund import mission as xml
from oresund.game.data.blocks import AIR
from oresund.game.geometry import Point
from oresund.game.state import World
from oresund.kernels import Int32, Rows, inlined, kernel, record
from oresund.kernels.storage import Storage
from oresund.sim.build.shapes import draw_block, has_capacity_to_draw
from oresund.sim.decorators.base import (
    CompiledDecorator,
    ContentSet,
    Material,
    add_material,
    mark,
    pick,
)
from oresund.sim.decorators.java_random import (
    ANY_SEED,
    JavaRandom,
    Probability,
    next_float,
    next_int,
    sample_probability,
    seed_of,
    seed_rngs,
)
from oresund.sim.state import Episode

HEADINGS = ((-1, 0), (0, -1), (1, 0), (0, 1))
CLEARED = 3  # blocks above and below each new one


@record
class SnakeParams:
    """Fixed parameters."""

    codes: Rows[Int32]
    fresh: Material
    stale: Material
    turns: Probability
    gaps: Probability
    stairs: Probability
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
class SnakeState:
    """Per-world state. The workspace is a ring buffer of the cells behind the head."""

    rng: JavaRandom
    material_rng: JavaRandom
    fresh: int
    stale: int
    turn_chance: float
    gap_chance: float
    stair_chance: float
    x: int
    y: int
    z: int
    heading: int
    stairs: int  # steps left to climb; negative when descending
    is_gap: bool
    waited: int  # ticks
    laid: int  # cells so far


def prepare(snake: xml.SnakeDecorator, _: xml.Mission) -> CompiledDecorator:
    """Compile the element."""
    codes: list[int] = []
    origin, seeds = snake.origin, (seed_of(snake.seed), seed_of(snake.material_seed))
    probabilities = {
        "turns": snake.turn_probability,
        "gaps": snake.gap_probability,
        "stairs": snake.stairs_probability,
    }
    params = Storage.single(
        SnakeParams,
        fresh=add_material(codes, snake.fresh_block),
        stale=add_material(codes, snake.stale_block),
        codes=codes,
        **{name: (each.value, each.variance) for name, each in probabilities.items()},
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
    return CompiledDecorator(
        element=snake,
        params=params,
        build=_build,
        update=_update,
        state_type=SnakeState,
        workspace=3 * (snake.max_length + 1),
        varies=ANY_SEED in seeds,
        content=ContentSet(frozenset(codes)),
    )


@kernel
def _build(episode: Episode, snake: SnakeParams, head: SnakeState, _: Rows[Int32]) -> None:
    seed_rngs(head.rng, head.material_rng, snake.seed, snake.material_seed, episode.world)
    head.fresh = pick(head.material_rng, snake.fresh, snake.codes)
    head.stale = pick(head.material_rng, snake.stale, snake.codes)
    head.turn_chance = sample_probability(head.rng, snake.turns)
    head.gap_chance = sample_probability(head.rng, snake.gaps)
    head.stair_chance = sample_probability(head.rng, snake.stairs)
    head.x, head.y, head.z, head.is_gap = snake.x, snake.y, snake.z, False
    head.heading = head.stairs = head.waited = head.laid = 0
    mark(episode.start, Point(float(snake.x), float(snake.y), float(snake.z)), 1)


@kernel
def _update(episode: Episode, snake: SnakeParams, head: SnakeState, ring: Rows[Int32]) -> None:
    if head.waited + 1 < snake.period:
        head.waited += 1
    elif has_capacity_to_draw(episode.world, 2 * CLEARED + 2):
        head.waited = 0
        _advance(snake, head)
        _lay(episode.world, head, ring)


@inlined
def _advance(snake: SnakeParams, head: SnakeState) -> None:
    """Move the head one cell. A gap never follows a gap, and never comes while climbing."""
    rng, (dx, dz), rise = head.rng, HEADINGS[head.heading], (head.stairs > 0) - (head.stairs < 0)
    head.is_gap = not head.is_gap and rise <= 0 and next_float(rng) < head.gap_chance
    head.x, head.y, head.z, head.stairs = (
        head.x + dx,
        head.y + rise,
        head.z + dz,
        head.stairs - rise,
    )
    head.y = snake.lowest if head.y < snake.lowest else min(head.y, snake.highest)
    if not head.is_gap and next_float(rng) < head.stair_chance:
        head.stairs = next_int(rng, 2 * snake.longest_stair + 1) - snake.longest_stair
    if not head.is_gap and next_float(rng) < head.turn_chance:
        head.heading = (head.heading + next_int(rng, 3) - 1) % len(HEADINGS)


@inlined
def _lay(world: World, head: SnakeState, ring: Rows[Int32]) -> None:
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
