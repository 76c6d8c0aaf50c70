"""The table of covariates, with a toggle for each place in the model."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from qtlviz.analysis import covariates as cov
from qtlviz.analysis.group_columns import group_columns
from qtlviz.analysis.traits import trait_columns
from qtlviz.cross.cross import Cross
from qtlviz.ui.actions import act, action
from qtlviz.ui.controls import button, search, switch, toggle
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View

_ROLES = {
    "mean": ("Mean", "in the mean"),
    "variance": ("Var", "in the variance"),
    "interactive": ("×QTL", "interacting with the QTL"),
}
_ROLES_OF = {"slm": ("mean", "interactive"), "dglm": tuple(_ROLES), "lcqtl": ("mean",)}
_OFFERED = 5


def _roles(view: View) -> dict[str, tuple[str, ...]]:
    return dict(zip(_ROLES, cov.covariate_names(view.cross, view.settings), strict=True))


def _with_roles(view: View, roles: dict[str, tuple[str, ...]]) -> View:
    """Defaults stay defaults, so that toggling twice comes back to the same, cached, scan."""
    mean, variance, interactive = (
        tuple(sorted(set(names), key=lambda name: (name != cov.SEX, name)))
        for names in roles.values()
    )
    usual = cov.default_covariates(view.cross, view.settings.trait)
    follows = view.settings.method != "dglm" or variance == mean
    used = {*mean, *(() if follows else variance)}
    return view.set(
        covariates=None if mean == usual else mean,
        variance_covariates=None if follows else variance,
        interactive=interactive,
        categorical=[name for name in view.settings.categorical if name in used],
    )


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


@action
def flip(view: View, name: str, role: str) -> View:
    roles = _roles(view)
    if name not in roles[role]:
        roles[role] += (name,)
        roles["mean"] += (name,) if role == "interactive" else ()
    else:
        for place in (role, "interactive") if role == "mean" else (role,):
            roles[place] = _without(roles[place], name)
    return _with_roles(view, roles)


@action
def add_covariate(view: View, name: str) -> View:
    """Put a column or a marker in the mean and, for the DGLM, in the variance."""
    roles = _roles(view)
    for role in ("mean", "variance"):
        roles[role] += (cov.canonical(view.cross, name),)
    return _with_roles(view, roles)


@action
def remove_covariate(view: View, name: str) -> View:
    name = cov.canonical(view.cross, name)
    return _with_roles(view, {role: _without(names, name) for role, names in _roles(view).items()})


@action
def treat_as_groups(view: View, name: str, wanted: bool) -> View:
    others = _without(view.settings.categorical, name)
    return view.set(categorical=sorted([*others, name]) if wanted else others)


def covariate_table(view: View) -> Component:
    cross, roles = view.cross, _roles(view)
    shown = _ROLES_OF[view.settings.method]
    used = list(dict.fromkeys(roles["mean"] + roles["variance"]))
    offered = [
        name for name in memo(group_columns, cross)[:_OFFERED] if name != view.settings.trait
    ]

    terms = {"mean": "mean_covariate", "variance": "variance_covariate"}
    heads = [html.Th(term(terms.get(role, role), _ROLES[role][0])) for role in shown]
    rows = [html.Tr([html.Th(term("covariate", "Covariates"), className="label"), *heads])]
    for name in dict.fromkeys([*offered, *used]):
        cells = [
            toggle("", name in roles[role], act(flip, name, role), name=f"{name} {_ROLES[role][1]}")
            for role in shown
        ]
        rows.append(html.Tr([html.Td(name, title=name), *map(html.Td, cells)]))
        if name in used and (coding := _coding(view, name)):
            rows.append(html.Tr(html.Td(coding, colSpan=len(shown) + 1), className="coding"))
    adding = search(
        "Add a covariate",
        memo(_columns_and_markers, cross),
        None,
        act(add_covariate),
        placeholder="Add a column or marker",
    )
    return html.Div(
        [html.Table(html.Tbody(rows), className="covariates"), adding], className="field"
    )


def _coding(view: View, name: str) -> Any:
    """For whole numbers that repeat, the choice between an amount and groups."""
    cross = view.cross
    if name not in cross.phenotypes.columns or not memo(_may_be_groups, cross, name):
        return None
    chosen = name in view.settings.categorical
    if not chosen and name in trait_columns(cross).left_out:
        accept = button("Treat as groups", act(treat_as_groups, name, True), "quiet")
        return html.Div(["These numbers look like labels. ", accept], className="hint")
    return switch("Numbers are groups", chosen, act(treat_as_groups, name))


def _may_be_groups(cross: Cross, name: str) -> bool:
    values = cross.column(name).dropna()
    return (
        values.dtype.kind in "fiu" and 2 < values.nunique() <= len(values) // 2 and _whole(values)
    )


def _whole(values: pd.Series) -> bool:
    return bool((values % 1 == 0).all())


def _columns_and_markers(cross: Cross) -> pd.Index:
    return cross.phenotypes.columns.append(cross.markers.index).unique()
