"""The use button: it mounts a cart or works a switch, and otherwise raises a shield."""

import math

from oresund.game.attack import BLOCK_REACH, REACH, aim, gaze
from oresund.game.block_facts import SWITCH
from oresund.game.geometry import eye_of
from oresund.game.riding import cart_in_view, mount
from oresund.game.shield import hold_shield
from oresund.game.state import World
from oresund.game.switches import operate, switch_in_view
from oresund.kernels import inlined, kernel

REPEAT_TICKS = 4  # a held button clicks again this often


@inlined
def handle_use(world: World, role: int) -> None:
    """Click if the button has been pressed, or has been held for long enough."""
    player = world.players[role]
    clicked = player.use_clicked or (player.use_held and world.tick >= player.use_again_at)
    if clicked and not player.shield_ticks and (world.cart_count or world.traits & SWITCH):
        player.use_again_at = world.tick + REPEAT_TICKS
        _use(world, role)
    player.use_clicked = False
    hold_shield(world, role)


@kernel
def _use(world: World, role: int) -> None:
    eye, line = eye_of(world.living[role]), gaze(world.living[role], BLOCK_REACH)
    to_cart, cart = cart_in_view(world, eye, line)
    to_switch, cell = (
        switch_in_view(world, eye, line) if world.traits & SWITCH else (math.inf, (0, 0, 0))
    )
    if (
        min(to_cart, to_switch) > 1
        or min(to_cart, to_switch) * BLOCK_REACH > aim(world, role, BLOCK_REACH)[1]
    ):
        return
    if to_switch < to_cart:
        operate(world, cell)
    elif to_cart * BLOCK_REACH <= REACH:
        mount(world, role, cart)
