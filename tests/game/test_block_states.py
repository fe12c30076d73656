"""Block states against the game's ids and metadata."""

from contextlib import suppress
from itertools import product

import pytest

from oresund.errors import OresundError
from oresund.game.data.block_states import BLOCK_IDS, block_state, describe_state, states_matching
from oresund.mission import vocabulary


@pytest.mark.parametrize(
    ("name", "attributes", "number", "metadata"),
    [
        ("air", {}, 0, 0),
        ("lava", {}, 11, 0),
        ("wool", {"colour": "RED"}, 35, 14),
        ("stained_hardened_clay", {"colour": "LIGHT_BLUE"}, 159, 3),
        ("stone", {"variant": "smooth_diorite"}, 1, 4),
        ("log2", {"variant": "dark_oak"}, 162, 1),
        ("leaves", {"variant": "birch"}, 18, 10),
        ("red_flower", {"variant": "allium"}, 38, 2),
        ("stone_slab", {"variant": "cobblestone"}, 44, 3),
        ("wooden_slab", {"variant": "top"}, 126, 8),
        ("oak_stairs", {}, 53, 3),
        ("quartz_stairs", {"face": "WEST", "variant": "top"}, 156, 5),
        ("torch", {}, 50, 5),
        ("ladder", {"face": "EAST"}, 65, 5),
        ("dispenser", {"face": "DOWN"}, 23, 0),
        ("unpowered_repeater", {"face": "WEST"}, 93, 1),
        ("lever", {"face": "UP_X"}, 69, 6),
        ("iron_door", {"face": "SOUTH", "variant": "lower"}, 71, 1),
        ("iron_door", {"face": "SOUTH", "variant": "upper"}, 71, 8),
        ("iron_trapdoor", {"face": "EAST", "variant": "top"}, 167, 11),
        ("bed", {"face": "EAST", "variant": "head"}, 26, 11),
        ("rail", {"variant": "north_east"}, 66, 9),
        ("golden_rail", {"variant": "ascending_west"}, 27, 3),
        ("black_shulker_box", {}, 234, 1),
        ("structure_block", {}, 255, 0),
        ("dirt", {"colour": "RED", "face": "UP", "variant": "oak"}, 3, 0),  # none of them applies
    ],
)
def test_states(name: str, attributes: dict[str, str], number: int, metadata: int) -> None:
    assert divmod(block_state(name, **attributes), 16) == (number, metadata)


@pytest.mark.parametrize(
    ("name", "attributes", "says"),
    [
        ("ladder", {"face": "UP"}, "Choose from: NORTH, SOUTH, WEST, EAST"),
        ("log", {"variant": "acacia"}, "log cannot be acacia"),
        ("golden_rail", {"variant": "south_east"}, "cannot be south_east"),
        ("stoen", {}, "Did you mean 'stone'"),
    ],
)
def test_impossible_states_are_refused(name: str, attributes: dict[str, str], says: str) -> None:
    with pytest.raises(OresundError, match=says):
        block_state(name, **attributes)


def test_every_drawable_state_is_described_so_that_it_can_be_drawn_again() -> None:
    variants = set(vocabulary.VARIANTS) - set(vocabulary.MOBS + vocabulary.NOTES)
    choices = [
        *product(vocabulary.COLOURS, [None], [None]),
        *product([None], [None], variants),
        *product([None], vocabulary.FACES, vocabulary.HALVES),
    ]
    states = set()
    for name, look in product(BLOCK_IDS, choices):
        with suppress(OresundError):
            states.add(block_state(name, *look))
    assert {state >> 4 for state in states} == set(BLOCK_IDS.values())
    assert [state for state in states if block_state(*describe_state(state)) != state] == []


def test_metadata_that_missions_cannot_name_is_dropped() -> None:
    assert describe_state(8 << 4 | 7) == ("flowing_water", None, None, None)
    assert describe_state(17 << 4 | 4 | 2) == ("log", None, None, "birch")  # lying along x


def test_lava_matches_flowing_lava_at_any_depth() -> None:
    assert states_matching(["lava"]) == set(range(10 << 4, 12 << 4))


def test_colours_and_variants_narrow_a_match() -> None:
    assert states_matching(["wool"], ["RED", "WHITE"]) == {35 << 4, 35 << 4 | 14}
    acacia_on_each_axis = {162 << 4 | axis for axis in (0, 4, 8, 12)}
    assert states_matching(["log"], variants=["acacia"]) == acacia_on_each_axis


def test_a_block_without_the_property_matches_only_leniently() -> None:
    assert states_matching(["glass"], ["RED"]) == set()
    assert states_matching(["glass"], ["RED"], lenient=True) == states_matching(["glass"])
    assert states_matching(["dirt"], variants=["oak"], lenient=True) == set()  # it has variants
