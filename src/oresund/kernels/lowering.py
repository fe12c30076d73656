"""Indexing with no test of the index's sign."""

from typing import Any

from numba import types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


class _Lower(Lower):  # type: ignore[misc]
    """Oresund's own kernels never index from the end. With bounds checks on, that is an error."""

    def lower_getitem(self, result: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        return super().lower_getitem(result, expr, array, index, self._unsigned(signature))

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(array, index, value, self._unsigned(signature))

    def _unsigned(self, signature: Any) -> Any:
        array, index, *rest = signature.args
        if not isinstance(array, types.Array) or not self.fndesc.modname.startswith("oresund."):
            return signature
        if isinstance(index, types.Integer):
            index = types.uintp
        elif isinstance(index, types.BaseTuple) and all(
            isinstance(i, types.Integer) for i in index
        ):
            index = types.UniTuple(types.uintp, len(index))
        return signature.replace(args=(array, index, *rest))


@register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(NativeLowering):  # type: ignore[misc]
    """The pass that uses it."""

    _name = "oresund_lowering"
    lowering_class = _Lower
