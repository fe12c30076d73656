"""The disk cache of compiled kernels. A fault in it costs compile time, and is never fatal.

Numba's own key is the mtime of the one file that defines a function, and it verifies nothing.
Here the key is the kernel's fingerprint, and code is loaded only if it matches its checksum. The
cache is in the user's cache folder, so it works for a read-only install and survives a reinstall.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite
import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from oresund.kernels.fingerprint import file_digest, fingerprint

PACKAGE = Path(__file__).parents[1]
ENGINE_PACKAGES = ("kernels", "mission", "game", "sim")
FOLDER_VARIABLE = "ORESUND_CACHE_DIR"
NOTICE = "Compiling for this machine, which can take a minute. The result is kept for next time."
DIGEST_LENGTH = 16  # hexadecimal digits


def _digest(*values: object) -> str:
    return sha256(repr(values).encode()).hexdigest()[:DIGEST_LENGTH]


# Computed on import, so that it matches the compiler's sources as they were loaded.
_ENGINE_SOURCES = [path for name in ENGINE_PACKAGES for path in (PACKAGE / name).rglob("*.py")]
_ENGINE_DIGEST = _digest(
    sorted(file_digest(str(path)) for path in _ENGINE_SOURCES),
    [library.__version__ for library in (llvmlite, numba, np)],
    sys.version_info[:2],
    bool(numba.config.BOUNDSCHECK),
)


def cache_folder() -> Path:
    """The folder of cached kernels for this version of the engine, created if possible."""
    folder = Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("oresund")) / _ENGINE_DIGEST
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


class KernelCache(NullCache):  # type: ignore[misc]
    """One kernel's entry, for a Numba dispatcher: code in `.nbc`, and its checksum in `.nbi`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        content, processor = fingerprint(function), cpu_target.target_context.codegen()
        self.key = content and _digest(_ENGINE_DIGEST, content, processor.magic_tuple())
        module = str(function.__module__).rpartition(".")[2]
        self._folder, self._name = cache_folder(), f"{module}.{function.__name__}-{self.key}"
        self._lock = ExitStack()

    def close(self) -> None:
        """Release the file lock taken on a miss, which other processes may be waiting for."""
        self._lock.close()

    def load_overload(self, _signature: Any, context: Any) -> Any:
        """The cached code; or on a miss None, after telling the user that it will compile."""
        context.refresh()
        if not self.key:
            return None
        if found := self._load(context):
            return found
        # Processes that start together wait for the first one's result rather than repeat its work.
        with suppress(OSError):
            self._lock.enter_context(FileLock(self._path("lock")))
        if not (found := self._load(context)):
            _print_once(NOTICE)
        return found

    def save_overload(self, _signature: Any, compiled: Any) -> None:
        """Cache the code, unless it embeds an address in this process, as of a very large array."""
        if not self.key or compiled.library.has_dynamic_globals:
            return
        code = dumps(compiled._reduce())
        try:
            _replace(self._path("nbc"), code)
            _replace(self._path("nbi"), self._checksum(code))
        except OSError as error:
            _print_once(
                f"Cannot keep compiled kernels in {self._folder.parent}: {error.strerror}. To save "
                f"compiling them again, set {FOLDER_VARIABLE} to a folder that you can write to."
            )

    def _load(self, context: Any) -> Any:
        with suppress(OSError, ImportError):  # the code names the modules that it came from
            code = self._path("nbc").read_bytes()
            if self._path("nbi").read_bytes() == self._checksum(code):
                return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def _checksum(self, code: bytes) -> bytes:
        """The checksum covers the key, so that another kernel's files fail it."""
        return sha256(f"{self.key}".encode() + code).hexdigest().encode()

    def _path(self, suffix: str) -> Path:
        return self._folder / f"{self._name}.{suffix}"


def _replace(path: Path, content: bytes) -> None:
    """Write atomically. Other users of a shared cache could not read `tempfile`'s files."""
    temporary = path.with_name(f"{uuid4().hex}.tmp")
    try:
        temporary.write_bytes(content)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


@cache
def _print_once(message: str) -> None:
    with suppress(OSError):  # a log may be on the disk that is full
        print(message, file=sys.stderr, flush=True)
