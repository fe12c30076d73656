"""What Malmo ignores in a mission, or takes for something else, gets a note that says why."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenario import Scenario, block, chest, cuboid, item, mission_xml

from oresund import mission as xml
from oresund.game.data.block_states import block_state, describe_state
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.diagnostics.unsupported import notes_on

TIME_UP = '<ServerQuitFromTimeUp timeLimitMs="900" description="Late"/>'
CLASSROOM = """<ClassroomDecorator seed="{}"><complexity><building>0</building><path>0</path>
  <division>0</division><obstacle>0</obstacle><hint>0</hint></complexity></ClassroomDecorator>"""


def handler(tag, child, attributes):
    return f"<{tag}><{child} {attributes}/></{tag}>"


def touching(attributes):
    return handler("RewardForTouchingBlockType", "Block", f'reward="1" {attributes}')


def ending(description):
    return handler("RewardForMissionEnd", "Reward", f'reward="1" description="{description}"')


def notes_of(**options):
    return list(notes_on(xml.parse_mission(mission_xml(**options))))


def test_a_space_in_the_layers_gives_malmos_world_and_says_why():
    game = Scenario(ground="3;7, 220*1,5*3,2;3;")
    assert [game.name_at(0, y, 0) for y in range(5)] == ["bedrock", "dirt", "dirt", "grass", "air"]
    (note,) = game.compiled.notes
    assert re.match(r"generatorString: the layer ' 220\*1' has white space.*default.*y=4", note)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"draw": block(3, 4, 3, "glass", 'colour="RED"')}, "ignored.*: the colour of glass"),
        ({"draw": block(3, 4, 3, "stone", 'face="UP"')}, "ignored.*: the face of stone"),
        ({"draw": block(3, 4, 3, "mob_spawner", 'variant="oak"')}, "the variant of mob_spawner"),
        ({"draw": item(3, 4, 3, 'apple" colour="RED')}, "the colour of apple"),
        ({"draw": chest(3, 4, 3, "water", 1)}, "cannot be held.*: water"),
        ({"inventory": {0: "carrots"}}, "cannot be held.*: carrots"),
        ({"draw": cuboid(0, 256, 0, 3, 300, 3, "wool")}, r"draw nothing.*<DrawCuboid> on line \d"),
        ({"draw": '<DrawSphere x="0" y="9" z="0" radius="-1" type="wool"/>'}, "<DrawSphere>"),
        ({"handlers": touching('type="glass" colour="RED"')}, "match nothing.*<Block> on line"),
        ({"handlers": touching('type="glass" amount="3"')}, "no effect: the amount of <Block>"),
        ({"handlers": handler("AgentQuitFromCollectingItem", "Item", 'type="lava"')}, "<Item>"),
        ({"handlers": ending("lat"), "quits": TIME_UP}, "never paid: 'lat'"),
        ({"handlers": touching('type="wool" distribution="me:1 Bob:1"')}, "are lost: 'Bob'"),
        ({"inventory": {1: "apple", "01": "bread"}}, "last stack is kept: 1"),
        ({"conditions": "<AllowedMobs>Pig</AllowedMobs>"}, "without <AllowSpawning>"),
        ({"quits": CLASSROOM.format("12 ")}, "the classroom's seed '12 '"),
    ],
)
def test_a_fallback_is_named(options, words):
    (note,) = notes_of(**options)
    assert re.search(words, note)


@pytest.mark.parametrize(
    "options",
    [
        {"ground": ""},
        {"draw": block(3, 4, 3, "wooden_slab", 'variant="bottom"') + item(0, 300, 0)},
        {"draw": block(3, 4, 3, "mob_spawner", 'variant="Pig"') + cuboid(0, -9, 0, 0, 0, 0, "air")},
        {"draw": item(3, 4, 3, 'spawn_egg" variant="Pig') + item(3, 4, 3, 'dye" colour="BLACK')},
        {"handlers": ending("late"), "quits": TIME_UP},
        {"handlers": touching('type="wool" distribution="Agent:1"')},
        {"handlers": ending("MALMO_AGENT_DIED")},
        {"quits": CLASSROOM.format("random")},
        {"quits": CLASSROOM.format(-(2**31))},
    ],
)
def test_what_is_taken_as_written_gets_no_note(options):
    assert notes_of(**options) == []


@given(st.sampled_from(sorted(BLOCK_IDS)), st.integers(0, 15))
def test_attributes_that_describe_a_block_are_never_said_to_be_ignored(name, metadata):
    values = describe_state(block_state(name) & ~15 | metadata)[1:]
    pairs = zip(("colour", "face", "variant"), values, strict=True)
    attributes = " ".join(f'{key}="{value}"' for key, value in pairs if value)
    assert notes_of(draw=block(3, 4, 3, name, attributes)) == []


def test_a_long_list_is_cut_short():
    (note,) = notes_of(draw="\n".join(block(x, -1, 0, "wool") for x in range(100)))
    assert note.endswith(" and 92 more.")
