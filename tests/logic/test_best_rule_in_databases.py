"""The search for one rule starts from those of `learn`, which it is too slow to reach."""

import runpy

import pytest
from locations import ROOT

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate import prepare

SHOPS = runpy.run_path(ROOT / "benchmarks" / "shops.py")


@pytest.fixture
def shop(tmp_path, monkeypatch, tune):
    monkeypatch.setattr(prepare, "search_effort", lambda *_: Effort().allowing(300_000))
    tune(first_round=100_000, patience=100_000)
    path = SHOPS["write_database"](tmp_path / "shop.db", 1200, SHOPS["PLANTED"]["three tables, 7"])
    return pc.load(path, target="customers.good")


@pytest.mark.parametrize("options", [{}, {"top": 2, "distinct": True}])
def test_a_long_planted_rule_is_found_and_not_called_optimal(shop, options):
    found = pc.best_rule(shop, **options)
    assert (found.rule.correct, found.rule.wrong) == (len(shop.positives), 0)
    assert not found.optimal


def test_the_first_rules_keep_the_limits(shop):
    found = pc.best_rule(shop, max_conditions=3, min_coverage=120)
    assert len(found.rule.body) <= 3
    assert found.rule.correct + found.rule.wrong >= 120
