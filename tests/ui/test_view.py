import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qtlviz.analysis.settings import Settings
from qtlviz.errors import InputError
from qtlviz.ui.actions import follow, perform
from qtlviz.ui.view import View

NAME = st.text(st.characters(codec="utf-8"), min_size=1, max_size=8)
NAMES = st.lists(NAME, max_size=3)
VIEW = View("teaching:variance_qtl", Settings("activity"))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    trait=NAME,
    covariates=st.none() | NAMES,
    exclude=NAMES,
    overlay=NAMES,
    transform=st.sampled_from([None, "log", 0.25, -1.5]),
    error_prob=st.floats(0, 0.4),
    permutations=st.none() | st.integers(0, 5000),
    locus=st.none() | st.tuples(NAME, st.floats(-10, 1e4)),
    picked=st.none() | NAME,
)
def test_a_view_survives_its_url(**changes):
    view = VIEW.set(**changes)
    assert View.parse(view.query()) == view


def test_no_covariates_is_not_the_default():
    assert View.parse(VIEW.set(covariates=[]).query()).settings.covariates == ()
    assert View.parse(VIEW.query()).settings.covariates is None


def test_a_link_keeps_a_change_made_while_it_was_on_its_way():
    link = VIEW.set(page="data")
    changed = VIEW.set(covariates=[])
    assert follow(changed, VIEW.query(), link.query()) == changed.set(page="data")


@pytest.mark.parametrize(
    ("query", "cause"),
    [("step=-1", "step"), ("locus=6", "chromosome@cM"), ("method=best", "no method 'best'")],
)
def test_a_bad_url_names_its_fault(query, cause):
    with pytest.raises(InputError, match=cause):
        View.parse(f"{VIEW.query()}&{query}")


def test_only_registered_actions_can_be_called():
    with pytest.raises(InputError, match="out of date"):
        perform(VIEW, "crosses.forget")
