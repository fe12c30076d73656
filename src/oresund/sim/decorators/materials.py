"""Lists of types, colours and variants, from which a decorator picks a block or an item."""

import math
from itertools import product

from oresund import mission as xml
from oresund.errors import OresundError
from oresund.game.block_states import block_state
from oresund.game.item_codes import item_code
from oresund.kernels import Int32, Rows, kernel, record
from oresund.sim.decorators.decoration import refuse_excess
from oresund.sim.decorators.dice import Dice, next_int

MOST_COMBINATIONS = 100_000


@record
class Material:
    """How long each list is. Every combination is in a table of codes, from `first` on."""

    first: Int32
    types: Int32
    colours: Int32
    variants: Int32


def add_material(codes: list[int], given: xml.BlockChoice | xml.ItemSpec) -> tuple[int, ...]:
    """Add a choice's block states or item codes to a table. Gives the fields of its `Material`."""
    lengths = len(given.type), len(given.colour), len(given.variant)
    combinations = math.prod(max(length, 1) for length in lengths)
    refuse_excess(given, combinations, MOST_COMBINATIONS, "combinations of its lists")
    first, is_item = len(codes), isinstance(given, xml.ItemSpec)
    for name, colour, variant in product(
        given.type or ("air",), given.colour or ("",), given.variant or ("",)
    ):
        try:
            coded = item_code if is_item else block_state
            codes.append(coded(name, colour=colour or None, variant=variant or None))
        except OresundError as error:
            raise given.error(str(error)) from None
    return first, *lengths


@kernel
def pick(dice: Dice, material: Material, codes: Rows[Int32]) -> int:
    """Even a list of one takes a throw."""
    place = 0
    for length in (material.types, material.colours, material.variants):
        if length:
            place = place * length + next_int(dice, length)
    return codes[material.first + place]
