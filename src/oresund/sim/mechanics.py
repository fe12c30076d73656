"""Mechanics that are compiled only once a world wants them, so that others need not wait."""

from importlib import import_module

from oresund.game import state
from oresund.kernels import address_of
from oresund.kernels.storage import Storage

_KERNELS = {
    state.HANDS: ("game.hands", "use_hands"),
    state.CHORES: ("game.chores", "do_chores"),
    state.CREATURES: ("game.creatures", "think_as_creature"),
    state.MISSILES: ("game.missiles", "move_missile"),
    state.EFFECTS: ("game.potency", "apply_effects"),
    state.HANDLING: ("sim.handling", "handle"),
}
EVERY_MECHANIC = (1 << state.MECHANICS) - 1
LOADED = Storage(state.Mechanics, 1, {})


def load_mechanics(wanted: int) -> None:
    """Load those that have a bit in `wanted`. Their modules build tables, so they wait too."""
    for mechanic, (module, name) in _KERNELS.items():
        if wanted >> mechanic & 1:
            kernel = getattr(import_module(f"oresund.{module}"), name)
            LOADED.heads["kernels"][0, mechanic] = address_of(kernel)
    LOADED.heads["loaded"] |= wanted
