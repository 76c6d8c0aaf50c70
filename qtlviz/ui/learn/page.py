"""The Learn page: five lessons on live simulations, and walks through published crosses."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from qtlviz.cross.lessons import DIALS
from qtlviz.ui.actions import act, assign
from qtlviz.ui.cards import card
from qtlviz.ui.components import disclosure, grid, guarded, row
from qtlviz.ui.controls import attributes, button, link, segmented, slider, switch
from qtlviz.ui.learn import walks
from qtlviz.ui.learn.evidence import evidence
from qtlviz.ui.learn.pieces import opening, prose, steps
from qtlviz.ui.learn.state import State, draw_again, opened, stage_of, take_step
from qtlviz.ui.learn.texts import LESSONS
from qtlviz.ui.view import View

_TABS = {name: f"{i}. {lesson.tab}" for i, (name, lesson) in enumerate(LESSONS.items(), 1)}
_TABS[walks.OVERVIEW] = "Real crosses"


def page(view: View) -> list[Any]:
    walking = view.get("lesson") in (walks.OVERVIEW, *walks.WALKS)
    current = walks.OVERVIEW if walking else State.of(view).name
    tabs = [
        link(label, opened(view, name), "tab", current=name == current)
        for name, label in _TABS.items()
    ]
    contents = html.Nav(tabs, className="contents", **attributes(aria_label="Lessons"))
    return [contents, *(walks.page(view) if walking else _lesson(view, State.of(view)))]


def _lesson(view: View, state: State) -> list[Any]:
    lesson = state.lesson
    stage = stage_of(view, len(lesson.steps))
    guide = card("Try this", steps(lesson.steps, stage, lambda step: act(take_step, step)))
    left = html.Div([guide, _dials(state)], className="stack")
    right = html.Div(guarded(evidence, state, height=620), className="stack")
    return [
        opening(lesson.question, lesson.introduction),
        html.Div([left, right], className="lesson"),
        _closing(view, state),
    ]


def _dials(state: State) -> Component:
    labels = {"n": "Mice", **state.lesson.labels}
    controls = []
    for name, value in state.dials:
        dial, on = DIALS[state.name][name], act(assign, name)
        shown = f"{value:.0%}" if name == "share" else ""
        controls.append(
            slider(labels[name], value, dial.low, dial.high, dial.step, on, shown=shown)
        )
    if state.lesson.scales:
        scales = segmented(
            "Scale", {None: "As measured", "log": "Log"}, state.scale, act(assign, "scale")
        )
        controls.append(scales)
    again = button("Draw again", act(draw_again), "primary")
    reveal = switch("Reveal the truth", state.revealed, act(assign, "reveal"))
    whole = View(f"lesson:{state.key}", state.settings)
    whole = whole.set(page="classes" if state.settings.method == "lcqtl" else "scan")
    onward = link("Open this cross in the dashboard →", whole)
    return card(f"Simulated cross, draw {state.draw}", row(again, reveal), *controls, onward)


def _closing(view: View, state: State) -> Component:
    question, answer = state.lesson.quiz
    following = list(_TABS)[list(_TABS).index(state.name) + 1]
    onward = link(f"Next: {_TABS[following]} →", opened(view, following), "plain")
    return grid(
        card("To take away", html.P(prose(state.lesson.moral)), row(onward)),
        card("Check yourself", html.P(question), disclosure("Show the answer", html.P(answer))),
    )
