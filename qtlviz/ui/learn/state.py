"""Where a student is in a lesson, read from the view, and that lesson's cross."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from qtlviz.analysis.settings import Settings
from qtlviz.cross.lessons import DIALS, TRAIT, lesson
from qtlviz.cross.simulate import Simulation
from qtlviz.errors import InputError
from qtlviz.ui.actions import action
from qtlviz.ui.crosses import Source
from qtlviz.ui.learn.texts import LESSONS, Lesson
from qtlviz.ui.view import View

_LAST_DRAW = 10**6
_DIAL_NAMES = {name for dials in DIALS.values() for name in dials}


@dataclass(frozen=True)
class State:
    name: str
    draw: int
    dials: tuple[tuple[str, float], ...]
    scale: str | None = None
    revealed: bool = False

    @classmethod
    def of(cls, view: View) -> "State":
        """A lesson opens on its first step."""
        name = view.get("lesson") if view.get("lesson") in LESSONS else next(iter(LESSONS))
        first = LESSONS[name].steps[0].changes
        dials = tuple(
            (key, view.number(key, first.get(key, dial.default), dial.low, dial.high))
            for key, dial in DIALS[name].items()
        )
        scale = "log" if LESSONS[name].scales and view.get("scale") == "log" else None
        draw = int(view.number("draw", 1, 1, _LAST_DRAW))
        return cls(name, draw, dials, scale, view.get("reveal") == "True")

    @property
    def lesson(self) -> Lesson:
        return LESSONS[self.name]

    @property
    def key(self) -> str:
        """The cross's name among `LESSON_CROSSES`."""
        return ",".join([self.name, str(self.draw), *(f"{value:g}" for _, value in self.dials)])

    @property
    def simulation(self) -> Simulation:
        return _simulated(self.key)

    @property
    def settings(self) -> Settings:
        return Settings.from_dict(_opening(self.key) | {"transform": self.scale})

    def changes(self, step: int) -> dict[str, Any]:
        """Every dial and the scale, as a step sets them."""
        defaults = {key: dial.default for key, dial in DIALS[self.name].items()}
        return defaults | {"scale": None} | self.lesson.steps[step].changes


def opened(view: View, name: str) -> View:
    """The start of a lesson, or of a walk."""
    leftovers = [*_DIAL_NAMES, "scale", "reveal", "draw", "stage"]
    return view.set(lesson=name, **dict.fromkeys(leftovers))


def stage_of(view: View, count: int) -> int:
    """Which of `count` steps is open, from 0."""
    return int(view.number("stage", 1, 1, count)) - 1


@action
def take_step(view: View, step: int) -> View:
    state = State.of(view)
    step = int(step) % len(state.lesson.steps)
    return view.set(stage=step + 1, **state.changes(step))


@action
def draw_again(view: View) -> View:
    return view.set(draw=State.of(view).draw % _LAST_DRAW + 1)


@lru_cache(32)
def _simulated(key: str) -> Simulation:
    try:
        name, draw, *values = key.split(",")
        dials = dict(zip(DIALS[name], map(float, values), strict=True))
        simulation = lesson(name, int(draw), **dials)
    except (KeyError, ValueError) as error:
        raise InputError(f"There is no lesson cross '{key}'. Open one from Learn.") from error
    named = simulation.cross.replace(name=f"Lesson: {LESSONS[name].tab}, draw {int(draw)}")
    return Simulation(named, simulation.qtl, simulation.classes)


def _opening(key: str) -> dict[str, Any]:
    return {"trait": TRAIT, "step": 0, **LESSONS[key.partition(",")[0]].settings}


LESSON_CROSSES = Source(load=lambda key: _simulated(key).cross, opening=_opening)
