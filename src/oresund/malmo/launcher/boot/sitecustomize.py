"""Python imports this at startup, in every process of a program that `oresund run` launched."""

import importlib.machinery
import importlib.util
import os
import sys


def _boot() -> None:
    # A child may be another Python altogether, which has no Oresund.
    if "ORESUND_RUN" in os.environ and importlib.util.find_spec("oresund"):
        from oresund.malmo.launcher.install import install

        install()


def _run_shadowed() -> None:
    """Run the `sitecustomize` that this one shadows, if there is one."""
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    if importlib.machinery.PathFinder.find_spec(__name__):
        del sys.modules[__name__]
        importlib.import_module(__name__)


_boot()
_run_shadowed()
