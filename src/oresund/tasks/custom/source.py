"""Running a user's Python file, and remembering that they asked for it to be run.

A run keeps a copy of its task's file, and opening a stranger's run must execute nothing. So, as
Jupyter does with notebooks, a copy is run only if this user has named the same file before.
"""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, nullcontext, suppress
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

from oresund.errors import OresundError
from oresund.kernels.cache import cache_folder
from oresund.tasks.custom.inputs import MODULE_PREFIX, Inputs, forget_packages

DIGEST_LENGTH = 32  # hexadecimal digits
VECTOR_HINT = (
    "this is about every world at once, so `if`, `and`, `or` and `not` do not apply. "
    "Use np.where, &, | and ~."
)


_executions: dict[str, tuple[ModuleType, Inputs]] = {}  # by the module's name
_trusted: set[str] = set()  # in this process, which is all that a read-only cache allows


class Source:
    """A file that has been run. A pickled one carries its text, and runs it again.

    With `copies`, a run's folder of inputs, it finds its modules and its data there.
    """

    def __init__(self, content: bytes, path: str, copies: Path | None = None) -> None:
        self.content, self.path, self._copies = content, path, copies and copies.resolve()
        self._kept = _record_of(content)
        trust(content)
        with self.blamed():
            self.module, self.inputs = _executed(content, self._copies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.content, self.path, self._copies)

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
    return _record_of(content).name in _trusted or _record_of(content).is_file()


def trust(content: bytes) -> None:
    record = _record_of(content)
    _trusted.add(record.name)
    with suppress(OSError):
        record.parent.mkdir(exist_ok=True)
        record.touch()


def as_input(code: bytes, name: str, content: bytes) -> bytes:
    """What to trust for a file that this code reads. With its nulls, it cannot pass for code."""
    return b"\0".join((sha256(code).digest(), ascii(name).encode(), sha256(content).digest()))


def can_record_trust() -> bool:
    """A read-only cache cannot."""
    trust(b"")
    return os.access(_record_of(b""), os.W_OK)


def _record_of(content: bytes) -> Path:
    """An empty file, whose being there says that the content is trusted."""
    digest = sha256(content).hexdigest()[:DIGEST_LENGTH]
    return cache_folder().parent / "tasks" / f"{MODULE_PREFIX}{digest}.py"


def _executed(content: bytes, copies: Path | None) -> tuple[ModuleType, Inputs]:
    """Once, unless something that it read has changed since."""
    for name, (_, inputs) in list(_executions.items()):
        if not inputs.are_current():
            forget_packages(inputs.packages)
            del _executions[name]
    record = _record_of(content)
    name = record.stem + (f"_{sha256(bytes(copies)).hexdigest()[:DIGEST_LENGTH]}" if copies else "")
    if name not in _executions:
        for _, inputs in _executions.values():  # so that what they read as they load is seen again
            forget_packages(inputs.imported)
        module, inputs = ModuleType(name), Inputs()
        sys.modules[name] = module
        with _inside(copies) if copies else nullcontext():
            with inputs.recording(late=False):
                exec(compile(content, record, "exec", dont_inherit=True), vars(module))
            inputs.add_imports(content, module)
        _executions[name] = module, inputs
    return _executions[name]


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """Have relative paths and imports lead there, and leave no trace of that."""
    packages = {
        path.relative_to(folder).parts[0].removesuffix(".py") for path in folder.rglob("*.py")
    }
    hidden, wrote = forget_packages(packages), sys.dont_write_bytecode
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(str(folder))
        sys.dont_write_bytecode = wrote
        forget_packages(packages)
        sys.modules.update(hidden)
