"""The speed-up that a Malmo program would have if its own work took no time.

    oresund run --max-missions 150 benchmarks/malmo_program.py SCRIPT [ARG...]

It counts the processor time inside `MalmoPython` and `time.sleep`, after the first few missions.
"""

import runpy
import sys
import time
from collections.abc import Callable
from typing import Any

import MalmoPython

WARM_UP = 10  # missions, in which kernels are loaded
CLASSES = ("AgentHost", "MissionSpec", "MissionRecordSpec")
READ_LAZILY = ("xPos", "yPos", "zPos", "yaw", "pitch", "pixels")


class Meter:
    def __init__(self) -> None:
        self.missions, self.depth, self.spent, self.began = 0, 0, 0.0, 0.0

    def timed(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            self.missions += function.__name__ == "startMission"
            if function.__name__ == "startMission" and self.missions == WARM_UP + 1:
                self.spent, self.began = 0, time.monotonic()
            self.depth, since = self.depth + 1, time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                self.depth -= 1
                self.spent += 0 if self.depth else time.thread_time() - since

        return call


def main() -> None:
    meter, frame = Meter(), MalmoPython.TimestampedVideoFrame
    time.sleep = meter.timed(time.sleep)
    for owner in (getattr(MalmoPython, name) for name in CLASSES):
        for name, method in list(vars(owner).items()):
            if callable(method) and (name == "__init__" or not name.startswith("_")):
                setattr(owner, name, meter.timed(method))
    for name in READ_LAZILY:
        setattr(frame, name, property(meter.timed(getattr(frame, name).fget)))
    del sys.argv[0]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    finally:
        lived = time.monotonic() - meter.began
        print(
            f"{lived:,.1f} s of game time for {meter.spent:.3f} s in Oresund: "
            f"{lived / meter.spent:,.0f} times real time",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main()
