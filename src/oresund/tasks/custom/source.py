"""Running a custom task's Python file, and recording which files the user trusts.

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
        self._filename = _trust_marker(content)
        trust(content)
        with self.reporting_errors():
            self.module, self.inputs = _executed(content, self._copies)

    def __reduce__(self) -> tuple[Any, ...]:
        return Source, (self.content, self.path, self._copies)

    def get(self, name: str, default: Any = None) -> Any:
        return getattr(self.module, name, default)

    def error(self, problem: str) -> OresundError:
        return OresundError(f"{self.path}: {problem}")

    @contextmanager
    def reporting_errors(self) -> Iterator[None]:
        """Report an exception in the file's code with its line, as a compiler would."""
        try:
            yield
        except (Exception, SystemExit) as error:
            raise OresundError(self._describe(error)) from error

    def _describe(self, error: BaseException) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(self._filename)]
        message = str(error).replace(str(self._filename), self.path)
        if isinstance(error, SyntaxError) and not lines:
            lines, message = [error.lineno], error.msg
        if message.startswith("The truth value of an array"):  # the commonest beginner's error
            message = VECTOR_HINT
        place = f"{self.path}:{lines[-1]}" if lines and lines[-1] else self.path
        kind = "" if isinstance(error, OresundError) else f"{type(error).__name__}: "
        return f"{place}: {kind}{message}"


def is_trusted(content: bytes) -> bool:
    """Whether this user has run a file with exactly this content."""
    return _trust_marker(content).name in _trusted or _trust_marker(content).is_file()


def trust(content: bytes) -> None:
    marker = _trust_marker(content)
    _trusted.add(marker.name)
    with suppress(OSError):
        marker.parent.mkdir(exist_ok=True)
        marker.touch()


def as_input(code: bytes, name: str, content: bytes) -> bytes:
    """The bytes to trust for a file that `code` reads. Their nulls keep them from being code."""
    return b"\0".join((sha256(code).digest(), ascii(name).encode(), sha256(content).digest()))


def can_record_trust() -> bool:
    """Whether trust can be stored, which a read-only cache prevents."""
    trust(b"")
    return os.access(_trust_marker(b""), os.W_OK)


def _trust_marker(content: bytes) -> Path:
    """The path of the empty file whose existence marks the content as trusted."""
    digest = sha256(content).hexdigest()[:DIGEST_LENGTH]
    return cache_folder().parent / "tasks" / f"{MODULE_PREFIX}{digest}.py"


def _executed(content: bytes, copies: Path | None) -> tuple[ModuleType, Inputs]:
    """Run the code, or reuse its module if nothing that it read has changed since."""
    for name, (_, inputs) in list(_executions.items()):
        if not inputs.are_current():
            forget_packages(inputs.packages)
            del _executions[name]
    marker = _trust_marker(content)
    name = marker.stem + (f"_{sha256(bytes(copies)).hexdigest()[:DIGEST_LENGTH]}" if copies else "")
    if name not in _executions:
        for _, inputs in _executions.values():  # so that what they read as they load is seen again
            forget_packages(inputs.imported)
        module, inputs = ModuleType(name), Inputs()
        sys.modules[name] = module
        with _inside(copies) if copies else nullcontext():
            with inputs.recording(lazy=False):
                exec(compile(content, marker, "exec", dont_inherit=True), vars(module))
            inputs.add_imports(content, module)
        _executions[name] = module, inputs
    return _executions[name]


@contextmanager
def _inside(folder: Path) -> Iterator[None]:
    """Temporarily resolve relative paths and imports in `folder`, writing no bytecode."""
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
