"""Generator strings, read as Minecraft 1.11.2 reads them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oresund.mission import flat_faults, flat_features, flat_layers

AIR, BEDROCK, DIRT, GRASS, STONE = (
    (name, 0) for name in ("air", "bedrock", "dirt", "grass", "stone")
)
CLASSIC = (BEDROCK, DIRT, DIRT, GRASS)


@pytest.mark.parametrize(
    ("text", "layers"),
    [
        ("3;7,220*1,5*3,2;3;,biome_1", (BEDROCK, *[STONE] * 220, *[DIRT] * 5, GRASS)),
        ("3;7,2;1;", (BEDROCK, GRASS)),
        ("3;2*35:14,159:4", (("wool", 14), ("wool", 14), ("stained_hardened_clay", 4))),
        ("3;minecraft:stone:1,2*minecraft:dirt,Wool:3;1", (("stone", 1), DIRT, DIRT, ("wool", 3))),
        ("2;7,2x1:5;1", (BEDROCK, ("stone", 5), ("stone", 5))),
        ("0;80;0", (("snow", 0),)),
        ("7,2x1", (BEDROCK, STONE, STONE)),  # no version
        ("new;7", (BEDROCK,)),  # an unreadable version is 0
        ("3;1:16,0:3,240", (STONE, AIR, AIR)),  # bad metadata is 0, and an unused id is air
        ("3;0*7,-5*7,1,", (STONE,)),
        ("3;7,999*1,2", (BEDROCK, *[STONE] * 255)),
    ],
)
def test_layers(text: str, layers: tuple[tuple[str, int], ...]) -> None:
    assert flat_layers(text) == layers


@pytest.mark.parametrize(
    "text",
    [
        "",
        "biome_1",
        "3;;1",
        "4;1",
        "3;2x1",
        "2;2*1",
        "2;minecraft:stone",
        "3;minecraft:1",
        "3;7,stoen",
        "3;7, 1",
        "3;7,,1",
        "3;1:top",
        "3;9999999999*1",
    ],
)
def test_nonsense_gives_the_classic_layers(text: str) -> None:
    assert flat_layers(text) == CLASSIC
    assert ("the default one" in " ".join(flat_faults(text))) == bool(text)


def test_only_features_that_are_not_structures_count() -> None:
    assert flat_features("3;7,2;1;village(size=2),Lava_lake,dungeon(x)") == ("dungeon", "lava_lake")
    assert flat_features("3;7,220*1,5*3,2;3;,biome_1") == ()
    assert flat_features("3;stoen;1;lake") == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3;7,stoen", "'stoen' names no block (the nearest is 'stone')"),
        ("3;7,,1", "'' is empty"),
        ("2;2*1", "only version 3 has names and '*'"),
        ("3;2x1", "'2x1' is not like"),
        ("4;1", "from 0 to 3, not 4"),
        ("new;7", "'new' is no number"),
        ("3;240", "'240' is air"),
        ("3;1:16", "'1:16' is not 0 to 15"),
        ("3;7,999*1,2", "'999*1' is cut"),
        ("3;7,-5*1", "'-5*1' is cut"),
        ("3;7;1;village,lakes", "no feature 'lakes'"),
    ],
)
def test_a_fault_names_its_cause(text: str, cause: str) -> None:
    (fault,) = flat_faults(text)
    assert cause in fault


entries = st.tuples(st.integers(1, 50), st.sampled_from(["1", "minecraft:dirt", "35:14", "0"]))


@given(st.lists(entries, min_size=1, max_size=5), st.data())
def test_a_space_anywhere_in_the_layers_is_the_only_fault(layers, data) -> None:
    text = ",".join(f"{count}*{block}" for count, block in layers)
    assert flat_faults(f"3;{text};1;village,biome_1") == ()
    at = data.draw(st.integers(0, len(text)))
    (fault,) = flat_faults(f"3;{text[:at]} {text[at:]};1;")
    assert "white space" in fault
