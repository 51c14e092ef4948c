"""A user's script, in which the type checker must know the type of everything."""

from typing import assert_type

import pyconcept as pc


def bold(p: int, n: int, P: int, N: int) -> float:
    return p / P - n / N


data = pc.load("examples/playtennis.concept")
assert_type(pc.best_rule(data, top=2).optimal, bool)
assert_type(pc.learn_rules(data, folds=3).optimal, bool)
assert_type(pc.version_space(data, errors="min").count(), int)
assert isinstance(data, pc.Dataset)

best = pc.best_rule(data, measure=pc.monotone(bold), weights=[1.0] * len(data))
assert_type(best.rule, pc.Rule)
assert_type(best.scores, list[float])
assert_type(best.rule.conditions[0].attribute, str)
assert_type(pc.learn_one_rule(data, 2, trace=True).levels[1][0].rule, pc.Rule)

rules = pc.learn_rules(data, method="covering", folds=2, progress=None)
assert_type(rules[0], pc.Rule)
assert_type(rules.predict(data), list[str | None])
assert_type(rules.score(data).accuracy, float)
print(rules.validation and rules.validation.accuracy, rules.to_json(), best.to_json())

space = pc.version_space(data, errors=5, time_limit=10)
assert_type(space, pc.VersionSpace)
assert_type(list(space.general), list[pc.Hypothesis])
assert_type(space.sample(2), list[pc.Hypothesis])
assert_type(space.classify(["Rain", "Hot", "High", "Weak"]).votes_for, int | None)
print(space.next_query().instance, space.conditions(), space.trace(), pc.plot(space))
print([list(member) for member in pc.version_space(data, terms=2)])

task = pc.parse("Cat(tom). Dog(rex).\n+ Purrs(tom)")
assert isinstance(task, pc.Task)
program = pc.learn_rules(task, negation=False)
assert_type(program, pc.Program)
assert_type(program.score(task).accuracy, float)
assert_type(program.export("asp"), str)
print([(one.rule, one.bindings) for one in program.predict(task)], program.rules[0].body)
print(pc.best_rule(task).rule.body, pc.learn_one_rule(task, measure="foil").rule.head)
print([clause.size for clause in pc.version_space(task, max_variables=2).general])

assert_type(pc.from_frame({"Sky": ["sunny", "rainy"], "Go": ["yes", "no"]}), pc.Dataset)
