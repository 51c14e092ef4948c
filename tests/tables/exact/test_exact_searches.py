"""The searches for rule sets and rule lists, on plain sets of rows, against brute force."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, product

import joblib
import numpy as np
import pytest
from set_oracle import best_list, list_cost, rule_sets

from pyconcept.core.effort import Effort
from pyconcept.search.term_matrix import TooLarge, term_pool
from pyconcept.spaces.rule_sets import near_best
from pyconcept.spaces.rule_sets.near_best import NearBestSearch
from pyconcept.tables.exact import iterative_deepening
from pyconcept.tables.exact.iterative_deepening import ListProblem, ListProof


def problem(seed, classes=2, conditions=5, rows=24):
    """Random conditions, labels and weights, and what each conjunction of up to two covers."""
    rng = random.Random(seed)
    size, density = rng.randint(rows // 3, rows), rng.choice([0.3, 0.5, 0.7])
    sets = [{r for r in range(size) if rng.random() < density} for _ in range(conditions)]
    labels = [rng.randrange(classes) for _ in range(size)]
    covers = {
        body: set(range(size)).intersection(*(sets[k] for k in body))
        for length in range(3)
        for body in combinations(range(conditions), length)
    }
    return sets, labels, covers


def pool_of(sets, labels, classes=2, weights=None, **options):
    by_class = np.eye(classes, dtype=int)[labels] * np.array(weights or [1] * len(labels))[:, None]
    bitsets = [sum(1 << row for row in rows) for rows in sets]
    return term_pool(bitsets, range(len(sets)), by_class, Effort(), max_conditions=2, **options)


def set_problem(sets, labels, most):
    pool = pool_of(sets, labels, target=0)
    return pool, NearBestSearch(pool.matrix, list(map(len, pool.forms)), most)


def tune(monkeypatch, module, **constants):
    monkeypatch.setattr(module, "TUNING", replace(module.TUNING, **constants))


def switch_off_beams(monkeypatch):
    tune(monkeypatch, iterative_deepening, first_beam=0, last_beam=0)
    monkeypatch.setattr(
        NearBestSearch, "guess", lambda self, _: int(self.matrix.weights[:, 0].sum())
    )


@pytest.fixture(params=["as tuned", "tiny batches"])
def batches(request, monkeypatch):
    """Small problems fit one batch, and the beam solves them; so take both away."""
    if request.param == "tiny batches":
        tune(monkeypatch, near_best, batch_cells=3 * 128, piece_size=3, kept_bytes=100)
        tune(monkeypatch, iterative_deepening, batch_cells=3 * 128)
        switch_off_beams(monkeypatch)


@pytest.mark.parametrize("seed", range(16))
def test_rule_sets_match_brute_force(seed, batches):
    sets, labels, covers = problem(seed)
    most, slack = 1 + seed % 4, seed % 3
    every = rule_sets(covers, {r for r, label in enumerate(labels) if label == 0}, most)
    least = min(every.values())
    members = {names: m for names, m in every.items() if m <= least + slack}
    pool, search = set_problem(sets, labels, most)
    census = search.near_best(slack, Effort())

    assert (search.fewest_mistakes(Effort()), census.max_mistakes) == (least, least + slack)
    assert census.by_mistakes == Counter(members.values())
    assert search.within(least + slack, Effort()).by_mistakes == census.by_mistakes
    listed = [
        (frozenset(names), mistakes)
        for terms, mistakes in census.best_first()
        for names in product(*(pool.forms[term] for term in terms))
    ]
    assert dict(listed) == members and len(listed) == census.count
    assert listed == sorted(listed, key=lambda one: (one[1], len(one[0])))

    lacking = [
        [sum(k not in s for s in pool.forms[t]) for k in range(5)] for t in census.used_terms
    ]
    lacking = np.array(lacking).reshape(-1, 5)
    without = [
        [m for names, m in members.items() if all(k not in n for n in names)] for k in range(5)
    ]
    assert census.count_having(lacking, Effort()) == list(map(len, without))
    assert census.fewest_mistakes_having(lacking, Effort()) == [
        min(w, default=None) for w in without
    ]


def test_counts_past_64_bits_are_exact():
    sets, labels, _ = problem(3)
    pool, small = set_problem(sets, labels, 3)
    each = 10**30 + 1
    census = NearBestSearch(pool.matrix, [each] * len(pool.matrix), 3).within(24, Effort())
    sizes = [len(terms) for terms, _ in small.within(24, Effort()).best_first()]
    assert census.count == sum(each**size for size in sizes)
    most = np.full((len(census.used_terms), 1), each - 2, object)
    assert census.count_having(most, Effort()) == [sum((each - 2) ** size for size in sizes)]
    assert len(census.sample(1, random.Random(0))[0][0]) == 3


def test_sets_are_drawn_in_proportion_to_their_forms():
    sets, labels, _ = problem(1)
    pool, _ = set_problem(sets, labels, 2)
    sizes = [1 + k % 3 for k in range(len(pool.matrix))]
    census = NearBestSearch(pool.matrix, sizes, 2).near_best(2, Effort())
    drawn = Counter(terms for terms, _ in census.sample(20_000, random.Random(0)))
    shares = {terms: np.prod([sizes[t] for t in terms]) for terms, _ in census.best_first()}
    assert len(shares) > 3 and drawn.keys() == shares.keys()
    for terms, share in shares.items():
        assert drawn[terms] / 20_000 == pytest.approx(share / census.count, abs=0.015)


def test_a_search_that_would_not_end_is_refused_at_once():
    sets, labels, _ = problem(0, conditions=40, rows=600)
    effort = Effort()
    with pytest.raises(TooLarge, match="would take roughly"):
        set_problem(sets, labels, 7)[1].near_best(20, effort)
    assert effort.spent < 10**7


@pytest.mark.parametrize("seed", range(20))
def test_the_optimal_list_matches_brute_force(seed, batches):
    classes, most = 2 + seed % 3 // 2 + seed % 5 // 4, min(3, 1 + seed % 6)
    sets, labels, covers = problem(seed, classes, conditions=4)
    rng = random.Random(seed)
    weights = [rng.choice([1, 1, 2, 5][: 1 + seed % 4]) for _ in labels]
    price = Fraction(seed % 7, 4)
    pool = pool_of(sets, labels, classes, weights)
    proof = ListProof(ListProblem(pool.matrix, price, most), Effort())
    proof.run()
    chosen = [covers[pool.forms[term][0]] for term in proof.best.terms]
    assert (proof.cost, len(chosen)) == best_list(covers.values(), labels, weights, price, most)
    assert proof.bound == proof.cost == list_cost(chosen, labels, weights, price)


def least_cost(covers, labels, price):
    """With no limit on the rules, by recursion on the rows that are left."""

    def mistakes(rows):
        return len(rows) - max(Counter(labels[row] for row in rows).values(), default=0)

    @cache
    def best(left):
        longer = (price + mistakes(left & c) + best(left - c) for c in covers.values() if left & c)
        return min([mistakes(left), *longer])

    return best(frozenset(range(len(labels))))


@pytest.mark.parametrize("seed", range(8))
def test_long_lists_and_their_bounds_are_right(seed, batches, monkeypatch):
    classes, price = 2 + seed % 4 // 3, Fraction(seed % 3, 3)
    sets, labels, covers = problem(seed, classes, conditions=5, rows=45)
    least, matrix = least_cost(covers, labels, price), pool_of(sets, labels, classes).matrix
    proof = ListProof(ListProblem(matrix, price), Effort())
    proof.run()
    assert proof.bound == proof.cost == least
    tune(monkeypatch, iterative_deepening, max_steps=30_000, estimate_error=1000)
    cut = ListProof(ListProblem(matrix, price), Effort())
    cut.run()
    assert cut.bound <= least <= cut.cost


def test_jobs_give_the_same_answers(monkeypatch):
    tune(monkeypatch, near_best, parallel_steps=0)
    tune(monkeypatch, iterative_deepening, parallel_steps=0)
    switch_off_beams(monkeypatch)
    sets, labels, _ = problem(2, conditions=18, rows=90)

    def answers(jobs):
        census = replace(set_problem(sets, labels, 3)[1], jobs=jobs).near_best(1, Effort())
        proof = ListProof(ListProblem(pool_of(sets, labels).matrix, Fraction(1), 3), Effort(), jobs)
        proof.run()
        return list(census.best_first()), census.sample(5, random.Random(0)), proof.best

    with joblib.parallel_config(backend="threading"):
        assert answers(3) == answers(1)
