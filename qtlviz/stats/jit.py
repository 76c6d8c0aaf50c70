"""The one place that holds numba's settings."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core.caching import FunctionCache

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
        dispatcher = numba.njit(source, **options)
        # It is refused where neither the install nor the home folder can be written to.
        with suppress(RuntimeError):
            dispatcher._cache = _ForgivingCache(source)
        return dispatcher

    return compiled if function is None else compiled(function)


class _ForgivingCache(FunctionCache):
    """What `cache=True` installs, except that a damaged file or a full disk only costs time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


@cache
def _stamp(path: Path) -> str:
    """A hash of a module and of the `stats` modules that it imports, directly or not."""
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    imports = " ".join(re.findall(r"^from qtlviz\.stats(\.\w+| import .+)", source, re.MULTILINE))
    imported = [path.with_name(f"{name}.py") for name in re.findall(r"\w+", imports)]
    return hashlib.sha256("".join([source, *map(_stamp, imported)]).encode()).hexdigest()[:8]
