"""The picture of each item, for when it is held or lies on the ground."""

from zlib import crc32

from oresund.mission.vocabulary import BLOCK_IDS
from oresund.render import textures as make
from oresund.render.block_looks import DYES, MINERALS, by_word, skins_of
from oresund.render.textures import Texture, tint

# m is the material, l a highlight, d its shade, k its outline, and w wood.
_GEM = """
    ................ ................ ....kkkkkkkk.... ...kllllmmmdk... ..kllllmmmmmdk..
    .klllmmmmmmmddk. .kmmmllllmmdddk. .kdmmlllmmmdddk. ..kdmmllmmmddk.. ...kdmlmmmddk...
    ....kdmmmddk.... .....kdmddk..... ......kddk...... .......kk....... ................
    ................
"""
_SWORD = """
    .............kkk ............kllk ...........klmdk ..........klmdk. .........klmdk..
    ........klmdk... .......klmdk.... ..kk..klmdk..... ..kdkklmdk...... ...kdlmdk.......
    ...kddkk........ ..kwkddk........ .kwwkkkdk....... kkwk...kk....... kdk.............
    kkk.............
"""
_PICKAXE = """
    ................ .....kkkkk...... ....kllmmmkk.... .....kkkkmmdww.. .........kmmdw..
    .........wkmmk.. ........ww.kmdk. .......ww...kdk. ......ww....kdk. .....ww.....kdk.
    ....ww......kdk. ...ww........k.. ..ww............ .ww............. ww..............
    ................
"""
_SHIELD = """
    ..dddddddddddd.. ..dwwwwmmwwwwd.. ..dwwwwmmwwwwd.. ..dwwwwmmwwwwd.. ..dwwwwmmwwwwd..
    ..dwwwmllmwwwd.. ..dmmmllllmmmd.. ..dmmmllllmmmd.. ..dwwwmllmwwwd.. ..dwwwwmmwwwwd..
    ..dwwwwmmwwwwd.. ..dwwwwmmwwwwd.. ...dwwwmmwwwd... ....dwwmmwwd.... .....ddmmdd.....
    .......dd.......
"""
_PICTURES = {
    "sword": _SWORD,
    "pickaxe hoe": _PICKAXE,
    "shield": _SHIELD,
    "_axe shovel": "....lm.. ...lmmd. ...mmwd. ....wd.. ...w.... ..w..... .w...... w.......",
    "arrow stick bow": "......ll .....wml ....w... ...w.... ..w..... lw...... ml...... ........",
    "ingot brick": "........ ........ ...kkkk. .kklllmk klllmmdk kmmmddk. .kkkkk.. ........",
    "helmet": "........ ..kkkk.. .kllmmk. klmmmmdk kmkkkkdk kk....kk ........ ........",
    "chestplate": "kkk..kkk klmkkmdk klmmmmdk .klmmdk. .klmmdk. .kmmmdk. .kkkkkk. ........",
    "leggings boots": "........ .kkkkkk. .klmmdk. .klkkdk. .klkkdk. kmmkkmdk kkk..kkk ........",
    "diamond emerald quartz": _GEM,
}
_LUMP = "........ ...kw... ..kkkk.. .kllmmk. .klmmdk. .kmmddk. ..kkkk.. ........"
_COLOURS = {
    "apple beef redstone": 0xD83028,
    "wooden stick bow bread": 0xA88048,
    "stone flint chainmail": 0x8C8C90,
    "leather": 0x9C5C34,
    "shield arrow": MINERALS["iron"],
    **MINERALS,
}


def sprite_of(name: str, subtype: int) -> Texture:
    """A block shows its side. Any other item has the outline of its kind, or is a lump."""
    if name in BLOCK_IDS:
        return skins_of(name, subtype)[0]
    colour = by_word(_COLOURS, name) or DYES[crc32(name.encode()) % len(DYES)]
    inks = {"m": colour, "l": tint(colour, 1.65), "d": tint(colour, 0.72), "k": tint(colour, 0.3)}
    return make.drawn(by_word(_PICTURES, name) or _LUMP, {**inks, "w": 0x8A6236})
