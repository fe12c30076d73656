"""The disk cache of compiled kernels, keyed on every source that a kernel can depend on.

Numba's own key is the date of the one file that defines a function, which misses edits to what
that function calls. Ours is a digest of the sources, and the cache lives in the user's cache
folder, so that it works for a read-only install and survives a reinstall.
"""

import hashlib
import os
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, _CacheLocator
from platformdirs import user_cache_path

from oresund.errors import OresundError

PACKAGE = Path(__file__).parents[1]
ENGINE_PACKAGES = ("kernels", "mission", "game", "sim")
FOLDER_VARIABLE = "ORESUND_CACHE_DIR"
NOTICE = "Compiling for this machine, which can take a minute. The result is kept for next time."


def cache_folder() -> Path:
    """The folder that holds this engine's kernels; it is made if need be."""
    root = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("oresund"))
    folder = root / _engine_digest()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OresundError(
            f"cannot keep compiled kernels in {root}: {error.strerror}. "
            f"Set {FOLDER_VARIABLE} to a folder that you can write to."
        ) from None
    return folder


@cache
def _engine_digest() -> str:
    sources = [path for name in ENGINE_PACKAGES for path in sorted((PACKAGE / name).rglob("*.py"))]
    build = f"{numba.__version__} {sys.version_info[:2]} bounds={bool(numba.config.BOUNDSCHECK)}"
    return _digest(sources, build)


def _digest(sources: list[Path], salt: str = "") -> str:
    contents = b"".join(path.read_bytes() for path in sources)
    return hashlib.sha256(contents + salt.encode()).hexdigest()[:16]


@cache
def _announce() -> None:
    print(NOTICE, file=sys.stderr, flush=True)


class _Locator(_CacheLocator):  # type: ignore[misc]
    def __init__(self, source: Path) -> None:
        self._py_file = str(source)
        if PACKAGE in source.parents:
            package = PACKAGE / source.relative_to(PACKAGE).parts[0]
            self._stamp = _digest(sorted(package.rglob("*.py")))
        else:
            self._stamp = _digest([source])

    @classmethod
    def from_function(cls, py_func: Any, py_file: str) -> "_Locator":
        return cls(Path(py_file))

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return self._stamp


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache with our key. A miss tells the user why there is a wait."""

    _impl_class = type("Located", (CompileResultCacheImpl,), {"_locator_classes": [_Locator]})

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = super().load_overload(sig, target_context)
        if found is None:
            _announce()
        return found
