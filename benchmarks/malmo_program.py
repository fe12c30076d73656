"""The speed-up that a Malmo program would have if its own work took no time.

    oresund run --seed 1 --max-missions 150 benchmarks/malmo_program.py SCRIPT [ARG...]

It counts the processor time inside `MalmoPython` and `time.sleep`, after the first few missions.
A program that ends before its missions are used up is run again. There are two speed-ups: against
the time that passed on the program's own clock, sleeps and `MsPerTick` included, and against the
same number of ticks at the game's usual rate.
"""

import os
import runpy
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

from timing import heading, row

import MalmoPython
from oresund.malmo import backend

WARM_UP = 10  # missions, in which kernels are loaded
TICKS_PER_SECOND = 20
CLASSES = ("AgentHost", "MissionSpec", "MissionRecordSpec")
READ_LAZILY = ("xPos", "yPos", "zPos", "yaw", "pitch", "pixels")


class Meter:
    def __init__(self):
        self.missions, self.ticks, self.spent, self.began = -WARM_UP, 0, 0.0, 0.0
        self._is_timing = False

    def timed(self, function):
        def call(*arguments, **options):
            if self._is_timing:
                return function(*arguments, **options)
            self._is_timing, since = True, time.thread_time()
            try:
                return function(*arguments, **options)
            finally:
                self.spent += time.thread_time() - since
                self._is_timing = False

        return call

    def counting(self, count_ticks):
        """Wrap the backend's end-of-mission hook, to count missions and ticks."""

        def call(ticks):
            self.missions, self.ticks = self.missions + 1, self.ticks + ticks
            if self.missions == 0:
                self.ticks, self.spent, self.began = 0, 0.0, time.monotonic()
            count_ticks(ticks)

        return call

    def report(self, name):
        if self.missions <= 0:
            sys.exit(f"{name} ended within the first {WARM_UP} missions, which are not counted.")
        elapsed, missions, spent = time.monotonic() - self.began, self.missions, self.spent
        heading("Program", "Ticks a mission", "Our ms a mission", "Against its clock", "At 20 Hz")
        speed_ups = elapsed / spent, self.ticks / TICKS_PER_SECOND / spent
        row(f"`{name}`", self.ticks / missions, 1000 * spent / missions, *speed_ups)


def attach(meter):
    time.sleep, frame = meter.timed(time.sleep), MalmoPython.TimestampedVideoFrame
    backend.current.count_ticks = meter.counting(backend.current.count_ticks)
    for owner in (getattr(MalmoPython, name) for name in CLASSES):
        for name, method in list(vars(owner).items()):
            if callable(method) and (name == "__init__" or not name.startswith("_")):
                setattr(owner, name, meter.timed(method))
    for name in READ_LAZILY:
        setattr(frame, name, property(meter.timed(getattr(frame, name).fget)))


def main():
    attach(meter := Meter())
    del sys.argv[0]
    script = Path(sys.argv[0])
    sys.path[0] = str(script.parent)
    try:
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
            played = None
            while played != meter.missions:
                played = meter.missions
                runpy.run_path(str(script), run_name="__main__")
    finally:
        meter.report(script.name)


if __name__ == "__main__":
    main()
