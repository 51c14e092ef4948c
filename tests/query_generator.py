"""Random queries, each as its text and as a function of a member, and the text of clauses."""

import operator

import relational_oracle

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


class Rule(relational_oracle.Body):
    """A body that is equal to another only if their heads are equal too."""

    @staticmethod
    def of(body):
        rule = Rule(body)
        rule.head = body.head
        return rule

    def __eq__(self, other):
        return (self.head, *self) == (other.head, *other)

    def __ne__(self, other):
        return not self == other

    def __hash__(self):
        return hash((self.head, *self))


def atom_text(row):
    return f"f({', '.join(row)})"


def text_of(body):
    def literal(name, terms, negated=False):
        words = ["xyzw"[t] if isinstance(t, int) else t if t == "_" else f'"{t}"' for t in terms]
        return (
            " != ".join(words) if name == "!=" else "NOT " * negated + f"{name}({', '.join(words)})"
        )

    return f"IF {' AND '.join(literal(*one) for one in body)} THEN {literal('f', body.head)}"
