"""The findings with their remedies, and the remedies already made, each with its Undo."""

from dash import html
from dash.development.base_component import Component

from qtlviz.analysis.checks.finding import MAP_FAULTS, Finding
from qtlviz.analysis.remedies import describe, shortened
from qtlviz.cross.cross import Cross
from qtlviz.errors import InputError
from qtlviz.ui.actions import act, action
from qtlviz.ui.cards import card, csv_button
from qtlviz.ui.components import badge, disclosure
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
def apply(view: View, remedy: str) -> View:
    if remedy in view.remedies[-1:]:  # A double click would swap the alleles back again.
        return view
    changed = view.set(remedies=[*view.remedies, remedy])
    if len(changed.query()) > _LONGEST_QUERY:
        raise InputError(
            "The page's address cannot hold any more remedies. Download the cross as it is now, "
            "and open that file to carry on."
        )
    return _consistent(changed)


@action
def undo(view: View, remedy: str | None = None) -> View:
    """Undo one remedy, or all."""
    return view.set(remedies=[text for text in view.remedies if remedy not in (None, text)])


def _consistent(view: View) -> View:
    """An individual that has left the cross need no longer be excluded from scans."""
    ids = view.cross.ids
    return view.set(exclude=[name for name in view.settings.exclude if name in ids])


def remedy_button(view: View, label: str, remedy: str, kind: str, name: str | None) -> Component:
    text = memo(shortened, remedy, _original(view))
    return button(label, act(apply, text), kind, name=name)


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
    look = "primary" if finding.serious else "plain"
    tools = [
        html.Span(link("Evidence", evidence, "quiet"), **attributes(data_reveal="evidence")),
        remedy_button(view, whole, memo(getattr, finding, "remedy"), look, None),
    ]
    level = badge("Likely error", "error") if finding.serious else badge("Worth a look", "warning")
    parts = [level, html.Div(words, className="words"), html.Div(tools, className="tools")]
    return html.Li(parts, id=f"finding-{finding.kind}")


def _cases(view: View, finding: Finding) -> Component:
    label, rows = _BUTTONS[finding.verb], []
    for i, case in enumerate(finding.cases.head(_CASES_SHOWN).itertuples()):
        one = finding.remedy_for(slice(i, i + 1))
        fix = button(label, act(apply, one), "quiet", name=f"{label}: {case.name}")
        rows.append(html.Tr([html.Td(html.B(case.name)), html.Td(case.evidence), html.Td(fix)]))
    whole = csv_button(finding.kind, finding.cases, f"All {len(finding.cases):,} as CSV")
    return html.Div([html.Table(html.Tbody(rows)), whole], className="table")


def changes_card(view: View) -> Component | None:
    if not view.remedies:
        return None
    items = []
    for remedy in view.remedies:
        sentence = memo(describe, remedy, _original(view))
        back = button("Undo", act(undo, remedy), "quiet", name=f"Undo: {sentence}")
        items.append(html.Li([html.Span(sentence), back]))
    return card(
        "Changes made",
        html.Ol(items, className="changes"),
        note="Every page and all copied code use them. Your files are not changed.",
        tools=[button("Undo all", act(undo), "quiet")] if len(items) > 1 else [],
    )
