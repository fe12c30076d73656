"""Smooth light: each corner of a face takes the mean of the four cells before it."""

import numpy as np

from oresund.game.block_facts import LIGHTPROOF
from oresund.game.blocks import traits_of
from oresund.game.power import SIDES, UP
from oresund.kernels import inlined
from oresund.render.cells import index_of
from oresund.render.colours import WHOLE, dimmed
from oresund.render.lighting import light_in
from oresund.render.shading import Lights
from oresund.render.state import Mesh

CORNER_SHADE = 96  # of WHOLE: the light that a solid neighbour adds to a corner
# Of the total light of one to four open cells, the share that is their corner's.
CORNER_SHARES = np.array([(n * WHOLE + (4 - n) * CORNER_SHADE) // (4 * n) for n in range(1, 5)])
COUNT_SHIFT = 48  # in a tally, above the three channels of a colour

Pairs = tuple[int, int]


@inlined
def pairs_at(mesh: Mesh, cell: int, down: int) -> Pairs:
    """The tally of a cell with the one before it, and with the one after."""
    own = _tally(mesh, cell)
    return _tally(mesh, cell - down) + own, own + _tally(mesh, cell + down)


@inlined
def _tally(mesh: Mesh, cell: int) -> int:
    """Its light, and a count of one, unless it is lightproof. Tallies can be added."""
    is_open = not traits_of(mesh.states[cell]) & LIGHTPROOF
    return (light_in(mesh, cell) + (1 << COUNT_SHIFT)) * is_open


@inlined
def corner_lights(mesh: Mesh, front: int, around: tuple[Pairs, Pairs, Pairs], shade: int) -> Lights:
    """Of a face, given the pairs that are before it and to its left and right."""
    left, middle, right = around
    return (
        dimmed(_corner(mesh, front, left[0] + middle[0]), shade),
        dimmed(_corner(mesh, front, middle[0] + right[0]), shade),
        dimmed(_corner(mesh, front, left[1] + middle[1]), shade),
        dimmed(_corner(mesh, front, middle[1] + right[1]), shade),
    )


@inlined
def _corner(mesh: Mesh, front: int, tally: int) -> int:
    """Solid cells darken it, which shows the creases."""
    if not tally:  # behind a slab or a stair, which the game leaves unlit
        return light_in(mesh, min(front + index_of(mesh, SIDES[UP]), len(mesh.states) - 1))
    return dimmed(tally, CORNER_SHARES[(tally >> COUNT_SHIFT) - 1])
