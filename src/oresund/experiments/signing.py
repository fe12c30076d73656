"""Telling what this user stored from what a stranger did, by a secret key in the cache."""

import hmac
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from secrets import token_bytes
from tempfile import NamedTemporaryFile

from filelock import FileLock

KEY_FILE, KEY_BYTES = "signing-key", 32


def signature(parts: Iterable[bytes]) -> str:
    """An HMAC of the parts, which nobody else can make."""
    from oresund.kernels.cache import cache_folder  # reading a run does not need Numba

    code = hmac.new(_key(cache_folder().parent / KEY_FILE), digestmod="sha256")
    for part in parts:
        code.update(len(part).to_bytes(8) + part)
    return code.hexdigest()


@cache
def _key(path: Path) -> bytes:
    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.is_file() or path.stat().st_size != KEY_BYTES:
                with NamedTemporaryFile(dir=path.parent, delete=False) as file:  # mode 600
                    file.write(token_bytes(KEY_BYTES))
                Path(file.name).replace(path)
            return path.read_bytes()
    except OSError:  # Training goes on, and its checkpoints will count as a stranger's.
        return token_bytes(KEY_BYTES)
