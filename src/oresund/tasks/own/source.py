"""Running a user's Python file, and remembering that they asked for it to be run.

A run keeps a copy of its task's file, and opening a stranger's run must execute nothing. So, as
Jupyter does with notebooks, a copy is run only if this user has named the same file before.
"""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import ModuleType
from typing import Any

from oresund.errors import OresundError
from oresund.kernels.cache import cache_folder
from oresund.tasks.own.inputs import MODULE_PREFIX, Inputs, opened_files

DIGEST_LENGTH = 32  # hexadecimal digits
VECTOR_HINT = (
    "this is about every world at once, so `if`, `and`, `or` and `not` do not apply. "
    "Use np.where, &, | and ~."
)


_executions: dict[bytes, tuple[ModuleType, Inputs]] = {}


class Source:
    """A file that has been run. A pickled one carries its text, and runs it again."""

    def __init__(self, content: bytes, path: str) -> None:
        self.content, self.path = content, path
        self._kept = _kept_copy(content)
        with self.blamed():
            self.module, self.inputs = _executed(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.content, self.path)

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self.module, name, default)

    def error(self, problem: str) -> OresundError:
        return OresundError(f"{self.path}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Report a fault in the file's code by its line, as a compiler would."""
        try:
            yield
        except (Exception, SystemExit) as error:
            raise OresundError(self._describe(error)) from error

    def _describe(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self._kept)]
        message = str(error).replace(str(self._kept), self.path)
        if isinstance(error, SyntaxError) and not lines:
            lines, message = [error.lineno], error.msg
        if message.startswith("The truth value of an array"):  # every newcomer's first fault
            message = VECTOR_HINT
        place = f"{self.path}:{lines[-1]}" if lines and lines[-1] else self.path
        kind = "" if isinstance(error, OresundError) else f"{type(error).__name__}: "
        return f"{place}: {kind}{message}"


def is_trusted(content: bytes) -> bool:
    """Whether this user has run a file with exactly this content."""
    return content in _executions or _kept_copy(content).is_file()


def _kept_copy(content: bytes) -> Path:
    digest = sha256(content).hexdigest()[:DIGEST_LENGTH]
    return cache_folder().parent / "tasks" / f"{MODULE_PREFIX}{digest}.py"


def _executed(content: bytes) -> tuple[ModuleType, Inputs]:
    """Once, unless something that it read has changed since."""
    if earlier := _executions.get(content):
        if earlier[1].are_current():
            return earlier
        earlier[1].forget_modules()
    kept = _keep(content)
    module = sys.modules[kept.stem] = ModuleType(kept.stem)
    with opened_files() as opened:
        exec(compile(content, kept, "exec", dont_inherit=True), vars(module))
    _executions[content] = module, Inputs(content, opened)
    return _executions[content]


def _keep(content: bytes) -> Path:
    """The copy is the record of trust. In a read-only cache, trust ends with this process."""
    kept = _kept_copy(content)
    if not kept.is_file():
        with suppress(OSError):
            kept.parent.mkdir(exist_ok=True)
            with NamedTemporaryFile(dir=kept.parent, delete=False) as file:
                file.write(content)
            Path(file.name).replace(kept)
    return kept
