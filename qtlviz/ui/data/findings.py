"""The findings with their remedies, and the remedies already made, each with its Undo."""

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.checks.finding import MAP_FAULTS, Finding
from qtlviz.analysis.remedies import describe, shortened
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.ui.actions import act, action, assign
from qtlviz.ui.cards import card, csv_button
from qtlviz.ui.components import badge, disclosure, notice
from qtlviz.ui.controls import attributes, button, link
from qtlviz.ui.memo import memo
from qtlviz.ui.view import View

_BUTTONS = {
    "drop-individuals": "Leave out",
    "drop-markers": "Leave out",
    "swap-alleles": "Swap back",
    "move-markers": "Move",
    "set-sex": "Correct",
    "blank-outliers": "Set outliers aside",
    "blank-spike": "Set spike aside",
}
_EVIDENCE = {
    **dict.fromkeys(MAP_FAULTS, "map"),
    **dict.fromkeys(("sex", "duplicates", "crossovers"), "individuals"),
    **dict.fromkeys(("outliers", "spike"), "traits"),
}
_CASES_SHOWN = 20
_LONGEST_QUERY = 50_000
"""The server takes a request line of 65,536 bytes, and a reload must fit in one."""


@action
def apply(view: View, remedy: str, made: int) -> View:
    """`made` is how many remedies the page showed, so that a double click counts once."""
    if remedy in view.remedies[made:]:
        return view
    changed = view.set(remedies=[*view.remedies, remedy])
    if len(changed.query()) > _LONGEST_QUERY:
        raise InputError(
            "The page's address cannot hold any more remedies. Download the cross as it is now, "
            "and open that file to carry on."
        )
    return _consistent(changed)


@action
def undo(view: View, index: int, remedy: str) -> View:
    kept = [text for place, text in enumerate(view.remedies) if (place, text) != (index, remedy)]
    return view.set(remedies=kept)


def _consistent(view: View) -> View:
    """An individual that has left the cross need no longer be excluded from scans."""
    ids = view.cross.ids
    return view.set(exclude=[name for name in view.settings.exclude if name in ids])


def remedy_button(
    view: View, label: str, remedy: str, kind: str = "plain", name: str | None = None
) -> Component:
    text = shortened(remedy, _original(view))
    return button(label, act(apply, text, len(view.remedies)), kind, name=name)


def _original(view: View) -> Cross:
    return view.set(remedies=None).cross


def findings_card(view: View, findings: tuple[Finding, ...]) -> Component | None:
    items = [_finding(view, finding) for finding in findings]
    marks = attributes(aria_label="Findings")
    return html.Ul(items, className="card findings", **marks) if items else None


def _finding(view: View, finding: Finding) -> Component:
    count, label = len(finding.cases), _BUTTONS[finding.verb]
    section = _EVIDENCE.get(finding.kind, "genotypes")
    evidence = view.set(data=section, data_chr=None)
    if section == "traits":
        evidence = evidence.set(data_trait=finding.names[0])
    words = [html.P(finding.sentence), html.Small(finding.advice)]
    if count > 1:
        words.append(disclosure("One by one", _cases(view, finding)))
    whole = f"{label} ({finding.remedied:,})" if count > 1 else label
    tools = [
        html.Span(link("Evidence", evidence, "quiet"), **attributes(data_reveal="evidence")),
        remedy_button(view, whole, memo(_whole, finding, _original(view))),
    ]
    level = badge("Likely error", "error") if finding.serious else badge("Worth a look", "warning")
    parts = [level, html.Div(words, className="words"), html.Div(tools, className="tools")]
    return html.Li(parts, id=f"finding-{finding.kind}")


def _whole(finding: Finding, original: Cross) -> str:
    return shortened(finding.remedy, original)


def _cases(view: View, finding: Finding) -> Component:
    label, rows = _BUTTONS[finding.verb], []
    for i, case in enumerate(finding.cases.head(_CASES_SHOWN).itertuples()):
        one = finding.remedy_for(slice(i, i + 1))
        fix = remedy_button(view, label, one, "quiet", f"{label}: {case.name}")
        rows.append(html.Tr([html.Td(html.B(case.name)), html.Td(case.evidence), html.Td(fix)]))
    whole = csv_button(finding.kind, finding.cases, f"All {len(finding.cases):,} as CSV")
    return html.Div([html.Table(html.Tbody(rows)), whole], className="table")


def latest_change(view: View) -> Component | None:
    """Stands by the headline, since the finding that it remedied has just left the page."""
    if not view.remedies:
        return None
    last = len(view.remedies) - 1
    back = button("Undo", act(undo, last, view.remedies[last]))
    return notice([html.Span(memo(describe, view.remedies[last], _original(view))), back], "good")


def changes_card(view: View) -> Component | None:
    if len(view.remedies) < 2:
        return None
    items = []
    for index, remedy in enumerate(view.remedies):
        sentence = memo(describe, remedy, _original(view))
        back = button("Undo", act(undo, index, remedy), "quiet", name=f"Undo: {sentence}")
        items.append(html.Li([html.Span(sentence), back]))
    return card(
        "Changes made",
        html.Ol(items, className="changes"),
        note="Every page and all copied code use them. Your files are not changed.",
        tools=[button("Undo all", act(assign, "remedies", None), "quiet")],
    )
