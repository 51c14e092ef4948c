"""`pyconcept facts` on relations: one file of ASP, in which plain clingo selects our program.

The file has the data, some candidate rules, and the ASP programs that select among those. The
candidates are the learned rules and their *rivals*, which are other good rules that the search met.

A fact such as `Parent(ann, bob)` is wrapped in `given/1`, and what the candidates derive is wrapped
in `holds/1`. So no relation of the user's can clash with a predicate of those programs.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyconcept.logic.checks import needed
from pyconcept.logic.clause import UNEQUAL, Clause, relations_read
from pyconcept.logic.constants import numeral
from pyconcept.logic.exact.set_cover import BY_CORES
from pyconcept.logic.export.asp import SCRIPT, AspWriter
from pyconcept.logic.export.writer import observing
from pyconcept.logic.forms import readable
from pyconcept.logic.program import Program, provenance
from pyconcept.logic.task import Task
from pyconcept.solver.facts import facts, string
from pyconcept.solver.strategy import SHIPPED


def plain_program(task: Task, learned: Program, noise: bool, max_rules: int | None) -> str:
    """Return the file for a program that was learned from the task."""
    others = (readable(rule, task.bias.inputs) for rule in provenance(learned).rivals)
    rules = list(dict.fromkeys([*learned.rules, *others]))
    background = needed(task.background, rules)
    writer = AspWriter([*rules, *background])
    observed = task.head if task.bias.observed else None
    heads = {rule.head.signature for rule in rules} - {observed}
    read = set(relations_read([*rules, *background]))
    # Numbers that ASP can't handle need a Python script at the end of the file.
    writer.scripted |= _needs_exact_numbers(task, [*rules, *background], writer)
    lines = [
        "% The optimum is the program that `pyconcept learn` prints, or one as cheap.",
        f"% The candidates are its rules and {len(rules) - len(learned)} rivals from the search.",
        f"% Run: clingo {' '.join(BY_CORES)} FILE",
        "",
        "%%% The data",
        "#defined given/1.",
    ]
    for key, rows in task.facts.items():
        lines += [f"given({writer.atom(key[0], row)})." for row in rows if key in read]
    lines += [writer.clause(rule, "given({})", lambda _: "given({})") for rule in background]
    for sign, rows in (("positive", task.positives), ("negative", task.negatives)):
        lines += [f"{sign}({writer.atom(task.head[0], row)},1)." for row in rows]
    lines += ["noise." if noise else "", facts("max_rules", [max_rules] if max_rules else [])]
    lines += [*provenance(learned).costs.facts().splitlines(), "%%% The candidates"]
    for number, rule in enumerate(rules, 1):
        lines += [
            f"rule({number},{rule.size}). tie_break({number},{int(number > len(learned))}).",
            f"#show {string(str(rule))} : picked({number}).",
            writer.clause(
                observing(rule) if rule.head.signature == observed else rule,
                f"derives({number},{{}})",
                lambda literal: "holds({})" if literal.signature in heads else "given({})",
            ),
        ]
    lines += [f"\n%%% {name}.lp\n{SHIPPED.text(name)}" for name in ("clause_coverage", "program")]
    return "\n".join([*lines, SCRIPT] if writer.scripted else lines)


def _needs_exact_numbers(task: Task, clauses: Sequence[Clause], writer: AspWriter) -> bool:
    """Return whether the clauses compute numbers, or compare some that ASP has no term for."""
    literals = [literal for clause in clauses for literal in clause.body]
    if not any(literal.builtin and literal.relation != UNEQUAL for literal in literals):
        return False
    if any(literal.result is not None for literal in literals):
        return True
    tables = [task.facts.get(key, ()) for key in {literal.signature for literal in literals}]
    cells = {c for rows in (*tables, task.positives, task.negatives) for row in rows for c in row}
    return any(numeral(cell) and writer.constant(cell) != cell for cell in cells)
