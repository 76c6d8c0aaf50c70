"""Actions: the functions through which a control changes the view.

A control carries `act(function, *args)`. When it is used, the server calls
`function(view, *args)`, with the control's value as a last argument if it has one, on the tab's
latest view. So quick clicks add up, however far the page lags behind them. An action that raises
`InputError` leaves the view as it was, and its message is shown.

The arguments come back from the browser, so treat them as you would a user's input.
"""

import json
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlencode

from qtlviz.errors import InputError
from qtlviz.ui import registry
from qtlviz.ui.view import View

Function = TypeVar("Function", bound=Callable[..., View])

_ACTIONS: dict[str, Callable[..., View]] = {}


def action(function: Function) -> Function:
    """Let the browser call `function(view, *args) -> View`."""
    _ACTIONS[_name(function)] = function
    return function


def act(function: Callable[..., View], *args: Any) -> str:
    """What a control carries in order to call an action. `args` must be fit for JSON."""
    return json.dumps([_name(function), *args])


def perform(view: View, name: str, *args: Any) -> View:
    """The view after an action that a browser asked for."""
    if name not in _ACTIONS:
        # A tab that outlived a restart can name an action of a page not yet imported.
        registry.import_all()
    if name not in _ACTIONS:
        raise InputError("This page is out of date. Reload it.")
    return _ACTIONS[name](view, *args)


def _name(function: Callable[..., View]) -> str:
    return f"{function.__module__.removeprefix('qtlviz.ui.')}.{function.__name__}"


@action
def assign(view: View, name: str, value: Any) -> View:
    """Set one field of the view, one setting, or one extra."""
    return view.set(**{name: value})


@action
def follow(view: View, origin: str, target: str) -> View:
    """Follow a link made for the view `origin`, keeping whatever has changed since."""
    now, before, after = (parse_qs(q, True) for q in (view.query(), origin, target))
    if now.get("cross") != after.get("cross"):
        return View.parse(target)
    for name in before.keys() | after.keys():
        if before.get(name) != after.get(name):
            now[name] = after.get(name, [])
    return View.parse(urlencode(now, doseq=True))


@action
def close_dialog(view: View) -> View:
    return view.without_dialog()
