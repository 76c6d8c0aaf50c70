"""Remembering what a page has drawn, since it is drawn again on every change."""

import dataclasses
import threading
import weakref
from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

_SIZE = 160
_values: dict[Hashable, Any] = {}
_lock = threading.Lock()


def memo(
    function: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Value:
    """`function(*args, **kwargs)`, reused while the arguments are the same. Do not change it.

    Plain values are compared by value; crosses, results, tables and figures by identity.
    """
    key = (_token(function), _token(args), _token(kwargs))
    with _lock:
        if key in _values:
            _values[key] = _values.pop(key)
            return _values[key]
    value = function(*args, **kwargs)
    with _lock:
        _values[key] = value
        if len(_values) > _SIZE:
            del _values[next(iter(_values))]
    return value


class _Same:
    """Equal for the same live object, which it does not keep alive: a result can be large."""

    def __init__(self, target: object) -> None:
        self._reference = weakref.ref(target)
        self._hash = id(target)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        target = self._reference()
        return isinstance(other, _Same) and target is not None and target is other._reference()


def _token(value: Any) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(map(_token, value))
    if isinstance(value, dict):
        return tuple((key, _token(part)) for key, part in value.items())
    if isinstance(value, MethodType):
        return value.__func__, _token(value.__self__)
    if type(value).__hash__ in (None, object.__hash__) and value is not None:
        return _Same(value)
    if dataclasses.is_dataclass(value):
        try:
            hash(value)
        except TypeError:
            return _Same(value)
    return value
