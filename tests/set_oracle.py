"""Rule sets and rule lists by brute force, over Python sets of rows."""

from fractions import Fraction
from itertools import combinations, permutations


def rule_sets(terms, positives, most):
    """Each set of up to `most` terms with none to spare, and its mistakes.

    `terms` maps a name to the rows that it covers.
    """
    found = {}
    for size in range(most + 1):
        for names in combinations(terms, size):
            others = [set().union(*(terms[o] for o in names if o != name)) for name in names]
            if all(terms[n] & positives - rest for n, rest in zip(names, others, strict=True)):
                found[frozenset(names)] = len(set().union(*map(terms.get, names)) ^ positives)
    return found


def list_cost(covers, labels, weights, price):
    """The cost of some bodies in order, when each predicts the best class that it can."""
    left, cost = set(range(len(labels))), Fraction(price) * len(covers)
    for rows in (*covers, set(left)):
        decided = left & rows
        cost += min(sum(weights[r] for r in decided if labels[r] != c) for c in set(labels))
        left -= decided
    return cost


def best_list(covers, labels, weights, price, most):
    """The least cost of any list of up to `most` rules, and the fewest rules that reach it."""
    covers = set(map(frozenset, covers))
    return min(
        (list_cost(chosen, labels, weights, price), size)
        for size in range(most + 1)
        for chosen in permutations(covers, size)
    )
