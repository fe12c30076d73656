"""Mechanics that are compiled only once a world wants them, so that others need not wait."""

from importlib import import_module
from threading import Lock

from oresund.game import state
from oresund.kernels import address_of, kernel
from oresund.kernels.intrinsics import store_release
from oresund.kernels.storage import Storage

_KERNELS = {
    state.INTERACTION: ("game.player.interaction", "use_hands"),
    state.UPDATES: ("game.world.updates", "run_updates"),
    state.MOB_AI: ("game.ai.dispatch", "think_as_creature"),
    state.PROJECTILES: ("game.entities.projectiles", "move_projectile"),
    state.EFFECTS: ("game.entities.effect_ticks", "apply_effects"),
    state.INVENTORY_COMMANDS: ("sim.commands.inventory", "handle"),
}
EVERY_SUBSYSTEM = (1 << state.SUBSYSTEMS) - 1
LOADED = Storage(state.Subsystems, 1, {})
_LOCK = Lock()


def load_subsystems(wanted: int) -> None:
    """Load those that have a bit in `wanted`. Their modules build tables, so they wait too."""
    for subsystem, (module, name) in _KERNELS.items():
        if wanted >> subsystem & 1:
            function = getattr(import_module(f"oresund.{module}"), name)
            LOADED.heads["kernels"][0, subsystem] = address_of(function)
    with _LOCK:
        _publish(LOADED.first, wanted)


@kernel
def _publish(subsystems: state.Subsystems, wanted: int) -> None:
    """Another env's threads may be running, and must see each address before its bit."""
    store_release(subsystems, "loaded", subsystems.loaded | wanted)
