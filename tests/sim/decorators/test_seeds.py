"""A seed builds what it builds in Malmo. The figures are from Malmo 0.37's own decorators."""

from collections import Counter

from decorated import Live, cells_of, decorated, names_in, tags

VOID = "3;minecraft:air;1;"
MAZE = """<MazeDecorator>
  <Seed>2024</Seed><SizeAndPosition width="9" length="7" height="8"/>
  <GapProbability>0.5</GapProbability>
  <StartBlock type="emerald_block" fixedToEdge="true"/>
  <EndBlock type="redstone_block" height="2" heightVariance="1" fixedToEdge="true"/>
  <PathBlock type="stone glass"/><OptimalPathBlock type="dirt"/><SubgoalBlock type="glowstone"/>
  <FloorBlock type="bedrock"/>
  <GapBlock type="wool air" colour="RED BLUE LIME" height="2" heightVariance="2"/>
  <Waypoints quantity="3"><WaypointBlock type="sponge"/></Waypoints><AddNavigationObservations/>
</MazeDecorator>"""
LETTERS = {"wool": "#", "glass": " ", "dirt": ".", "glowstone": "o", "sponge": "w"}
LETTERS |= {"emerald_block": "S", "redstone_block": "E"}
BUILDING = (-2, 53, -2), (26, 73, 26)


def test_a_maze():
    live = Live(decorated(MAZE, ground=VOID))
    rows = names_in(live.world, (0, 56, 0), (8, 56, 6))[:, 0].T
    assert ["".join(map(LETTERS.get, row)) for row in rows] == [
        " S.######",
        "##o#ww# #",
        "  .  ##  ",
        " #w## #  ",
        "##o.o## #",
        "# ##..# #",
        "### #E   ",
    ]
    assert live.position == (1.5, 57, 0.5)
    corners = live.run.episodes.arrays["subgoals"][0, :5][["x", "z"]].tolist()
    assert corners == [(1.5, 0.5), (2.5, 1.5), (2.5, 4.5), (4.5, 4.5), (5.5, 6.5)]


def classroom(seed, design):
    decorator = f'<ClassroomDecorator seed="{seed}" palette="random">{design}</ClassroomDecorator>'
    live = Live(decorated(decorator, ground=VOID))
    found = Counter(names_in(live.world, *BUILDING).ravel().tolist())
    del found["air"]
    return live, found


def test_a_classroom_by_complexity():
    levels = tags(building=0.6, path=0.5, division=1, obstacle=1, hint=0.5)
    live, found = classroom(7, tags(complexity=levels))
    assert found == {
        **{"sandstone": 3595, "red_sandstone": 836, "torch": 224, "lava": 14, "lever": 4},
        **{"iron_door": 8, "acacia_door": 2, "diamond_ore": 3, "diamond_block": 1},
    }
    assert live.position == (5.5, 56, 0.5)
    assert cells_of("diamond_block", live.world, (0, 61, 20), (9, 61, 24)) == [(4, 61, 22)]


def test_a_classroom_by_specification():
    specification = tags(
        **{"width": 23, "height": 16, "length": 15, "pathLength": 4, "hintLikelihood": 0.5},
        divisions=tags(southNorth=1, eastWest=2, aboveBelow=2),
        horizontalObstacles=tags(gap=1, bridge=1, door=1, puzzle=1, jump=1),
        verticalObstacles=tags(stairs=1, ladder=1, jump=1),
    )
    live, found = classroom(3, tags(specification=specification))
    assert found == {
        **{"snow": 3138, "packed_ice": 1263, "torch": 296, "glowstone": 94, "water": 19},
        **{"spruce_door": 6, "spruce_stairs": 6, "iron_door": 4, "lever": 2},
        **{"redstone_ore": 5, "redstone_block": 1},
    }
    assert live.position == (4.5, 56, 0.5)
