"""Random queries, each as its text and as a function of a member. It imports nothing of ours."""

import operator

COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge}
COMPARISONS[">"] = operator.gt


def comparison(random, word, amount, most):
    """A test such as `size <= 2`. `amount` gives that number for a member."""
    op, limit = random.choice(list(COMPARISONS)), random.randint(0, most)
    return f"{word} {op} {limit}", lambda member: COMPARISONS[op](amount(member), limit)


def query(random, test, depth=2):
    """AND, OR and NOT over the tests that `test()` gives."""
    kind = random.choice(["test", "NOT", "AND", "OR"]) if depth else "test"
    if kind == "test":
        return test()
    text, holds = query(random, test, depth - 1)
    if kind == "NOT":
        return f"NOT ({text})", lambda member: not holds(member)
    other_text, other = query(random, test, depth - 1)
    combine = all if kind == "AND" else any
    return f"({text}) {kind} ({other_text})", lambda m: combine([holds(m), other(m)])
