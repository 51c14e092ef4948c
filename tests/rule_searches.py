"""Ways to make one part of the search for a table's best rule do all the work."""

from dataclasses import replace

from pyconcept.solver.strategy import copy_programs
from pyconcept.tables.best_rule.branch_and_bound import BranchAndBound
from pyconcept.tables.best_rule.language import TableLanguage
from pyconcept.tables.best_rule.schedule import Schedule


def tune(monkeypatch, **changes):
    monkeypatch.setattr(TableLanguage, "tuning", replace(TableLanguage.tuning, **changes))


def stall(monkeypatch, after_steps=0):
    """Branch and bound goes on for so many steps, and then only wastes its turns."""
    explore = BranchAndBound.explore

    def stalled(search):
        end, nodes = search.effort.spent + after_steps, explore(search)
        while search.effort.spent < end:
            if next(nodes, "ended"):
                return
        while True:
            search.effort.spend(10**6)
            yield

    monkeypatch.setattr(BranchAndBound, "explore", stalled)


def only_clingo(monkeypatch):
    stall(monkeypatch)
    monkeypatch.setattr(BranchAndBound, "dive", lambda _: None)
    monkeypatch.setattr(Schedule, "_climbing", lambda _: iter(()))
    monkeypatch.setattr(Schedule, "_deepening", lambda _: iter(()))


def only_grids(monkeypatch, rng):
    """With so few bins, even a small table takes several zooms."""
    stall(monkeypatch)
    monkeypatch.setattr(BranchAndBound, "dive", lambda _: None)
    monkeypatch.setattr(Schedule, "_climbing", lambda _: iter(()))
    monkeypatch.setattr("pyconcept.search.distinct.DistinctRules._draft", lambda _: None)
    bins = {name: (rng.choice([2, 4, 16]),) * 3 for name in ("first_bins", "later_bins")}
    tune(monkeypatch, max_choices=-1, grid_rows=0, least_tail=rng.choice([1, 20]), **bins)


def edited(folder, *names):
    """Copy the programs, and add a comment to some, which turns off the shortcuts about them."""
    copy_programs(folder)
    for name in names:
        with (folder / f"{name}.lp").open("a") as file:
            file.write("% edited\n")
    return folder
