"""The one place that holds numba's settings."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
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
        # numba watches only a kernel's own file, but also files its machine code under this name.
        source.__qualname__ += "_" + _stamp(Path(source.__code__.co_filename))
        try:
            return numba.njit(source, cache=True, **options)
        except RuntimeError:  # Neither the install nor the home folder can be written to.
            return numba.njit(source, **options)

    return compiled if function is None else compiled(function)


@cache
def _stamp(path: Path) -> str:
    """A hash of a module and of the `stats` modules that it imports, directly or not."""
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    imports = " ".join(re.findall(r"^from qtlviz\.stats(\.\w+| import .+)", source, re.MULTILINE))
    imported = [path.with_name(f"{name}.py") for name in re.findall(r"\w+", imports)]
    return hashlib.sha256("".join([source, *map(_stamp, imported)]).encode()).hexdigest()[:8]
