"""Every command, on relational data. It is imported for tables too, so its imports are lazy."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from pyconcept.cli import arguments
from pyconcept.cli.reporting import reported
from pyconcept.errors import InputError, Place, printable
from pyconcept.output.report import Report, write_whole

if TYPE_CHECKING:
    from pyconcept.logic import Program, Task

_SEARCH = ("max_conditions", "max_variables", "extend", "time_limit")
_LEARN = (*_SEARCH, "max_rules", "recursion", "invent", "noise")
_RULE = (*_SEARCH, "measure", "m", "min_coverage")
_OWN = ("max_variables", "recursion", "invent", "noise", "export")
_TABLES_ONLY = {
    "space": ("trace", "errors", "terms", "stats", "sample", "seed", "plot", "plot_kind"),
    "learn": ("method", "folds", "jobs", "measure", "m", "min_coverage", "beam", "trace", "limit"),
    "predict": ("positive", "ignore", "nominal", "keep"),
    "score": ("rows",),
    "facts": ("question", "errors", "measure", "m", "min_coverage"),
}


def add_options(command: str, parser: ArgumentParser) -> None:
    add = parser.add_argument_group("for relational data").add_argument
    if command in ("space", "rule", "learn", "facts"):
        add("--max-variables", type=arguments.positive, metavar="N", help="in a rule (default: 6)")
    if command == "space":
        add("--max-conditions", type=arguments.count, metavar="N", help="in a rule (default: 10)")
    if command == "facts":
        add("--max-rules", type=arguments.positive, metavar="N", help="in the program")
    if command in ("learn", "facts"):
        add("--recursion", action="store_true", help="let rules call the target")
        add("--invent", action="store_true", help="let the program define a relation of its own")
        add("--noise", action="store_true", help="the least size plus mistakes")
    if command in ("learn", "check"):
        add("--export", choices=("asp", "prolog"), help="print the rules in that language")


def refuse_options(args: Namespace) -> None:
    """For a table: stop at any option that was added here."""
    also = {"space": ("max_conditions",), "facts": ("max_rules",)}.get(args.command, ())
    _refuse(args, (*_OWN, *also), "is for relational data, and this is a table")


def _refuse(args: Namespace, names: tuple[str, ...], why: str) -> None:
    for name in _given(args, names):
        raise InputError(f"--{name.replace('_', '-')} {why}", "Leave it out.")


def _given(args: Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(args, name, None) for name in names}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }


def run(args: Namespace, data: Task | Program) -> Report:
    from pyconcept.logic import Program
    from pyconcept.output import relational as output

    command = args.command
    _refuse(
        args,
        _TABLES_ONLY.get(command, ()),
        f"is for tables; `{command}` has no use for it on relations",
    )
    if command in ("classify", "ask"):
        mend = "For relations, use `pyconcept space`, or `learn` and then `predict`."
        raise InputError(
            f"`{command}` is for tables, and this is relational", mend, Place(args.data)
        )
    if command in ("predict", "score"):
        if not isinstance(data, Program):
            mend = f"The rules come first: pyconcept {command} RULES DATA."
            raise InputError("this file holds no rules to apply", mend, Place(args.rules))
        report = output.predict_report if command == "predict" else output.score_report
        return report(data, _load_facts(args))
    if isinstance(data, Program):
        if command == "check":
            return output.rules_report(data, args.export)
        mend = "Use `pyconcept predict` or `pyconcept score` with it."
        raise InputError("this file holds rules, not examples", mend, Place(args.data))
    if command == "check":
        _refuse(args, ("export",), "is for a file of rules")
        return output.task_report(data)
    return {"space": _space, "rule": _rule, "learn": _learn, "facts": _facts}[command](args, data)


def _load_facts(args: Namespace) -> Task:
    from pyconcept.cli import inputs
    from pyconcept.logic import Task
    from pyconcept.reading import load

    options = inputs.options(args)
    if args.command == "predict":  # it needs no examples, so none is made up
        options["world"] = "open"
    data = load(args.data, **options)
    if not isinstance(data, Task):
        mend = "Relational rules apply to facts such as Mother(mary, ann)."
        raise InputError("this file holds no facts", mend, Place(args.data))
    sys.stderr.writelines(printable(note) + "\n" for note in data.notes)
    return data


def _space(args: Namespace, task: Task) -> Report:
    from pyconcept.output.relational import space_report
    from pyconcept.space.clauses import clause_space

    limit = arguments.LIMIT if args.limit is None else args.limit
    return reported(
        lambda: clause_space(task, **_given(args, _SEARCH)),
        lambda space: space_report(space, limit, args.all),
    )


def _rule(args: Namespace, task: Task) -> Report:
    from pyconcept.cli.rule import check_beam_options
    from pyconcept.languages.clauses.best import best_clause, learn_one_clause
    from pyconcept.languages.clauses.prepare import limited, stated_limits
    from pyconcept.logic.checks import needed
    from pyconcept.output.single_rules import TRACE_LIMIT, rule_lines

    check_beam_options(args)
    options = _given(args, _RULE)

    def report(result: Any) -> Report:
        limits = stated_limits(limited(task, args.max_conditions, args.max_variables))
        limits += "; under the extension" * bool(args.extend)
        limits += f"; covering at least {args.min_coverage}" * bool(args.min_coverage)
        verdict = f"Proved optimal among rules without recursion ({limits})."
        if not result.optimal:
            how = (
                f"Found by Learn-One-Rule with a beam of {args.beam}"
                if args.beam
                else "The best found"
            )
            verdict = f"{how}; not proved."
        lines = list(rule_lines(result, verdict, TRACE_LIMIT if args.limit is None else args.limit))
        lines[-1:-1] = [f"background {rule}" for rule in needed(task.background, result.rules)]
        cut = "The search was cut short. Try a longer --time-limit or lower --max-variables."
        return Report(lines, result.to_json() | {"limits": limits}, [cut] * result.stopped)

    if args.beam:
        return reported(
            lambda: learn_one_clause(task, args.beam, trace=args.trace, **options), report
        )
    return reported(lambda: best_clause(task, top=args.top or 1, **options), report)


def _learn(args: Namespace, task: Task) -> Report:
    from pyconcept.cli.progress import progress
    from pyconcept.learners.programs.learn import learn_program
    from pyconcept.output.relational import program_report

    def search() -> Program:
        with progress() as show:

            def improved(program: Program, cost: int) -> None:
                rules = "; ".join(map(str, program))
                show(f"Best so far, {'cost' if args.noise else 'size'} {cost}: {rules}")

            options = _given(args, _LEARN)
            return learn_program(task, progress=improved, negation=args.negation, **options)

    report = reported(search, lambda program: program_report(program, args.noise, args.export))
    if args.output is not None:
        write_whole(args.output, "".join(line + "\n" for line in report.lines))
    return report


def _facts(args: Namespace, task: Task) -> Report:
    from pyconcept.learners.programs.cover import BY_CORES
    from pyconcept.learners.programs.learn import learn
    from pyconcept.model.bias import tightest
    from pyconcept.output.relational_facts import plain_program

    program, rivals = learn(task, **_given(args, _LEARN))
    most = tightest(args.max_rules, task.bias.max_rules)
    text = plain_program(task, program, rivals, args.noise, most)
    return Report(text.splitlines(), {"program": text, "options": list(BY_CORES)})
