"""Filling and emptying buckets."""

import math

from oresund.game.agenda import change_block
from oresund.game.block_facts import AIR, LAVA, LIQUID
from oresund.game.block_states import block_state
from oresund.game.blocks import traits_at
from oresund.game.digging import may_change
from oresund.game.geometry import Point, eye_of
from oresund.game.inventory import give, held_stack, use_up
from oresund.game.item_codes import item_code
from oresund.game.loot import toss_up
from oresund.game.placing import is_vacant
from oresund.game.power import next_to
from oresund.game.sight import VISIBLE, cast_ray, gaze, side_hit
from oresund.game.state import CREATIVE, World
from oresund.kernels import kernel

BUCKET, MILK = item_code("bucket"), item_code("milk_bucket")
WATER_BUCKET, LAVA_BUCKET = item_code("water_bucket"), item_code("lava_bucket")
POURED_WATER, POURED_LAVA = block_state("flowing_water"), block_state("flowing_lava")
BUCKET_REACH = 5  # blocks


@kernel
def exchange_held(world: World, role: int, item: int) -> None:
    """Use up one of what is in hand, and get something else for it."""
    stack, body = held_stack(world, role), world.living[role]
    if world.players[role].mode == CREATIVE:
        return
    use_up(world, role, stack)
    if stack.count == 0:
        stack.item, stack.count = item, 1
    elif give(world, role, item, 1):
        toss_up(world, item, 1, Point(body.x, body.y, body.z))


@kernel
def use_bucket(world: World, role: int) -> None:
    """Take up the source that is in view, or pour one out."""
    item, body = held_stack(world, role).item, world.living[role]
    eye, line = eye_of(body), gaze(body, BUCKET_REACH)
    share, cell = cast_ray(world, eye, line, VISIBLE | LIQUID if item == BUCKET else VISIBLE)
    if math.isinf(share):
        return
    if item == BUCKET:
        traits = traits_at(world, *cell)
        if traits & LIQUID and may_change(world, cell):
            change_block(world, cell, AIR)
            exchange_held(world, role, LAVA_BUCKET if traits & LAVA else WATER_BUCKET)
        return
    if not is_vacant(world, cell):
        cell = next_to(cell, side_hit(world, cell, eye, line))
    if is_vacant(world, cell):
        change_block(world, cell, POURED_LAVA if item == LAVA_BUCKET else POURED_WATER)
        exchange_held(world, role, BUCKET)
