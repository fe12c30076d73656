"""A person at the controls."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from oresund.envs.controls import LEFT_BUTTON, RIGHT_BUTTON, Controls
from oresund.envs.making import make_vec
from oresund.envs.pixels import CAMERAS
from oresund.envs.viewing import EASING, Viewer
from oresund.envs.window import Window, pygame
from oresund.tasks import Task

CAMERA_KEY, RESTART_KEY = "c", "r"
BUTTONS = {pygame.BUTTON_LEFT: LEFT_BUTTON, pygame.BUTTON_RIGHT: RIGHT_BUTTON}
MOUSE_EASING = 1.0  # none: a view that trails the mouse feels slow


class Result(NamedTuple):
    """How an episode ended."""

    success: bool | None
    reward: float
    ticks: int


class _Closed(Exception):  # noqa: N818 (it is no error)
    """The window was closed, perhaps in the middle of a step."""


class Game:
    """A task in a window, at 20 ticks a second. An episode waits for its first key."""

    def __init__(self, task: Task, camera: str, size: Any) -> None:
        self._controls = Controls(task)
        self._envs = make_vec(self._controls.task)
        self._viewer = Viewer(task, self._envs.simulation, camera, size)
        self._window = Window(f"Oresund: {task.name}")
        self._held: set[str] = set()
        self._pressed: set[str] = set()  # since the last action, so that no tap is too brief
        self._reward, self._caption = 0.0, ""
        self._envs.reset()
        self._envs.simulation.show_to(self._show)
        self._show()  # whatever must be compiled is, before the person is told to play

    def instructions(self) -> str:
        """What each key does."""
        others = (CAMERA_KEY, "next camera"), (RESTART_KEY, "next episode"), ("escape", "quit")
        return "\n".join(
            f"{key:>11}  {does}" for key, does in (*self._controls.describe(), *others)
        )

    def episodes(self, seed: int) -> Iterator[Result]:
        """Play the worlds with this seed and the next ones, until the window is closed."""
        try:
            while True:
                if result := self._play(seed):
                    yield result
                    self._caption = f"{'won' if result.success else 'over'}: R plays again"
                    while RESTART_KEY not in self._pressed:
                        self._show()
                seed += 1
        except _Closed:
            return
        finally:
            self._window.close()

    def _play(self, seed: int) -> Result | None:
        """None if the episode is given up."""
        self._reward, self._caption = 0.0, ""
        self._controls.reset()
        self._pressed.clear()
        self._envs.reset(seed=seed)
        self._wait_for_key()
        shape = self._envs.action_space.shape or ()
        while RESTART_KEY not in self._pressed:
            action = self._controls.action(self._held | self._pressed, pygame.mouse.get_rel())
            self._pressed.clear()
            _, rewards, terminated, truncated, info = self._envs.step(action.reshape(shape))
            self._reward += float(rewards[0])
            if terminated[0] or truncated[0]:
                self._pressed.clear()
                ticks = self._envs.simulation.episodes.first["world"]["tick"]
                won = bool(info["is_success"][0]) if info["_is_success"][0] else None
                return Result(won, self._reward, int(ticks))
        return None

    def _wait_for_key(self) -> None:
        self._caption = "press a key to start"
        while not self._pressed:
            self._show()
        self._caption = ""
        pygame.mouse.set_relative_mode(self._controls.uses_mouse)
        pygame.mouse.get_rel()  # forget how it moved until now

    def _show(self) -> None:
        self._viewer.follow(MOUSE_EASING if self._controls.uses_mouse else EASING)
        events = self._window.show(self._viewer.captioned(self._reward, self._caption))
        if not self._window.is_open:
            raise _Closed
        for event in events:
            self._note(event)

    def _note(self, event: pygame.Event) -> None:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            key = pygame.key.name(event.key)
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            key = BUTTONS.get(event.button, "")
        else:
            return
        if event.type in (pygame.KEYUP, pygame.MOUSEBUTTONUP):
            self._held.discard(key)
        elif key == CAMERA_KEY:
            self._viewer.camera = CAMERAS[(CAMERAS.index(self._viewer.camera) + 1) % len(CAMERAS)]
        else:
            self._held.add(key)
            self._pressed.add(key)
