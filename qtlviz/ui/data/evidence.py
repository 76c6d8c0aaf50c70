"""The Data page's figures and tables, a section at a time."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from dash.development.base_component import Component

from qtlviz.analysis.checks.finding import MAP_FAULTS
from qtlviz.analysis.checks.identity import has_sexes
from qtlviz.analysis.checks.report import CrossCheck
from qtlviz.analysis.remedies import remedy
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import csv_button, figure_card, table_card
from qtlviz.ui.components import empty, grid, row
from qtlviz.ui.controls import link, search, select
from qtlviz.ui.data.findings import remedy_button
from qtlviz.ui.glossary import term
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View

_LINKED = "linked"
_MOST_LINKED = 6
_TRAITS_LISTED = 15
_TRAIT_HEADERS = {
    "trait": "Trait",
    "n": "Values",
    "distinct": "Distinct",
    "skewness": "Skewness",
    "outlier_count": "Outliers",
    "flags": "Flags",
}


def _figure(
    report: CrossCheck,
    what: str,
    title: Any,
    note: str,
    options: dict[str, Any] | None = None,
    height: int = 280,
    **card: Any,
) -> Component:
    figure = memo(report.plot, what, **options or {})
    return figure_card(what.replace(" ", "-"), title, figure, note=note, height=height, **card)


def _map(view: View, report: CrossCheck) -> list[Any]:
    names = report.cross.chromosomes
    involved = memo(_involved, report)
    choices = {"": "All"} | ({_LINKED: "Those in the findings"} if involved else {})
    choices |= {f"chr:{name}": name for name in names[:500]}
    chosen = view.get("data_chr", _LINKED)
    chosen = chosen if chosen in choices else ""
    shown = {"": (), _LINKED: involved}.get(chosen, (chosen.removeprefix("chr:"),))
    genetic_map = _figure(
        report,
        "map",
        "Genetic map",
        "A rung for each marker. Diamonds are markers that look wrong.",
        height=480,
        tools=[csv_button("markers", report.markers)],
    )
    linkage = _figure(
        report,
        "linkage",
        term("recombination_fraction", "Linkage"),
        "A sound map is one diagonal. A misplaced marker leaves a streak off it, and "
        "swapped alleles an orange one.",
        {"chromosomes": shown},
        height=480,
        tools=[select("Chromosome", choices, chosen, act(assign, "data_chr"))],
    )
    return [grid(genetic_map, linkage)]


def _involved(report: CrossCheck) -> tuple[str, ...]:
    """The chromosomes of the worst few markers, with those that they should move to."""
    names = []
    for finding in report.findings:
        if finding.kind in MAP_FAULTS:
            for case in finding.cases.head(_MOST_LINKED).to_dict("records"):
                names += [report.markers["chr"][case["name"]], case.get("chromosome")]
    return tuple(dict.fromkeys(filter(None, names)))[:_MOST_LINKED]


def _genotypes(view: View, report: CrossCheck) -> list[Any]:
    by_individual = "The share of markers without a call."
    by_marker = "The share of individuals without a call."
    pattern = "Colour marks them. A block is a failed plate, or selective genotyping."
    ratios = "Each marker's genotype counts against Mendel's ratios, with the genome-wide 1% line."
    return [
        grid(
            _figure(report, "missing individuals", "Missing by individual", by_individual),
            _figure(report, "missing markers", "Missing by marker", by_marker),
        ),
        grid(
            _figure(report, "missing genotypes", "Where calls are missing", pattern),
            _figure(report, "segregation", term("distortion", "Segregation distortion"), ratios),
        ),
    ]


def _individuals(view: View, report: CrossCheck) -> list[Any]:
    table = [csv_button("individuals", report.individuals)]
    fewest = "The fewest that explain each individual's calls. Errors add false ones."
    pairs = "Siblings form one hump. Copies of one sample stand apart on the right."
    cards = [
        _figure(report, "crossovers", term("crossover", "Crossovers"), fewest, tools=table),
        _figure(report, "duplicates", "Likeness of every pair", pairs),
    ]
    single = "A male has no AB call on the X, and a female no BB (or no AA in a reverse cross)."
    sex = _figure(report, "sex", "Sex and the X", single) if has_sexes(report.cross) else None
    return [grid(*cards), sex]


def _traits(view: View, report: CrossCheck) -> list[Any]:
    names = memo(getattr, report.traits, "index")
    if not len(names):
        return [empty("This cross has no traits", "Add a table of them above.")]
    trait = next(n for n in (view.get("data_trait"), view.settings.trait, names[0]) if n in names)
    shape = report.traits.loc[trait]
    fixes = [
        remedy_button(view, label, remedy(verb, [trait]))
        for flag, verb, label in (
            ("outliers", "blank-outliers", "Set its outliers aside"),
            ("spike", "blank-spike", "Set its spike aside"),
        )
        if shape[flag] and shape["numeric"]
    ]
    scan = view.set(page="scan", trait=trait, locus=None, transform=None)
    cards = [
        _figure(
            report,
            "trait",
            "Distribution",
            f"{shape['n']:,} values, with a skewness of {shape['skewness']:.1f}. "
            + view.cross.descriptions.get(trait, ""),
            {"trait": trait},
            height=340,
            tools=[
                search(
                    "Trait to look at", names, trait, act(assign, "data_trait"), about=view.cross
                )
            ],
            footer=row(*fixes, link("Scan this trait", scan, "plain")),
        )
    ]
    if len(names) > 1:
        note = "Rank correlations of this trait and those most like it."
        options = {"trait": trait}
        cards.append(_figure(report, "correlations", "Related traits", note, options, height=380))
    listing = table_card(
        "traits",
        "Every trait",
        memo(_flagged_first, report.traits),
        headers=_TRAIT_HEADERS,
        formats={"skewness": ".1f"},
        on_row=lambda record: act(assign, "data_trait", record["trait"]),
        selected=lambda record: record["trait"] == trait,
        most=_TRAITS_LISTED,
        note="Those with outliers or a spike come first, the most skewed on top.",
    )
    return [grid(*cards, columns=" ".join(["1fr"] * len(cards))), listing]


def _flagged_first(traits: pd.DataFrame) -> pd.DataFrame:
    traits = traits.sort_values("skewness", key=abs, ascending=False, kind="stable")
    order = (~(traits["outliers"] | traits["spike"])).argsort(kind="stable")
    return traits.iloc[order].rename_axis("trait").reset_index()


SECTIONS: dict[str, tuple[str, Callable[[View, CrossCheck], list[Any]]]] = {
    "map": ("Map and linkage", _map),
    "genotypes": ("Missing calls and segregation", _genotypes),
    "individuals": ("Individuals", _individuals),
    "traits": ("Traits", _traits),
}
