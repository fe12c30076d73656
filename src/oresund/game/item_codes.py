"""Item codes: `index << 4 | sub-type`, where the index is into `ITEM_NAMES` and 0 is nothing."""

from collections.abc import Collection, Iterable

from oresund.errors import OresundError, unknown_name
from oresund.game.block_states import NAMESAKES
from oresund.mission import vocabulary
from oresund.mission.vocabulary import COLOURS, FLOWERS, MASONRY, STONES, WOODS

SUBTYPE_BITS = 4
SUBTYPE_MASK = (1 << SUBTYPE_BITS) - 1
NOTHING = 0
FULL_STACK = 64  # items
SMALL_STACK = 16  # items


def _by_name(table: dict[str, tuple[str | None, ...]]) -> dict[str, dict[int, str | None]]:
    return {name: dict(enumerate(row)) for names, row in table.items() for name in names.split()}


# Malmo's schema takes these as items, but the game has no such item and gives an empty stack.
_BLOCKS_WITHOUT_ITEM = frozenset(
    """
    water flowing_water lava flowing_lava fire portal end_portal end_gateway frosted_ice
    piston_head piston_extension redstone_wire tripwire unlit_redstone_torch unpowered_repeater
    powered_repeater unpowered_comparator powered_comparator daylight_detector_inverted lit_furnace
    lit_redstone_ore lit_redstone_lamp double_stone_slab double_stone_slab2 double_wooden_slab
    purpur_double_slab standing_sign wall_sign standing_banner wall_banner pumpkin_stem melon_stem
    cocoa carrots potatoes beetroots
    """.split()
)
ITEM_NAMES = tuple(name for name in vocabulary.BLOCKS_AND_ITEMS if name not in _BLOCKS_WITHOUT_ITEM)
_INDICES = dict.fromkeys(_BLOCKS_WITHOUT_ITEM, NOTHING) | {
    name: index for index, name in enumerate(ITEM_NAMES)
}

# What Malmo calls each sub-type. It finds a colour by searching the key of the display name, so
# red sand counts as RED; and a variant by taking the first property that fits, so a slab of any
# material is "bottom".
_COLOURS = _by_name(
    {
        "wool carpet stained_glass stained_glass_pane stained_hardened_clay": COLOURS,
        "dye": COLOURS[::-1],
        "sand": (None, "RED"),
    }
)
_VARIANTS = _by_name(
    {
        "stone": STONES,
        "planks sapling": WOODS,
        "log leaves": WOODS[:4],
        "log2 leaves2": WOODS[4:],
        "yellow_flower": FLOWERS[:1],
        "red_flower": FLOWERS[1:],
        "monster_egg": ("stone", *MASONRY),
        "cobblestone_wall": ("cobblestone",),
        "stone_slab stone_slab2 wooden_slab": ("bottom",) * 8,
        "double_plant": ("lower",) * 6,
    }
)

# Malmo compares the keys of items' display names, as it does for blocks.
_RECORDS = tuple(name for name in ITEM_NAMES if name.startswith("record_"))
_FISH = ("fish", "cooked_fish")
_NAMESAKES = {
    **{name: group for name, group in NAMESAKES.items() if name not in _BLOCKS_WITHOUT_ITEM},
    **dict.fromkeys(_RECORDS, _RECORDS),
    **dict.fromkeys(_FISH, _FISH),
}

_UNSTACKABLE_ENDINGS = (
    *("_sword", "_shovel", "_pickaxe", "_axe", "_hoe"),
    *("_helmet", "_chestplate", "_leggings", "_boots", "_horse_armor"),
    *("_bucket", "_stew", "_soup", "potion", "boat", "minecart", "_shulker_box"),
)
_UNSTACKABLE = (
    *("bow", "shield", "elytra", "shears", "fishing_rod", "flint_and_steel", "carrot_on_a_stick"),
    *("bed", "cake", "saddle", "totem_of_undying", "enchanted_book", "writable_book"),
    *_RECORDS,
)
_IN_SMALL_STACKS = (
    *("armor_stand", "banner", "bucket", "egg"),
    *("ender_pearl", "sign", "snowball", "written_book"),
)


def item_code(name: str, colour: str | None = None, variant: str | None = None) -> int:
    """The item that Malmo makes. As there, a look that does not apply to the item is ignored."""
    codes = _codes(name)
    for code in codes if colour or variant else ():
        _, its_colour, its_variant = describe_item(code)
        if (colour and colour == its_colour) or (variant and variant == its_variant):
            return code
    return codes[0] if codes else NOTHING


def describe_item(code: int) -> tuple[str, str | None, str | None]:
    """The name, colour and variant that Malmo reports for an item."""
    name, subtype = ITEM_NAMES[code >> SUBTYPE_BITS], code & SUBTYPE_MASK
    return name, _COLOURS.get(name, {}).get(subtype), _VARIANTS.get(name, {}).get(subtype)


def items_matching(
    names: Iterable[str], colours: Collection[str] = (), variants: Collection[str] = ()
) -> set[int]:
    """The codes that a collecting handler's `<Item>` matches. An empty list allows everything."""

    def passes(code: int) -> bool:
        _, colour, variant = describe_item(code)
        return (not colours or colour in colours) and (not variants or variant in variants)

    items = {each for name in names for each in _NAMESAKES.get(name, (name,))}
    return {code for name in items for code in _codes(name) if passes(code)}


def stack_limit(name: str) -> int:
    """How many of an item fit in one slot."""
    if name in _UNSTACKABLE or name.endswith(_UNSTACKABLE_ENDINGS):
        return 1
    return SMALL_STACK if name in _IN_SMALL_STACKS else FULL_STACK


def _codes(name: str) -> range:
    """The code of every sub-type of an item; none for air or for a block that has no item."""
    if name not in _INDICES:
        raise OresundError(unknown_name("item", name, ITEM_NAMES))
    first = _INDICES[name] << SUBTYPE_BITS
    return range(0) if first == NOTHING else range(first, first + SUBTYPE_MASK + 1)
