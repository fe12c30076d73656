"""The layers and features that a flat world's generator string describes."""

import re

from oresund.mission.vocabulary import BLOCK_IDS

Layer = tuple[str, int]  # a block's name and its metadata

WORLD_HEIGHT = 256  # blocks
DEFAULT_LAYERS: tuple[Layer, ...] = (("bedrock", 0), ("dirt", 0), ("dirt", 0), ("grass", 0))

_NEWEST_VERSION = 3  # the first with block names, and with `*` instead of `x`
# Malmo turns map features off, which stops villages and other structures, but not these.
_SCATTERED_FEATURES = ("decoration", "dungeon", "lake", "lava_lake")
_NAMESPACE = re.compile(r"^minecraft:(?=[a-z])")  # only a name may have one
_METADATA = range(16)
_JAVA_INTS = range(-(2**31), 2**31)
_BLOCK_NAMES = {number: name for name, number in BLOCK_IDS.items()}


def flat_layers(generator_string: str) -> tuple[Layer, ...]:
    """One layer for each height from y=0 up, given `version;layers;biome;features`.

    As in the game, a string whose version or layers make no sense gives `DEFAULT_LAYERS`.
    """
    try:
        return _parse(generator_string)[0]
    except ValueError:
        return DEFAULT_LAYERS


def flat_features(generator_string: str) -> tuple[str, ...]:
    """The features, such as lakes, that Malmo would scatter over the layers at random."""
    try:
        return _parse(generator_string)[1]
    except ValueError:
        return ()


def _parse(generator_string: str) -> tuple[tuple[Layer, ...], tuple[str, ...]]:
    parts = generator_string.split(";")
    version, entries = (0, parts[0]) if len(parts) == 1 else (_version(parts[0]), parts[1])
    if not 0 <= version <= _NEWEST_VERSION:
        raise ValueError(version)
    layers: list[Layer] = []
    for entry in entries.rstrip(",").split(","):
        thickness, layer = _parse_entry(entry, version)
        layers += [layer] * min(thickness, WORLD_HEIGHT - len(layers))
    features = parts[3].lower().split(",") if version > 0 and len(parts) > 3 else []
    names = {feature.partition("(")[0] for feature in features}
    return tuple(layers), tuple(name for name in _SCATTERED_FEATURES if name in names)


def _version(text: str) -> int:
    try:
        return _java_int(text)
    except ValueError:
        return 0


def _parse_entry(entry: str, version: int) -> tuple[int, Layer]:
    """Parse `[thickness*]block[:metadata]`."""
    has_names = version == _NEWEST_VERSION
    *thickness, layer = entry.split("*" if has_names else "x", maxsplit=1)
    block, colon, suffix = _NAMESPACE.sub("", layer.lower()).partition(":")
    is_name = has_names and block in BLOCK_IDS
    name = block if is_name else _BLOCK_NAMES.get(_java_int(block), "air")
    metadata = _java_int(suffix) if colon else 0
    if name == "air" or metadata not in _METADATA:
        metadata = 0
    return _java_int(thickness[0]) if thickness else 1, (name, metadata)


def _java_int(text: str) -> int:
    """Java is stricter than `int`: no spaces, no underscores, and 32 bits."""
    if not re.fullmatch(r"[+-]?[0-9]+", text) or int(text) not in _JAVA_INTS:
        raise ValueError(text)
    return int(text)
