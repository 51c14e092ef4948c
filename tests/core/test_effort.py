"""Budgets of steps, and the user's clock."""

import pytest

from pyconcept.core.effort import Effort, OutOfTime
from pyconcept.errors import LimitError


def test_a_clock_replaces_the_steps_of_a_main_search():
    effort = Effort(60).allowing(10)
    effort.spend(1000)
    assert effort.spent == 1000


def test_a_side_search_keeps_its_steps_under_a_clock():
    with pytest.raises(LimitError, match="out of steps"):
        Effort(60).capped(10).spend(11)


def test_a_side_search_keeps_the_clock():
    with pytest.raises(OutOfTime):
        Effort(0).capped(10).spend(1)
