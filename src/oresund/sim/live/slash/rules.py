"""The commands that set the time, the weather and the rules of play."""

from typing import Any

from oresund.errors import LackingError, unknown_name
from oresund.game.blocks.crops import USUAL_TICK_SPEED
from oresund.game.player.motion import set_mode
from oresund.game.world.light import set_time
from oresund.sim.live.slash.arguments import Words
from oresund.sim.live.slash.entities import optional_selector
from oresund.sim.live.slash.scope import Deed, Scope
from oresund.sim.live.slash.selectors import MODE_WORDS

DIFFICULTIES = ("peaceful", "easy", "normal", "hard")  # in the order of the game's numbers
_DIFFICULTY_WORDS = {
    word: number
    for number, name in enumerate(DIFFICULTIES)
    for word in (name, name[0], str(number))
}
_TIMES = {"day": 1000, "night": 13_000}
# The field that each rule sets, and whether it is one of `GameRules` that holds the opposite.
SWITCHED_RULES = {
    "naturalRegeneration": ("natural_healing", False),
    "doDaylightCycle": ("time_passes", False),
    "keepInventory": ("keep_inventory", False),
    "doMobLoot": ("no_mob_loot", True),
    "doTileDrops": ("no_block_drops", True),
    "mobGriefing": ("no_griefing", True),
    "doMobSpawning": ("no_wild_spawns", True),
}
# About messages and windows; or about what Oresund lacks, and so as good as off.
_IDLE_RULES = """
    commandBlockOutput logAdminCommands sendCommandFeedback showDeathMessages reducedDebugInfo
    spectatorsGenerateChunks disableElytraMovementCheck spawnRadius doEntityDrops maxEntityCramming
    doFireTick doWeatherCycle
""".split()
_ALWAYS_OFF = ("doFireTick", "doWeatherCycle")
FASTEST_GROWTH = 1_000_000


def gamerule(words: Words) -> Deed:
    """`/gamerule <rule> [value]`"""
    rule = words.take("the rule")
    if rule not in (names := [*SWITCHED_RULES, *_IDLE_RULES, "randomTickSpeed"]):
        raise words.refusal(unknown_name("rule", rule, names))
    if rule == "randomTickSpeed" and len(words):
        field = "extra_growth"
        value = words.integer("the speed", 0, FASTEST_GROWTH) - USUAL_TICK_SPEED
    elif rule in SWITCHED_RULES and len(words):
        field, inverted = SWITCHED_RULES[rule]
        value = (words.choice("value", ("true", "false")) == "true") != inverted
    elif rule in _ALWAYS_OFF and words.skip("true"):
        raise LackingError(f"Oresund does not simulate the game rule {rule}: it is always false.")
    else:
        return lambda _: None

    return lambda scope: set_rule(scope.world, field, value)


def set_rule(world: Any, field: str, value: int) -> None:
    """A field of a world, or of its laws."""
    (world if field in world.dtype.names else world["game_rules"])[field] = value


def difficulty(words: Words) -> Deed:
    """`/difficulty <difficulty>`"""
    number = _DIFFICULTY_WORDS[words.choice("difficulty", list(_DIFFICULTY_WORDS))]

    def deed(scope: Scope) -> None:
        scope.world["difficulty"] = number

    return deed


def gamemode(words: Words) -> Deed:
    """`/gamemode <mode> [player]`"""
    mode, select = MODE_WORDS[words.choice("mode", list(MODE_WORDS))], optional_selector(words)

    def deed(scope: Scope) -> None:
        for target in filter(scope.is_player, select(scope)):
            set_mode(scope.world, target.slot, mode)

    return deed


def time(words: Words) -> Deed:
    """`/time <set|add> <ticks|day|night>`"""
    verb = words.choice("verb", ("set", "add", "query"))
    if verb == "query":
        return lambda _: None
    named = [ticks for name, ticks in _TIMES.items() if verb == "set" and words.skip(name)]
    ticks = named[0] if named else words.integer("the time", 0)
    return lambda scope: set_time(scope.world, ticks + int(scope.world["time"]) * (verb == "add"))


def weather(words: Words) -> Deed:
    """`/weather <clear|rain|thunder>`"""
    kind = words.choice("weather", ("clear", "rain", "thunder"))
    return lambda scope: _set_weather(scope, kind != "clear", kind == "thunder")


def toggledownfall(_: Words) -> Deed:
    """`/toggledownfall`"""
    return lambda scope: _set_weather(scope, not scope.world["raining"], False)


def _set_weather(scope: Scope, raining: bool, thundering: bool) -> None:
    scope.world["raining"], scope.world["thundering"] = raining, thundering
    set_time(scope.world, int(scope.world["time"]))


def say(words: Words) -> Deed:
    """`/say <message>`"""
    message = words.rest()
    return lambda scope: scope.announce(f"[{scope.mission.agents[scope.sender].name}] {message}")
