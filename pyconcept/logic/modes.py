"""Aleph's limits on the calls of a rule, as `clause.lp` defines them."""

from __future__ import annotations

from collections import Counter
from itertools import compress

from pyconcept.logic.bias import ClauseBias
from pyconcept.logic.clause import Clause
from pyconcept.logic.forms import given, needs


def keeps_modes(clause: Clause, bias: ClauseBias) -> bool:
    """Whether the rule is within the bias's recall and depth."""
    calls = Counter(
        (t.signature, tuple(compress(t.arguments, bias.inputs.get(t.signature, ()))))
        for t in clause.body
        if t.binds and t.signature in bias.recall
    )
    if any(many > bias.recall[key] for (key, _), many in calls.items()):
        return False
    if bias.depth is None:
        return True
    known, left = given(clause.head, bias.inputs), set(clause.body)
    for _ in range(min(bias.depth, len(left))):
        layer = {t for t in left if known >= (needs(t, bias.inputs) if t.binds else {*t.variables})}
        known |= {variable for literal in layer for variable in literal.variables}
        left -= layer
    return not left
