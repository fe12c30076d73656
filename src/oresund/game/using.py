"""The use button: it mounts a cart or works a switch, and leaves the rest to `hands.py`."""

from oresund.game.attack import aim, reaches_of
from oresund.game.block_facts import SWITCH
from oresund.game.blocks import traits_at
from oresund.game.geometry import eye_of
from oresund.game.player import is_busy
from oresund.game.riding import cart_in_view, mount
from oresund.game.sight import VISIBLE, cast_ray, gaze
from oresund.game.state import NOBODY, World
from oresund.game.switches import operate
from oresund.kernels import inlined, kernel

REPEAT_TICKS = 4  # a held button clicks again this often


@inlined
def handle_use(world: World, role: int) -> bool:
    """Click if the button has been pressed, or held for long enough. Says if that did nothing."""
    player, unspent = world.players[role], False
    clicked = player.use_clicked or (player.use_held and world.tick >= player.use_again_at)
    if clicked and not is_busy(player):
        if world.sandbox or world.cart_count or world.traits & SWITCH:
            player.use_again_at = world.tick + REPEAT_TICKS
            unspent = not _use(world, role)
    player.use_clicked = False
    return unspent


@kernel
def _use(world: World, role: int) -> bool:
    reach, block_reach = reaches_of(world.players[role])
    eye, line = eye_of(world.living[role]), gaze(world.living[role], block_reach)
    to_cart, cart = cart_in_view(world, eye, line)
    if to_cart * block_reach > reach and not world.traits & SWITCH:
        return False
    someone, to_other = aim(world, role, block_reach)
    if to_cart * block_reach <= min(to_other, reach):
        mount(world, role, cart)
        return True
    cell = cast_ray(world, eye, line, VISIBLE)[1]
    if someone == NOBODY and to_other < to_cart * block_reach and traits_at(world, *cell) & SWITCH:
        operate(world, cell)
        return True
    return False
