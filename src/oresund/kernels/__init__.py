"""How Oresund uses Numba: typed records, kernels compiled from their annotations, and threads."""

from oresund.kernels.compiling import address_of, inlined, kernel
from oresund.kernels.records import (
    Float32,
    Int8,
    Int16,
    Int32,
    MutableRef,
    Ref,
    Rows,
    Table,
    UInt8,
    UInt16,
    UInt32,
    dtype_of,
    f32,
    record,
)

__all__ = [
    "Float32",
    "Int8",
    "Int16",
    "Int32",
    "MutableRef",
    "Ref",
    "Rows",
    "Table",
    "UInt8",
    "UInt16",
    "UInt32",
    "address_of",
    "dtype_of",
    "f32",
    "inlined",
    "kernel",
    "record",
]
