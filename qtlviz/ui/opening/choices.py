"""A control for each thing that the reader infers, by its `read_cross` keyword."""

from collections.abc import Mapping
from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.io.options import LABELS, MAP_UNITS, ROLES
from qtlviz.io.reading import FileRole, Reading
from qtlviz.ui.actions import act
from qtlviz.ui.controls import button, entry, select
from qtlviz.ui.opening.draft import choose, choose_part
from qtlviz.ui.sidebar import CROSS_TYPES

_LONGEST_MENU = 300
_MOST_CODES = 24
_MOST_FILES = 20


def controls(reading: Reading, options: dict[str, Any], files: list[str]) -> dict[str, Component]:
    """Those that apply to these files. `genotypes` and `roles` are each a group of controls."""
    asked = {problem.keyword for problem in reading.problems}

    def value(keyword: str) -> Any:
        return options.get(keyword, getattr(reading, keyword, None))

    def menu(label: str, keyword: str, choices: Mapping[Any, str], chosen: Any) -> Component:
        # A question starts unanswered, so that choosing the reader's own guess is an answer too.
        if chosen not in choices or (keyword in asked and keyword not in options):
            choices, chosen = {None: "Choose…", **choices}, None
        return select(label, choices, chosen, act(choose, keyword))

    def one_of(label: str, keyword: str, names: list[str], none: str = "None") -> Component:
        chosen: Any = False if value(keyword) is None else value(keyword)
        listed = dict.fromkeys([*names[:_LONGEST_MENU], *([] if chosen is False else [chosen])])
        choices: dict[Any, str] = {False: none} | {name: name or "(unnamed)" for name in listed}
        return menu(label, keyword, choices, chosen)

    def typed(label: str, keyword: str, text: Any, example: str) -> Component:
        return entry(label, text, act(choose, keyword), placeholder=f"such as {example}")

    units = {unit: unit for unit in MAP_UNITS} | {"estimate": "Estimate from the genotypes"}
    kind = reading.cross_type or options.get("cross_type")
    shown = {"cross_type": menu("Cross type", "cross_type", CROSS_TYPES, kind)}
    if kind == "bcsft" or "generations" in asked:
        scheme = _scheme(*reading.generations)
        shown["generations"] = typed("Breeding scheme", "cross_type", scheme, "F5, BC2 or BC1F4")
    shown |= {
        "id_column": one_of("ID column", "id_column", reading.columns, "None: number the rows"),
        "x_chr": one_of("X chromosome", "x_chr", reading.chromosomes),
        "sex": one_of("Sex column", "sex", reading.columns),
    }
    if value("sex") or "male" in asked:
        shown["male"] = typed("Males are coded", "male", value("male"), "M")
    shown["direction"] = one_of("Direction column", "direction", reading.columns)
    if value("direction") or "reverse" in asked:
        shown["reverse"] = typed("The reverse cross is coded", "reverse", value("reverse"), "1")
    shown |= {
        "map_units": menu("Map positions", "map_units", units, value("map_units")),
        "decimal": menu("Decimal mark", "decimal", {".": "Point", ",": "Comma"}, value("decimal")),
        "missing": typed("More missing codes", "missing", " ".join(value("missing") or ()), "-999"),
    }
    if "r_object" in asked or "r_object" in options:
        shown["r_object"] = typed("The R object to read", "r_object", value("r_object"), "cross1")
    if reading.codes:
        shown["genotypes"] = _codes(reading, "genotypes" in asked)
    if reading.files or "roles" in asked:
        shown["roles"] = _roles(reading, options.get("roles", {}), files)
    return shown


def _scheme(backcrosses: int, selfings: int) -> str:
    """As breeders write it, which `parse_cross_type` reads back."""
    if backcrosses:
        return f"BC{backcrosses}F{selfings + 1}"
    return f"F{selfings}" if selfings else ""


def _codes(reading: Reading, asked: bool) -> Component:
    codes = sorted(reading.codes, key=lambda code: -code.count)[:_MOST_CODES]
    total = max(sum(code.count for code in reading.codes), 1)
    tiles = []
    for code in sorted(codes, key=lambda code: _rank(code.label)):
        choices: dict[Any, str] = {} if code.label in LABELS else {code.label: "Choose…"}
        choices |= {label: label for label in sorted(LABELS, key=_rank)}
        on = act(choose_part, "genotypes", code.code)
        count = html.Small(f"{code.count:,} calls · {code.count / total:.1%}")
        bar = html.Div(className="share", style={"--share": code.count / total})
        label = f"Code '{code.code}'" if code.code else "Blank"
        tiles.append(html.Div([select(label, choices, code.label, on), bar, count]))
    rest = len(reading.codes) - len(codes)
    more: list[Component] = [html.Small(f"and {rest:,} rarer codes")] if rest else []
    labels = {code.code: code.label for code in codes}
    if asked and {*labels.values()} <= {*LABELS} and {*labels.values()} != {"missing"}:
        more.append(button("Read them as shown", act(choose, "genotypes", labels)))
    return html.Div([*tiles, *more], className="codes")


def _rank(label: str) -> int:
    return LABELS.index(label) if label in LABELS[1:] else len(LABELS)


def _roles(reading: Reading, chosen: dict[str, str], files: list[str]) -> Component:
    question = " ".join(p.message for p in reading.problems if p.keyword == "roles")
    found = {file.name: file for file in reading.files}
    found |= {name: FileRole(name, "") for name in files if name in question and name not in found}
    # A control file states the roles of the others.
    stated = any(file.role == "control" for file in reading.files)
    rows = []
    for file in list(found.values())[:_MOST_FILES]:
        role = chosen.get(file.name, "" if file.name in question else file.role)
        if not role or (role in ROLES and (not stated or file.name in chosen)):
            choices = {each: each.capitalize() for each in ROLES} | (
                {} if role else {"": "Choose…"}
            )
            what = select(file.name, choices, role, act(choose_part, "roles", file.name))
        else:
            what = html.Div([html.Span(file.name, className="label"), role], className="field")
        rows.append(html.Div([what, html.Small(file.detail)]))
    return html.Div(rows, className="roles")
