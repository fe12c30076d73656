"""The NumPy arrays behind records that have links, and the addresses that tie them together."""

from collections.abc import Iterator, Mapping
from typing import Any, NoReturn, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from oresund.kernels.records import Rows, dtype_of, fields_of, is_record


class Storage:
    """`count` records of one type (`heads`), with an array `[record, slot]` for each `Rows` field.

    It owns everything that its links point to, so they stay valid as long as it lives.
    """

    def __init__(self, declaration: type, count: int, capacities: Mapping[str, int]) -> None:
        self.heads: NDArray[Any] = np.zeros(count, dtype_of(declaration))
        self.arrays: dict[str, NDArray[Any]] = {}
        self._links: dict[str, NDArray[Any]] = {}
        self._targets: dict[str, NDArray[Any] | Storage] = {}
        for name, link, hint in _links_in(declaration, self.heads):
            self._links[name] = link
            if get_origin(hint) is Rows:
                shape = (count, capacities.get(name, 0))
                self.replace(name, np.zeros(shape, dtype_of(get_args(hint)[0])))

    @classmethod
    def single(cls, declaration: type, **values: Any) -> "Storage":
        """One record, filled from numbers, sequences for its `Rows` and storages for its `Ref`s."""
        storage = cls(declaration, 1, {})
        for name, value in values.items():
            if name in storage.arrays:
                storage.replace(name, np.asarray(value, storage.arrays[name].dtype).reshape(1, -1))
            elif name in storage._links:
                storage.point(name, value)
            else:
                storage.heads[name] = value
        return storage

    def __reduce__(self) -> NoReturn:
        raise TypeError("a copy of a Storage would point into the original; copy its owner")

    @property
    def first(self) -> Any:
        """The first record, as a kernel's argument."""
        return self.heads[0]

    def replace(self, name: str, array: NDArray[Any]) -> None:
        """Give each record its row of `array`."""
        self.arrays[name] = np.ascontiguousarray(array)
        _link_rows(self._links[name], self.arrays[name])

    def point(self, name: str, target: "NDArray[Any] | Storage") -> None:
        """Point a `Ref` at a record that all share, or at one record each."""
        self._targets[name] = target
        records = target.heads if isinstance(target, Storage) else target
        _link_rows(self._links[name], records.reshape(-1, 1))

    def overwrite(self, heads: NDArray[Any], arrays: Mapping[str, NDArray[Any]]) -> None:
        """Copy in another storage's contents, and relink them to this storage's own arrays."""
        self.heads[:] = heads
        for name, array in arrays.items():
            self.replace(name, array.copy())
        for name, target in self._targets.items():
            self.point(name, target)


def bytes_each(declaration: type, capacities: Mapping[str, int]) -> int:
    """The size in bytes of one record with its `Rows`."""
    heads = np.zeros(0, dtype_of(declaration))
    return heads.itemsize + sum(
        capacities.get(name, 0) * dtype_of(get_args(hint)[0]).itemsize
        for name, _, hint in _links_in(declaration, heads)
    )


def _links_in(declaration: type, heads: NDArray[Any]) -> Iterator[tuple[str, NDArray[Any], Any]]:
    for name, hint in fields_of(declaration).items():
        if is_record(hint):
            yield from _links_in(hint, heads[name])
        elif heads[name].dtype.names:
            yield name, heads[name], hint


def _link_rows(links: NDArray[Any], array: NDArray[Any]) -> None:
    rows, length = array.shape
    links["address"] = array.ctypes.data + np.arange(rows) * length * array.itemsize
    links["length"] = length
