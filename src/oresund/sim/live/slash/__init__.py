"""The game's slash commands, which an agent sends by chat.

A command is read at once, so that an error reaches the line that sent it, and gives a `Deed`.
"""

from collections.abc import Callable

from oresund.errors import LackingError, OresundError, unknown_name
from oresund.sim.live.slash import blocks, entities, items, rules, scoreboard
from oresund.sim.live.slash.arguments import Words
from oresund.sim.live.slash.scope import Deed, Records, Scope, Tell

__all__ = ["COMMANDS", "LACKING", "Deed", "Records", "Scope", "Tell", "parse_slash"]

LONGEST_COMMAND = 32_500  # characters, which is the most that the game takes anywhere
COMMANDS: dict[str, Callable[[Words], Deed]] = {
    "clear": items.clear,
    "difficulty": rules.difficulty,
    "effect": entities.effect,
    "enchant": items.enchant,
    "entitydata": entities.entitydata,
    "fill": blocks.fill,
    "gamemode": rules.gamemode,
    "gamerule": rules.gamerule,
    "give": items.give,
    "kill": entities.kill,
    "replaceitem": items.replaceitem,
    "say": rules.say,
    "scoreboard": scoreboard.scoreboard,
    "setblock": blocks.setblock,
    "summon": entities.summon,
    "teleport": entities.teleport,
    "time": rules.time,
    "toggledownfall": rules.toggledownfall,
    "tp": entities.tp,
    "weather": rules.weather,
}
LACKING = """
    achievement blockdata clone debug defaultgamemode execute help locate me msg particle playsound
    publish seed setworldspawn spawnpoint spreadplayers stats stopsound tell tellraw testfor
    testforblock testforblocks title trigger w worldborder xp
""".split()


def parse_slash(text: str) -> Deed:
    """Raises `LackingError` for what Oresund lacks, and else `OresundError`, to be ignored."""
    if len(text) > LONGEST_COMMAND:
        raise OresundError(f"a slash command may be at most {LONGEST_COMMAND:,} characters long.")
    name, _, rest = text[1:].strip().partition(" ")
    if name in LACKING:
        raise LackingError(f"Oresund does not simulate /{name}. It has: {', '.join(COMMANDS)}.")
    if name not in COMMANDS:
        raise OresundError(unknown_name("slash command", name, COMMANDS))
    return COMMANDS[name](Words(name, rest))
