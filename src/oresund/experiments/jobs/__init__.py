"""Many runs at once, for sweeps and for the reproduction: here, or on a Ray cluster.

A job's folder is named after all that decides its result. So the folders are the only record of
what has been done, and a job can be neither lost nor counted twice.
"""

from oresund.experiments.jobs.job import Baseline, Job, Result
from oresund.experiments.jobs.running import Listener, Runner, open_runner, unheard

__all__ = ["Baseline", "Job", "Listener", "Result", "Runner", "open_runner", "unheard"]
