import os
import sys
import time
from contextlib import closing
from types import SimpleNamespace

from oresund.experiments.jobs.local import Processes


def test_a_process_that_grows_is_kept_so_that_an_interrupt_reaches_it(tmp_path):
    def grow(_):
        vars(sys).setdefault("ballast", b"x" * 400_000_000)
        time.sleep(1.1)  # loky looks at its memory once a second
        return os.getpid()

    with closing(Processes(1)) as processes:
        used = {processes.perform(SimpleNamespace(perform=grow), tmp_path) for _ in range(2)}
    assert len(used) == 1
