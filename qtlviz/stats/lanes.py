"""A kernel type that holds one number for each of several individuals, in vector registers.

A likelihood is written once in terms of `Lanes`, and runs in float32 or float64 as
its arrays dictate: a plain number next to a `Lanes` takes its precision. LLVM lowers the
operations to whatever vector instructions the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

BYTES = 128
"""The usual size of a `Lanes`. Several registers, so that one works while the others wait."""
NARROW_BYTES = BYTES if "+avx512f" in get_host_cpu_features() else 32
"""The size for a loop that keeps eight sums, which then fill half of the processor's registers."""

_CONTRACT = ("contract",)
# Its annotations count the typing context as an argument, which callers do not pass.
intrinsic: Any = extending.intrinsic


class Lanes(types.Type):
    """`size` bytes of float32 or float64."""

    def __init__(self, dtype: types.Float, size: int) -> None:
        self.dtype = dtype
        self.count = 8 * size // dtype.bitwidth
        super().__init__(f"Lanes({dtype} x {self.count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: Lanes) -> Any:
    """`value` itself if it is a `Lanes`, or else a copy of the number in every lane."""
    if given == lanes:
        return value
    blank = context.get_value_type(lanes)(None)
    number = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), lanes.count)(None))


def _define(operators: tuple[Callable[..., Any], ...], emit: Callable[..., Any]) -> None:
    """Give a binary operator its meaning between lanes, or between lanes and a number."""

    def generic(_: Any, operands: tuple[Any, ...], __: Any) -> Any:
        found = [operand for operand in operands if isinstance(operand, Lanes)]
        return found[0](*operands) if found else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *p, signature.return_type) for p in pairs))

    for function in operators:
        infer_global(function)(type("LanesOperator", (AbstractTemplate,), {"generic": generic}))
        for operands in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
            lower_builtin(function, *operands)(lower)


_define((operator.add, operator.iadd), lambda builder, a, b: builder.fadd(a, b, flags=_CONTRACT))
_define((operator.sub, operator.isub), lambda builder, a, b: builder.fsub(a, b, flags=_CONTRACT))
_define((operator.mul, operator.imul), lambda builder, a, b: builder.fmul(a, b, flags=_CONTRACT))
_define((operator.truediv,), lambda builder, a, b: builder.fdiv(a, b))


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> Any:
    kind = signature.args[0]
    table = context.make_array(kind)(context, builder, values[0])
    row, start = (context.cast(builder, values[i], signature.args[i], types.intp) for i in (1, 2))
    pointer = cgutils.get_item_pointer(context, builder, kind, table, [row, start])
    return builder.bitcast(pointer, context.get_value_type(lanes).as_pointer())


def sized(size: int) -> tuple[Any, Any, Any]:
    """`load`, `zeros` and `width` for lanes of so many bytes."""

    def load(_: Any, table: Any, row: Any, start: Any) -> Any:
        """The lanes that begin at `table[row, start]`. The row must be long enough for them."""
        lanes = Lanes(table.dtype, size)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return builder.load(_address(context, builder, signature, values, lanes), align=4)

        return lanes(table, row, start), emit

    def zeros(_: Any, table: Any) -> Any:
        """Zeros in the precision of `table`."""
        lanes = Lanes(table.dtype, size)
        return lanes(table), lambda context, *_: context.get_value_type(lanes)(None)

    def width(_: Any, table: Any) -> Any:
        """How many of `table`'s numbers one `Lanes` holds."""
        count = Lanes(table.dtype, size).count
        return types.intp(table), lambda context, *_: context.get_constant(types.intp, count)

    return intrinsic(load), intrinsic(zeros), intrinsic(width)


load, zeros, width = sized(BYTES)


@intrinsic
def store(_: Any, table: Any, row: Any, start: Any, lanes: Any) -> Any:
    """Write `lanes` from `table[row, start]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values, lanes), align=4)

    return (types.none(table, row, start, lanes), emit) if lanes.dtype == table.dtype else None


@intrinsic
def if_positive(_: Any, test: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `test` is above zero, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        options = (_spread(context, builder, values[i], signature.args[i], test) for i in (1, 2))
        return builder.select(builder.fcmp_ordered(">", values[0], values[0].type(None)), *options)

    return test(test, then, otherwise), emit


def _fold(builder: Any, vector: Any, combine: Callable[..., Any], down_to: int = 1) -> Any:
    """Combine the two halves of a vector until `down_to` lanes are left."""
    while (half := vector.type.count // 2) >= down_to:
        index = ir.VectorType(ir.IntType(32), half)
        halves = (index(list(range(start, start + half))) for start in (0, half))
        vector = combine(*(builder.shuffle_vector(vector, vector, part) for part in halves))
    return vector


def _reduction(instruction: str, narrow_until: int) -> Any:
    def reduce(_: Any, lanes: Any) -> Any:
        def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
            combine = getattr(builder, instruction)
            vector = _fold(builder, values[0], combine, narrow_until)
            if lanes.dtype != types.float64:
                vector = builder.fpext(vector, ir.VectorType(ir.DoubleType(), narrow_until))
            return builder.extract_element(_fold(builder, vector, combine), ir.IntType(32)(0))

        return types.float64(lanes), emit

    return intrinsic(reduce)


total = _reduction("fadd", 4)
"""The sum over lanes, as a float64."""
product = _reduction("fmul", 8)
"""The product over lanes, as a float64. Any four lanes' product must fit their own precision."""


@intrinsic
def exp(_: Any, lanes: Any) -> Any:
    """e^x = 2^k e^r, with k the integer nearest x / ln 2 and a Taylor series for e^r.

    x is held within 50 of zero, which keeps products of the result clear of slow subnormals.
    """
    bits = lanes.dtype.bitwidth
    mantissa, bias, degree = (23, 127, 6) if bits == 32 else (52, 1023, 11)

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        real, whole = values[0].type, ir.VectorType(ir.IntType(bits), lanes.count)

        def times_plus(a: Any, b: Any, c: Any) -> Any:
            return builder.fadd(builder.fmul(a, b, flags=_CONTRACT), c, flags=_CONTRACT)

        x = builder.select(
            builder.fcmp_ordered("<", values[0], real(-50.0)), real(-50.0), values[0]
        )
        x = builder.select(builder.fcmp_ordered(">", x, real(50.0)), real(50.0), x)
        # Adding this rounds to an integer, and leaves k plus the exponent's bias in the low bits.
        rounder = real(1.5 * 2.0**mantissa + bias)
        rounded = times_plus(x, real(1 / math.log(2)), rounder)
        r = times_plus(builder.fsub(rounded, rounder), real(-math.log(2)), x)
        series = real(1 / math.factorial(degree))
        for power in reversed(range(degree)):
            series = times_plus(series, r, real(1 / math.factorial(power)))
        two_to_k = builder.shl(builder.bitcast(rounded, whole), whole(mantissa))
        return builder.fmul(series, builder.bitcast(two_to_k, real))

    return lanes(lanes), emit
