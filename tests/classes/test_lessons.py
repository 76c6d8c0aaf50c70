"""What the lessons tell a student to expect must happen in most draws."""

import numpy as np
import pytest

import qtlviz as qv
from qtlviz.cross.lessons import DIALS
from qtlviz.ui.glossary import TERMS
from qtlviz.ui.learn.pieces import prose
from qtlviz.ui.learn.state import State
from qtlviz.ui.learn.texts import LESSONS
from qtlviz.ui.learn.walks import WALKS

DRAWS = range(1, 6)


def scanned(name, step, draw):
    changes = State(name, draw, ()).changes(step)
    state = State(name, draw, tuple((key, changes[key]) for key in DIALS[name]), changes["scale"])
    return qv.scan(state.simulation.cross, state.settings)


def found(result, test):
    peaks = result.peaks()
    return set(peaks.loc[peaks["test"] == test, "chr"])


CLAIMS = {
    ("threshold", 0): lambda r: "2" in found(r, "slm"),
    ("threshold", 1): lambda r: not found(r, "slm"),
    ("unequal_variance", 0): lambda r: "2" in found(r, "mqtl") - found(r, "slm"),
    ("variance_qtl", 1): lambda r: found(r, "vqtl") >= {"2", "4"},
    ("variance_qtl", 2): lambda r: found(r, "vqtl") & {"2", "4"} == {"2"},
    ("hidden_classes", 0): lambda r: r.has_classes and "2" not in found(r, "one_class"),
    ("skew", 0): lambda r: r.delta_aicc > 20 and r.verdict == "mixture_only",
}


@pytest.mark.parametrize(("name", "step"), CLAIMS)
def test_a_step_shows_what_it_says(name, step):
    held = [CLAIMS[name, step](scanned(name, step, draw)) for draw in DRAWS]
    assert sum(held) > len(held) / 2


def test_a_larger_sample_keeps_the_smaller_ones_mice():
    few, many = (qv.lesson("skew", 3, n=n).cross for n in (100, 400))
    np.testing.assert_array_equal(few.calls, many.calls[:100])
    np.testing.assert_array_equal(few.column("trait"), many.column("trait")[:100])


def test_a_dial_out_of_range_is_refused():
    with pytest.raises(qv.InputError, match="from 60 to 600"):
        qv.lesson("skew", n=10**9)


def test_every_marked_term_is_in_the_glossary():
    texts = [step.text for each in [*LESSONS.values(), *WALKS.values()] for step in each.steps]
    texts += [text for lesson in LESSONS.values() for text in (lesson.introduction, lesson.moral)]
    parts = [part for text in texts for part in prose(text)]
    assert not any("|" in part for part in parts if isinstance(part, str))
    tips = {getattr(part, "data-tip") for part in parts if not isinstance(part, str)}
    assert tips and tips <= set(TERMS.values())
