"""Brute force over small graphs, in closed and partial worlds. It imports nothing from pyconcept.

The target is `t`, and a head is its terms. A literal is a relation, its terms and its sign; a term
is a variable's number, a node's name, or None for any value.
"""

from itertools import combinations, product
from random import Random


class Graph:
    """Random edges. Some of the target's follow a rule, so that a program is worth its size."""

    def __init__(self, seed, world, noise=2):
        random = Random(seed)
        nodes = [str(number) for number in range(1, 7)]

        def edges(many):
            return {tuple(random.choices(nodes, k=2)) for _ in range(many)}

        p, q = edges(7), edges(6)
        chain = {(a, d) for a, b in p for c, d in q if b == c}
        planted = random.choice([chain, {(b, a) for a, b in p}, chain | q])
        self.edges = {"p": p, "q": q, "t": planted | edges(noise) or edges(1)}
        self.nodes = sorted({node for rows in self.edges.values() for row in rows for node in row})
        self.world, self.positives = world, self.edges["t"]
        subjects = {a for a, _ in self.positives} if world == "partial" else self.nodes
        self.negatives = set(product(subjects, self.nodes)) - self.positives

    def saved(self, folder, *statements):
        rows = [f"{a}\t{name}\t{b}\n" for name, rows in self.edges.items() for a, b in sorted(rows)]
        (folder / "graph.tsv").write_text("".join(rows))
        lines = [f"relation {name}(node, node)" for name in self.edges]
        lines += ['triples "graph.tsv"', "target t", f"world {self.world}", *statements]
        (folder / "graph.concept").write_text("\n".join(lines) + "\n")
        return folder / "graph.concept"

    def holds(self, literal, values, example):
        name, terms, negated = literal
        cells = [values[term] if isinstance(term, int) else term for term in terms]
        if name == "!=":
            return cells[0] != cells[1]
        if None in cells:
            rows = self.edges[name]
            return not any(all(c in (None, r) for c, r in zip(cells, row)) for row in rows)  # noqa: B905
        is_known = tuple(cells) in self.edges[name] and (name, tuple(cells)) != ("t", example)
        return is_known != negated

    def derived(self, body, head=(0, 1)):
        """Every pair of nodes that a rule derives."""
        terms = [*head, *(term for literal in body for term in literal[1])]
        variables = sorted({term for term in terms if isinstance(term, int)})
        found = set()
        for choice in product(self.nodes, repeat=len(variables)):
            values = dict(zip(variables, choice, strict=True))
            example = tuple(values.get(term, term) for term in head)
            if all(self.holds(literal, values, example) for literal in body):
                found.add(example)
        return found

    def rules(self, variables):
        """For each set of examples that a rule of up to two conditions covers, its least size."""
        pairs = product(range(variables), repeat=2)
        literals = [(name, pair, False) for pair in pairs for name in self.edges]
        sizes = {}
        bodies = [*combinations(literals, 1), *combinations(literals, 2)]
        for body, head in product(bodies, [(0, 1), (0, 0)]):
            used = [set(literal[1]) for literal in body]
            is_linked = all(some & set(head) for some in used) or used[0] & used[-1]
            is_gapless = set().union(*used) == set(range(1 + max(map(max, used))))
            if is_linked and is_gapless and set(head) <= set().union(*used):
                covered = self.derived(body, head) & (self.positives | self.negatives)
                sizes.setdefault(frozenset(covered), 1 + len(body))
        return sizes

    def record(self, covered):
        return len(covered & self.positives), len(covered & self.negatives)

    def least_cost(self, rules, noise):
        """Of a program: its size, plus its mistakes. None if it may make none, and none fits."""
        costs = {frozenset(): 0}
        for covered, size in rules.items():
            right, wrong = self.record(covered)
            if right > size if noise else right and not wrong:
                for before, cost in list(costs.items()):
                    costs[before | covered] = min(costs.get(before | covered, 999), cost + size)
        if not noise:
            return costs.get(frozenset(self.positives))
        return min(cost + len(covered ^ self.positives) for covered, cost in costs.items())
