"""The report of `pyconcept check` on relational data and on saved programs.

It shows how a file was read: its relations and their types, the examples and the bias. It also
lists what is legal but probably a slip, such as a constant that no fact mentions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pyconcept.core.text import counted, show, show_name
from pyconcept.errors import listing
from pyconcept.logic.clause import Row, show_fact
from pyconcept.logic.program import Program
from pyconcept.logic.task import Task
from pyconcept.read.leakage import database_leaks
from pyconcept.read.review import Problem, closing_lines
from pyconcept.read.typos import typos
from pyconcept.write.report import Report, aligned

_SHOWN = 8  # examples or constants that one message lists


def _facts(task: Task, rows: Iterable[Row]) -> list[str]:
    return [show_fact(task.head[0], row) for row in rows]


def task_report(task: Task, slips: Iterable[Problem] = ()) -> Report:
    """Return the report on a task, as text and as JSON. `slips` were found in its file."""
    heads = [clause.head.signature for clause in task.background]
    relations = [
        {
            "name": key[0],
            "types": list(task.types.get(key, ["?"] * key[1])),
            "facts": len(task.facts.get(key, ())),
            "rules": heads.count(key),
            "allowed": key in task.bias.relations,
        }
        for key in dict.fromkeys([*task.types, *task.facts, *heads])
        if key != task.target
    ]
    facts = counted(sum(map(len, task.facts.values())), "fact")
    facts = "A background in Prolog" if task.prolog else facts
    lines = [f"{facts}, {counted(len(relations), 'relation')}"]
    features = [name for name in ("recursion", "invention") if getattr(task.bias, name)]
    if task.target:
        signs = f"{len(task.positives):,} positive, {len(task.negatives):,} negative"
        lines += aligned(
            [
                ["Target", _declared(task.target[0], task.types[task.target])],
                ["Examples", f"{signs}; {task.world} world"],
                ["Bias", "; ".join([task.bias.limits(), *features])],
            ]
        )
    table = [["Relation", "Facts", "Rules", "May be used"], *map(_relation_cells, relations)]
    if task.prolog:  # it has no lists of facts to count
        table = [[row[0], row[-1]] for row in table]
    problems = [*({"kind": s.kind, "message": s.message} for s in slips), *_problems(task)]
    ending = closing_lines([problem["message"] for problem in problems], task.notes)
    json = {
        "kind": "task",
        "target": task.target and task.target[0],
        "types": task.target and list(task.types[task.target]),
        "positives": len(task.positives),
        "negatives": len(task.negatives),
        "world": task.world,
        "relations": relations,
        "bias": [task.bias.limits(), *features],
        "notes": list(task.notes),
        "problems": problems,
    }
    return Report([*lines, "", *aligned(table), "", *ending], json)


def _declared(name: str, types: Sequence[str]) -> str:
    """Return a relation with its types, as in `Parent(person, person)`."""
    return f"{show_name(name)}({', '.join(map(show, types))})"


def _relation_cells(entry: dict[str, Any]) -> list[str]:
    counts = [f"{entry['facts']:,}", str(entry["rules"])]
    return [_declared(entry["name"], entry["types"]), *counts, "yes" if entry["allowed"] else "no"]


def _problems(task: Task) -> Iterator[dict[str, str]]:
    """Yield what is worth a second look, each with its `kind` and its `message`."""
    if task.missing_bias:
        message = f"{task.missing_bias} does not exist, so rules can be applied but not learned."
        yield {"kind": "background", "message": message}
    yield from ({"kind": typo.kind, "message": typo.message} for typo in typos(task))
    if not task.target:
        return
    if both := sorted(set(task.positives).intersection(task.listed.negatives)):
        message = f"Both positive and negative: {listing(_facts(task, both), _SHOWN)}."
        yield {"kind": "conflict", "message": message}
    known = {cell for rows in task.facts.values() for row in rows for cell in row}
    if task.prolog:
        for note in task.prolog.vetted(task.bias.relations):
            yield {"kind": "background", "message": note}
    elif unknown := dict.fromkeys(c for row in task.positives for c in row if c not in known):
        message = f"In a positive, but in no fact: {listing(map(show, unknown), _SHOWN)}."
        yield {"kind": "unknown", "message": message}
    for leak in database_leaks(task):
        yield {"kind": "leak", "message": leak.message}
    if not task.positives:
        yield {"kind": "one-sided", "message": "There is no positive example."}
    elif warning := task.note_on_negatives:
        yield {"kind": "one-sided", "message": warning}


def saved_program_report(program: Program) -> Report:
    """Return the report on saved rules."""
    known = {key: program.to_json()[key] for key in ("rules", "background", "default", "size")}
    size = f"# {counted(len(program), 'rule')}, size {program.size}"
    return Report([*program._lines(), size], {"kind": "program", **known, "problems": []})
