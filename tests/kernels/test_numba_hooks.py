"""Numba still has the private hooks that `oresund.kernels` relies on.

If Numba renamed one, our override or assignment would be skipped with no error.
"""

from functools import wraps
from inspect import isfunction

import numba
import numpy as np
import pytest
from numba.core import compiler
from numba.core.bytecode import FunctionIdentity
from numba.core.codegen import JITCodeLibrary
from numba.core.cpu import CPUTargetOptions
from numba.core.registry import cpu_target
from numba.core.typing.templates import AttributeTemplate, make_overload_template

from oresund.kernels import Rows, cache, compiling, kernel, linking, lowering

SUBCLASSES = [
    each
    for module in (cache, compiling, linking, lowering)
    for each in vars(module).values()
    if isinstance(each, type)
    and each.__module__ == module.__name__
    and each.__base__.__module__.startswith("numba.")
]
# Members that we add. Every other member of those subclasses must override one of Numba's.
ADDED = {
    "KernelCache": {"close", "_load", "_checksum", "_path"},
    "KernelCompiler": {"key"},
    "_Unlinked": {"with_callees"},
    "_Lower": {"_is_oresund", "_look_up", "_unsigned"},
}
OVERRIDES = [
    (subclass, name)
    for subclass in SUBCLASSES
    for name in vars(subclass)
    if not name.startswith(("__", "_abc_")) and name not in ADDED.get(subclass.__name__, ())
]
METHODS = [(subclass, name) for subclass, name in OVERRIDES if isfunction(vars(subclass)[name])]


def label(value):
    return getattr(value, "__name__", None)


def plain_function():
    return 0


def plain_library():
    return JITCodeLibrary(cpu_target.target_context.codegen(), "plain")


def compile_tiny_kernel():
    """Compile afresh an entry point that reads an array, writes it and calls another kernel."""

    @kernel
    def double(number: int) -> int:
        return 2 * number

    @kernel
    def double_first(numbers: Rows[int]) -> None:
        numbers[0] = double(numbers[0])

    numbers = np.array([21], np.int64)
    double_first(numbers)
    assert numbers[0] == 42
    return double_first


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.FOLDER_VARIABLE, str(tmp_path))


@pytest.mark.parametrize(("subclass", "name"), OVERRIDES, ids=label)
def test_what_we_override_exists_in_the_base_class(subclass, name):
    assert hasattr(subclass.__base__, name)


def test_numba_calls_every_method_that_we_override(monkeypatch):
    called = set()

    def spy_on(subclass, name):
        method = vars(subclass)[name]

        @wraps(method)
        def spy(*arguments, **options):
            called.add((subclass, name))
            return method(*arguments, **options)

        monkeypatch.setattr(subclass, name, spy)

    for subclass, name in METHODS:
        spy_on(subclass, name)
    compile_tiny_kernel()
    assert METHODS
    assert called == set(METHODS)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: numba.njit(plain_function), "_cache"),
        (lambda: numba.njit(plain_function), "_numba_type_"),
        (lambda: FunctionIdentity.from_function(plain_function), "unique_id"),
        (lambda: AttributeTemplate, "generic_resolve"),
        (plain_library, "_finalized"),
        (compiler.Flags, "no_compile"),
        (compiler.Flags, "no_cpython_wrapper"),
        *((CPUTargetOptions, option) for option in compiling._OPTIONS),
        # Only read, but through a `getattr` whose default would hide a rename.
        (lambda: make_overload_template(len, plain_function, {}, True, "never"), "_overload_func"),
    ],
    ids=lambda value: value if isinstance(value, str) else "numba",
)
def test_the_attributes_that_we_set_exist(make, name):
    assert hasattr(make(), name)


def test_the_cache_key_reaches_the_symbol_name():
    entry = compile_tiny_kernel()._entry
    (compiled,) = entry.overloads.values()
    assert entry._cache.key in compiled.fndesc.llvm_func_name
