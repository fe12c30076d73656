"""Where kernels differ from plain Numba: integers wrap on overflow, and indexing is branchless."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.compiler_machinery import register_pass
from numba.core.ir import Global
from numba.core.ir_utils import get_definition, guard
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering


def _holds_numbers(kind: Any) -> bool:
    return isinstance(kind, types.UniTuple) and (
        isinstance(kind.dtype, types.Number) or _holds_numbers(kind.dtype)
    )


class _Lower(Lower):  # type: ignore[misc]
    """Oresund's own kernels use no negative indices. With bounds checks on, one is an error."""

    def lower_getitem(self, result: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        source = guard(get_definition, self.func_ir, array)
        if self._is_oresund() and isinstance(source, Global) and _holds_numbers(signature.args[0]):
            return self._look_up(source.value, index, signature)
        return super().lower_getitem(result, expr, array, index, self._unsigned(signature))

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(array, index, value, self._unsigned(signature))

    def post_lower(self) -> None:
        """Drop LLVM's "no signed wrap" flags, since hashes and random generators do overflow."""
        for block in self.function.blocks:
            for instruction in block.instructions:
                instruction.flags = [flag for flag in instruction.flags if flag != "nsw"]
        super().post_lower()

    def _is_oresund(self) -> bool:
        return bool(self.fndesc.modname.startswith("oresund."))

    def _look_up(self, entries: tuple[Any, ...], index: Any, signature: Any) -> Any:
        """Index a constant tuple as a table. Numba would emit a switch, which mispredicts often."""
        context, builder = self.context, self.builder
        constant = context.get_value_type(signature.args[0])(entries)
        name = builder.module.get_unique_name("table")
        table = cgutils.global_constant(builder, name, constant)
        at = context.cast(builder, self.loadvar(index.name), self.typeof(index.name), types.intp)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, at, at.type(len(entries)))
        return builder.load(builder.gep(table, [at.type(0), at]))

    def _unsigned(self, signature: Any) -> Any:
        array, index, *rest = signature.args
        if not isinstance(array, types.Array) or not self._is_oresund():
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
    """The compiler pass that lowers with `_Lower`."""

    _name = "oresund_lowering"
    lowering_class = _Lower
