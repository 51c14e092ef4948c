"""`clause.lp` and its companions say what the oracle says a clause is and covers."""

import pytest
import relational_oracle as oracle

import pyconcept as pc
from pyconcept.core.effort import Effort
from pyconcept.logic.enumerate.definition import ClauseDefinition
from pyconcept.logic.enumerate.prepare import flattened
from pyconcept.logic.limits import stated_limits
from pyconcept.solver.question import Rejected
from pyconcept.solver.strategy import SHIPPED

FACTS = """
relation Owns(person, pet)
Owns(al, rex). Owns(bo, tom). Dog(rex). Likes(al, bo). Likes(bo, bo).
+ Walks(al)
- Walks(bo)
max variables 3
max conditions 3
"""


def definition(task, extend=None):
    return ClauseDefinition(flattened(task, Effort()), extend, SHIPPED, Effort())


def clause(body):
    return pc.parse(f"IF {body} THEN Walks(x)").rules[0]


@pytest.mark.parametrize("seed", [*range(6), *range(7, 12)])  # 6 takes ten seconds
def test_the_programs_propose_and_cover_what_the_oracle_does(seed, tmp_path):
    world = oracle.world(seed, variables=3, conditions=2)
    task = pc.load(world.saved(tmp_path)[0])
    defined = definition(task, world.constraint or None)
    clauses = defined.proposed(1) + defined.proposed(2)
    bodies = [oracle.body_of(str(rule)) for rule in clauses]
    expected = oracle.bodies(world, stated_limits(defined.task, counting=True))
    assert sorted(oracle.form(body, world.arity) for body in bodies) == sorted(
        oracle.form(body, world.arity) for body in expected
    )
    defined.check(clauses)
    for body, covered in zip(bodies, defined.covered(clauses), strict=True):
        rows = oracle.derived(body, world.arity, world.facts)
        assert covered == sum(1 << n for n, row in enumerate(defined.examples) if row in rows)


@pytest.mark.parametrize(
    ("body", "bias"),
    [
        ("Likes(x, y) AND NOT Likes(y, _)", ""),
        ("Likes(x, y) AND y > 3", ""),
        ("Dog(x) AND Owns(x, y)", ""),
        ("Likes(x, y) AND Dog(z)", ""),
        ("Owns(x, y) AND NOT Dog(y)", ""),
        ("Likes(x, y) AND x != y", ""),
        ("Owns(x, y) AND x != y", "allow inequality"),
        ('Owns(x, "rex")', "allow constants of person"),
        ("Likes(x, y) AND Walks(y)", ""),
        ("Likes(x, y) AND Likes(y, z) AND Likes(z, w)", ""),
        ("Likes(x, y) AND Likes(y, x) AND Owns(x, z) AND Dog(z)", ""),
        ("Likes(x, y)", "max variables 1 of person"),
        ("Likes(x, y)", "require Dog"),
        ("Likes(x, y)", "forbid Likes"),
    ],
)
def test_a_clause_outside_the_bias_is_rejected(body, bias):
    with pytest.raises(Rejected, match=r"clause\.lp"):
        definition(pc.parse(FACTS + bias)).check([clause(body)])


def test_a_constraint_may_want_another_numbering():
    defined = definition(pc.parse(FACTS), ':- not body_literal(_, "Owns", _, (0, 2)).')
    defined.check([clause("Owns(x, y) AND Likes(x, z)")])
    with pytest.raises(Rejected):
        defined.check([clause("Likes(x, y)")])


def test_a_question_picks_one_candidate_in_the_words_of_tables():
    defined = definition(pc.parse(FACTS))
    clauses = [clause("Likes(x, y)"), clause("Owns(x, y) AND Dog(y)")]
    question = defined.question(clauses, "consistent").given("negative", [1])
    assert list(question.answers(Effort())) == [[("picked", 1)]]
    assert defined.covered(clauses, [("bo",), ("cy",)]) == [0b01, 0b00]
