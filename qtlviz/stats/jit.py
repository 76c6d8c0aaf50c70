"""The one place that holds numba's settings."""

from collections.abc import Callable
from typing import Any, TypeVar, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough for sums to vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, fastmath: bool = False, inline: bool = False) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, fastmath: bool = False, inline: bool = False) -> Any:
    """Compile a function on first use, to run without the GIL, and keep the machine code."""
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": _FAST_MATH if fastmath else False,
        "forceinline": inline,
        "no_cfunc_wrapper": True,
    }

    def compiled(source: Any) -> Any:
        try:
            return numba.njit(source, cache=True, **options)
        except RuntimeError:  # Neither the install nor the home folder can be written to.
            return numba.njit(source, **options)

    return compiled if function is None else compiled(function)
