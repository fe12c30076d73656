"""Writing small saved worlds, as Minecraft 1.11 would."""

import gzip
import io
import zlib
from collections import defaultdict

import nbtlib
import numpy as np
from scenario import ABSOLUTE, CONTINUOUS, mission_xml

from oresund import mission as xml
from oresund.game.data.block_states import block_state

SECTOR = 4096
HANDLERS = f"""{CONTINUOUS}{ABSOLUTE}<ChatCommands/><ObservationFromFullStats/>
  <ObservationFromRay includeNBT="true"/><ObservationFromFullInventory flat="false"/>
  <ObservationFromNearbyEntities><Range name="near" xrange="9" yrange="9" zrange="9"/>
  </ObservationFromNearbyEntities>"""


def tagged(value):
    match value:
        case dict():
            return nbtlib.Compound({key: tagged(each) for key, each in value.items()})
        case list():
            return nbtlib.List([tagged(each) for each in value])
        case np.ndarray():
            return nbtlib.ByteArray(value.astype(np.uint8).view(np.int8))
    return {int: nbtlib.Int, float: nbtlib.Double, str: nbtlib.String}[type(value)](value)


def encoded(tag):
    file = io.BytesIO()
    nbtlib.File(tagged(tag)).write(file)
    return file.getvalue()


def write_level(folder, **fields):
    data = {"version": 19133, "DataVersion": 922, "LevelName": folder.name, "SpawnY": 4}
    data |= {"generatorName": "flat", "generatorOptions": "3;7,3*1;1;", **fields}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "level.dat").write_bytes(gzip.compress(encoded({"Data": data})))


def write_regions(folder, payloads):
    """`payloads` has each chunk's packed bytes, by its x and z."""
    files = defaultdict(lambda: bytearray(2 * SECTOR))
    for (x, z), payload in payloads.items():
        file, entry = files[f"r.{x >> 5}.{z >> 5}.mca"], 4 * (z % 32 * 32 + x % 32)
        file[entry : entry + 4] = (len(file) // SECTOR << 8 | 1).to_bytes(4, "big")
        file += (len(payload) + 1).to_bytes(4, "big") + b"\2" + payload
        file += bytes(-len(file) % SECTOR)
    (folder / "region").mkdir(exist_ok=True)
    for name, file in files.items():
        (folder / "region" / name).write_bytes(file)


def write_save(folder, blocks=(), entities=(), tile_entities=(), ticks=(), **level):
    """Each chunk with anything in it has a floor of sponge at y=3. Blocks are names or states."""
    states, lists = defaultdict(_floored), defaultdict(lambda: defaultdict(list))
    for (x, y, z), block in dict(blocks).items():
        states[x >> 4, z >> 4][y, z % 16, x % 16] = (
            block_state(block) if isinstance(block, str) else block
        )
    for key, tags in (
        ("Entities", entities),
        ("TileEntities", tile_entities),
        ("TileTicks", ticks),
    ):
        for tag in tags:
            x, _, z = tag.get("Pos") or (tag["x"], 0, tag["z"])
            lists[int(x // 16), int(z // 16)][key].append(tag)
    write_level(folder, **level)
    chunks = {
        (x, z): {"xPos": x, "zPos": z, "Sections": _sections(states[x, z]), **lists[x, z]}
        for x, z in {*states, *lists}
    }
    write_regions(folder, {at: zlib.compress(encoded({"Level": c})) for at, c in chunks.items()})
    return folder


def _floored():
    states = np.zeros((256, 16, 16), int)
    states[3] = block_state("sponge")
    return states


def _sections(states):
    return [
        {"Y": y, "Blocks": cells >> 4, "Data": cells[::2] & 15 | (cells[1::2] & 15) << 4}
        for y, cells in enumerate(states.reshape(16, -1))
        if cells.any()
    ]


def saved_xml(src, handlers=HANDLERS, more="", **options):
    text = mission_xml(handlers=handlers, ground="", **options)
    return text.replace(
        'FlatWorldGenerator generatorString=""', f'FileWorldGenerator src="{src}" {more}'
    )


def on_save(src, **options):
    return xml.parse_mission(saved_xml(src, **options))
