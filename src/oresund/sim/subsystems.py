"""Mechanics that are compiled only once a world wants them, so that others need not wait."""

from importlib import import_module
from threading import Lock

from oresund.game import state
from oresund.kernels import address_of, kernel
from oresund.kernels.intrinsics import store_release
from oresund.kernels.storage import Storage

_KERNELS = {
    state.HANDS: ("game.player.interaction", "use_hands"),
    state.CHORES: ("game.world.updates", "do_chores"),
    state.CREATURES: ("game.ai.dispatch", "think_as_creature"),
    state.MISSILES: ("game.entities.projectiles", "move_missile"),
    state.EFFECTS: ("game.entities.effect_ticks", "apply_effects"),
    state.HANDLING: ("sim.commands.inventory", "handle"),
}
EVERY_MECHANIC = (1 << state.MECHANICS) - 1
LOADED = Storage(state.Mechanics, 1, {})
_LOCK = Lock()


def load_mechanics(wanted: int) -> None:
    """Load those that have a bit in `wanted`. Their modules build tables, so they wait too."""
    for mechanic, (module, name) in _KERNELS.items():
        if wanted >> mechanic & 1:
            function = getattr(import_module(f"oresund.{module}"), name)
            LOADED.heads["kernels"][0, mechanic] = address_of(function)
    with _LOCK:
        _publish(LOADED.first, wanted)


@kernel
def _publish(mechanics: state.Mechanics, wanted: int) -> None:
    """Another env's threads may be running, and must see each address before its bit."""
    store_release(mechanics, "loaded", mechanics.loaded | wanted)
