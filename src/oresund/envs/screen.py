"""Gymnasium's two render modes."""

import logging
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from oresund.envs.pixels import VIDEO_SIZE, Sight
from oresund.envs.viewing import Viewer
from oresund.sim.simulation import Simulation
from oresund.tasks import Task

if TYPE_CHECKING:
    from oresund.envs.window import Window


class Screen:
    """In the mode `human`, every tick of the first world is shown as it is played."""

    def __init__(self, task: Task, simulation: Simulation, sight: Sight) -> None:
        self._arguments = task, simulation, sight
        self._viewer = Viewer(task, simulation, sight.camera, VIDEO_SIZE)
        self._window: Window | None = None
        self._live = sight.render_mode == "human"
        if self._live:
            simulation.show_to(self._show)

    def __reduce__(self) -> tuple[Any, ...]:
        return Screen, self._arguments

    def frames(self) -> NDArray[np.uint8]:
        """Every world as it is now."""
        return self._viewer.frames()

    def close(self) -> None:
        """The env can go on, unseen."""
        self._live = False
        if self._window:
            self._window.close()

    def _show(self) -> None:
        if self._live and not self._window:
            self._open()
        if self._window and self._window.is_open:
            self._viewer.follow()
            self._window.show(self._viewer.frame())

    def _open(self) -> None:
        from oresund.envs.window import NoDisplayError, Window

        try:
            self._window = Window(f"Oresund: {self._arguments[0].name}")
        except NoDisplayError as error:  # only logged, as Gymnasium's checker tries every mode
            logging.getLogger(__name__).warning("Nothing is shown, as %s Use 'rgb_array'.", error)
            self._live = False
