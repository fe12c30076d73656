"""The handlers that need only a few lines each."""

import math
from collections.abc import Sequence

import numpy as np

from oresund import mission as xml
from oresund.mission.vocabulary import BLOCK_IDS
from oresund.sim.live.readings import STATS_NUMBERS
from oresund.sim.live.reporting.sheet import Sheet, members, single

_QUOTED_BLOCKS = np.full(256, '"air"', object)
_QUOTED_BLOCKS[list(BLOCK_IDS.values())] = [f'"{name}"' for name in BLOCK_IDS]
_STATS = (
    '"DistanceTravelled":%d,"TimeAlive":%d,"MobsKilled":%d,"PlayersKilled":%d,"DamageTaken":%d,'
    '"DamageDealt":%d,"Life":%r,"Score":0,"Food":%d,"XP":0,"IsAlive":%s,"Air":%d,"Name":%s,'
    '"XPos":%r,"YPos":%r,"ZPos":%r,"Pitch":%r,"Yaw":%r,"WorldTime":%d,"TotalTime":%d'
)


def stats(name: str, sheet: Sheet) -> str:
    """`ObservationFromFullStats`."""
    *tallies, life, food, alive, x, y, z, air, pitch, yaw, time, total, _ = sheet.take(
        STATS_NUMBERS
    )
    body = single(life), food, "true" if alive else "false", air, name
    pose = x, y, z, single(pitch), single(math.fmod(yaw, 360))
    return _STATS % (*tallies, *body, *pose, time, total)


def grid(name: str, cells: slice, sheet: Sheet) -> str:
    """The names of its blocks. Its own `name` is in quotes already."""
    return f"{name}:[{','.join(_QUOTED_BLOCKS[sheet.cells[cells].astype(np.intp)].tolist())}]"


def distance(key: str, sheet: Sheet) -> str:
    """To a marker."""
    return f"{key}:{single(sheet.take(1)[0])}"


def cell(sheet: Sheet) -> str:
    """The one that the agent stands in."""
    x, z, _ = sheet.take(3)
    return f'"cell":"({int(x)},{int(z)})"'


def subgoal(listed: Sequence[xml.Subgoal], sheet: Sheet) -> str:
    """Nothing once the last has been reached."""
    if not sheet.take(1)[0]:
        return ""
    index, way, left, x, y, z = sheet.take(6)
    description = listed[-int(left)].description if listed else f"MazeSubpoint_{int(index) + 1}"
    place = {"XPos": x, "YPos": y, "ZPos": z, "description": description}
    return members({"yawDelta": way, "nextSubgoal": place})


def compass(sheet: Sheet) -> str:
    """It reads only if the agent carries one."""
    carried, offset, _, *cells = sheet.take(9)
    if not carried:
        return '"set":false'
    keys = [f"{name}-{axis}" for name in ("compass", "relative") for axis in "xyz"]
    fields = {"set": True, **dict(zip(keys, map(int, cells), strict=True)), "offset": offset}
    return members(
        {**fields, "normalized-offset": offset - 180, "distance": math.hypot(*cells[3:])}
    )


def news(role: int, key: str, sheet: Sheet) -> str:
    """This tick's chat, or its commands."""
    texts = sheet.context.news.of(role, key, sheet.tick)
    return members({key: texts}) if texts else ""


def rates(rate: float, _: Sheet) -> str:
    """Those that the mission asks for."""
    return members({f"{loop}TicksPerSecond": rate for loop in ("server", "client", "render")})


def turn(role: int, sheet: Sheet) -> str:
    """Nothing unless it is this agent's."""
    own = sheet.context.turn_of(role)
    return members({"turn_number": own[0], "turn_key": own[1]}) if own else ""
