"""Item codes against what Malmo makes, reports and matches."""

import pytest

from oresund.errors import OresundError
from oresund.game.data.items import (
    ITEM_NAMES,
    describe_item,
    item_code,
    items_matching,
    stack_limit,
)


def test_every_item_has_its_own_small_code() -> None:
    codes = [item_code(name) for name in ITEM_NAMES]
    assert tuple(describe_item(code)[0] for code in codes) == ITEM_NAMES
    assert max(codes) < 2**15


@pytest.mark.parametrize("name", ["air", "lava", "redstone_wire"])
def test_a_block_without_an_item_is_nothing(name: str) -> None:
    assert item_code(name) == 0
    assert items_matching([name]) == set()


@pytest.mark.parametrize(
    ("asked", "subtype", "reported"),
    [
        (("wool", "RED", None), 14, ("wool", "RED", None)),
        (("wool", None, None), 0, ("wool", "WHITE", None)),
        (("dye", "RED", None), 1, ("dye", "RED", None)),
        (("planks", None, "birch"), 2, ("planks", None, "birch")),
        (("log", None, "acacia"), 0, ("log", None, "oak")),
        (("wooden_slab", None, "birch"), 0, ("wooden_slab", None, "bottom")),
        (("diamond", "RED", "oak"), 0, ("diamond", None, None)),
    ],
)
def test_subtypes(
    asked: tuple[str, str | None, str | None], subtype: int, reported: tuple[str | None, ...]
) -> None:
    code = item_code(*asked)
    assert (code % 16, describe_item(code)) == (subtype, reported)


def test_matching() -> None:
    assert items_matching(["wool", "apple"], ["RED"]) == {item_code("wool", "RED")}
    assert items_matching(["log"], variants=["acacia"]) == {item_code("log2")}
    assert item_code("cooked_fish") in items_matching(["fish"])
    assert item_code("cooked_beef") not in items_matching(["beef"])
    assert items_matching(["lit_furnace"]) == set()


def test_stack_limits() -> None:
    limits = {"diamond": 64, "bowl": 64, "egg": 16, "bucket": 16, "lava_bucket": 1, "bow": 1}
    assert {name: stack_limit(name) for name in limits} == limits


def test_an_unknown_item_gets_the_nearest_name() -> None:
    with pytest.raises(OresundError, match="Did you mean 'diamond'"):
        item_code("dimond")
