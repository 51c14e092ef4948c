"""The method `optimal`: the rule list with the least objective, with a proof or a lower bound.

The objective is the share of the rows (or of the cost) that a list gets wrong, plus a penalty for
each rule, which is the option `price`. `optimal_list.lp` defines it. This module turns a table
into the terms to choose from, lets `iterative_deepening.py` find the best list, has the program
confirm that list, and words the claim. If a researcher has edited the program, clingo finds the
list from it instead.

For example, with the default price of 0.01, a list of four rules that gets 13% of the rows wrong
has the objective 0.13 + 4 × 0.01 = 0.17. A fifth rule has to fix over 1% of the rows.

A *term* is a candidate rule body, by its number in `candidates/terms.py`. Classes are numbered too,
by their position in `_labels`. A list is *one-sided* if all its rules must predict the positive
class.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.core.examples import Examples
from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, NoAnswerError, option
from pyconcept.search.job import Job
from pyconcept.search.term_matrix import MAX_TOTAL_WEIGHT, TermMatrix, TooLarge, weights_by_class
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.shortcuts import LIST_SEARCH, LIST_TERMS
from pyconcept.solver.solver import Answer
from pyconcept.tables.best_rule.language import stated_limits
from pyconcept.tables.candidates.shortlist import MAX_CONDITIONS, Shortlist
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.exact.discretisation import (
    Conditions,
    ListLearner,
    columns_to_thin,
    default_list,
    with_best_splits,
)
from pyconcept.tables.exact.iterative_deepening import ListProblem, ListProof
from pyconcept.tables.rule import Rule

PRICE = 0.01  # the default penalty for a rule, as a share of the rows
_THRESHOLDS = 2  # for each numeric column, on average; raising it gives fewer proofs
_CONFLICTS = 1_000_000  # for clingo, under edited programs; raising it proves longer lists
_MAX_CLINGO_WEIGHT = 2**23  # in total; its integers must also hold the penalty's denominator


class OptimalList:
    """One run of the method."""

    def __init__(self, job: Job[Dataset], learn_list: ListLearner) -> None:
        self._learn_list = learn_list
        bias = job.data.bias
        max_conditions = MAX_CONDITIONS if bias.max_conditions is None else bias.max_conditions
        bias = replace(bias, max_conditions=max_conditions, negation=bias.negation is not False)
        data = replace(job.data, bias=bias)
        self._job = replace(job, data=data, may_balance=False)
        self._max_rules = bias.max_rules
        self._price = PRICE if job.options["price"] is None else job.options["price"]
        # Of classes that tie, the first is predicted. So the positive one comes last.
        labels = sorted(data.classes, key=lambda label: (label == data.positive, label))
        classes = Examples({label: rows for label in labels if (rows := data.rows_of(label))})
        self._labels = list(classes.classes)
        self._one_sided = job.one_sided and len(self._labels) == 2
        self._in_python = job.strategy.allows(LIST_SEARCH)
        max_total = MAX_TOTAL_WEIGHT if self._in_python else _MAX_CLINGO_WEIGHT
        self._examples = classes.weighted(job.weights, max_total)
        self._total = self._examples.weight(data.everyone)
        self._penalty = Fraction(str(self._price)) * self._total
        self._proof: ListProof | None = None
        self._clingos_list: Draft | None = None

    def run(self) -> None:
        """Search for the list. `draft` gives the best one so far, even if this is stopped."""
        if not self._in_python:
            self._ask_clingo()
            return
        job = self._job
        problem = ListProblem(self._terms.matrix, self._penalty, self._max_rules, self._one_sided)
        self._proof = ListProof(problem, job.effort, job.options["jobs"], job.progress)
        if self._needs_default_list:
            self._consider_default_list()
        self._proof.run(before_long_search=self._consider_default_list)

    def draft(self) -> Draft | None:
        """Return the best list so far, once the programs have accepted it at its cost."""
        if self._proof is None:
            return self._clingos_list
        terms = self._proof.best.terms
        classes = self._proof.classes()
        self._confirm(terms, classes, self._proof.cost - self._penalty * len(terms))
        return self._draft(terms, classes, self._proof.cost, self._proof.bound)

    # The terms to choose from

    @cached_property
    def _default_list(self) -> list[Conditions]:
        """The rules of the default learner under the same limits."""
        return [rule.conditions for rule in default_list(self._job, self._learn_list) or ()]

    @cached_property
    def _needs_default_list(self) -> bool:
        """Whether the default learner could use a condition that is not a candidate anyway."""
        data = self._job.data
        has_many_values = any(len(a.values) > 2 for a in data.attributes if a.kind == "nominal")
        return self._job.options["cuts"] is None and bool(has_many_values or columns_to_thin(data))

    def _consider_default_list(self) -> None:
        """Start from the default learner's list, so that even an unproved answer is no worse."""
        if self._proof is not None and self._job.options["cuts"] is None:
            terms = map(self._terms.find, self._default_list)
            self._proof.consider(tuple(term for term in terms if term is not None))

    @cached_property
    def _terms(self) -> TableTerms:
        """The candidate rule bodies, with the rows that each one covers.

        First a `Shortlist` of conditions is chosen. Unless the user gave `cuts`, it follows the
        default learner's list where that matters. The terms are the conjunctions of those
        conditions.
        """
        job, data = self._job, self._job.data
        cuts, chosen = job.options["cuts"], None
        if self._needs_default_list:
            weights = weights_by_class(self._examples, data.size)
            chosen = with_best_splits(self._default_list, data, weights, _THRESHOLDS, job.effort)
        shortlist = Shortlist(
            data, job.extension, job.effort, for_hypotheses=False, cuts=cuts, chosen=chosen
        )
        terms = TableTerms(shortlist, self._examples, job.extension, job.strategy)
        try:
            if job.strategy.allows(LIST_TERMS):
                terms.list_in_python(job.effort)
            else:
                terms.list_by_programs(job.effort)
        except TooLarge as error:
            suggestion = (
                f"Lower {option('max_conditions')} or {option('cuts')}, leave out columns, or use "
                f"{option('negation', False)}."
            )
            raise TooLarge(error.cause, suggestion) from None
        if job.min_coverage > 1:
            terms.keep_covering(job.min_coverage, job.effort)
        return terms

    # The answer

    def _draft(
        self, terms: Sequence[int], classes: Sequence[int], cost: Fraction, bound: Fraction
    ) -> Draft:
        """Return the list of some terms. `classes` has each rule's class, and last that of ELSE."""
        data, shortlist = self._job.data, self._terms.shortlist
        *labels, default = (self._labels[k] for k in classes)
        bodies = (shortlist.conditions(self._terms.bodies[term][0]) for term in terms)
        rules = [
            Rule(body, data.target.name, label, 0, 0, data.attributes)
            for body, label in zip(bodies, labels, strict=True)
        ]
        covers = list(map(self._terms.rows, terms))
        objective, bound = cost / self._total, bound / self._total
        # If the search used rounded weights, the objective is worked out again with the real ones.
        if self._examples.rounded_to and self._in_python:
            exact = self._exact_share(covers, [*labels, default])
            exact += Fraction(str(self._price)) * len(rules)
            is_proved = bound == objective
            objective = exact
            bound = exact if is_proved else min(bound, exact)
        claim = self._claim(objective, bound)
        share = "share of the cost" if self._job.weights else "mistakes ÷ rows"
        formula = f"Objective {float(objective):.6f} = {share} + {self._price} × rules."
        return Draft(
            rules,
            [formula, str(claim)],
            claim,
            covers=covers,
            default=default,
            objective=float(objective),
            bound=float(bound),
        )

    def _exact_share(self, covers: Sequence[int], labels: Sequence[str]) -> Fraction:
        """Return the share of the cost that a list gets wrong, by weights that are not rounded."""
        examples = Examples(self._examples.classes).weighted(self._job.weights, max_total=None)
        undecided, wrong = examples.everyone, 0
        for rows, label in zip([*covers, undecided], labels, strict=True):
            wrong |= undecided & rows & ~examples.classes[label]
            undecided &= ~rows
        return Fraction(examples.weight(wrong), examples.weight(examples.everyone))

    def _claim(self, objective: Fraction, bound: Fraction) -> Claim:
        """Return what was proved. The list is optimal if its objective equals the lower `bound`.

        Otherwise the claim states the bound, unless that is 0 and so says nothing.
        """
        job = self._job
        length, *stated = stated_limits(job.data.bias, job.extension)
        rules = "rules" if self._max_rules is None else f"up to {counted(self._max_rules, 'rule')}"
        limits = [f"lists of {rules} {length}", *stated, *self._examples.limits]
        limits += [*self._terms.shortlist.limits(), *job.limits]
        if self._one_sided:
            limits.append(f"with rules only for {show(self._labels[1])}")
        otherwise = "The best found; not proved"
        if bound:
            rounded_down = int(bound * 10**6) / 10**6  # so that it stays true
            otherwise += f". No list within the limits has an objective below {rounded_down:.6f}"
        advice = (
            f"For a proof, raise {option('price')}, set {option('max_rules')}, or give a longer "
            f"{option('time_limit')}."
        )
        what, is_proved = "optimal among", bound == objective
        return Claim(what, tuple(limits), is_proved, otherwise, advice, lists_limits=bool(bound))

    # Questions to `optimal_list.lp`

    def _question(self, matrix: TermMatrix, penalty: int, max_rules: int) -> Question:
        """Return the question for the best list of up to `max_rules` of a matrix's terms.

        `penalty` is the cost of one rule, in the same unit as the matrix's weights.
        """
        weights = (
            (group, label, weight)
            for group, by_class in enumerate(matrix.weights.tolist())
            for label, weight in enumerate(by_class)
            if weight
        )
        text = (
            matrix.facts()
            + facts("class", range(len(self._labels)))
            + facts("rows", weights)
            + facts("price", [penalty])
            + facts("described", [1] if self._one_sided else [])
            + facts("position", range(1, max_rules + 1))
        )
        return Question(["optimal_list"], text, strategy=self._job.strategy)

    def _confirm(self, terms: Sequence[int], classes: Sequence[int], mistakes: Fraction) -> None:
        """Raise `Rejected` unless the programs accept a list, with just this weight of mistakes.

        Exact weights may not fit clingo's integers. So the program sees every weight as 1 and
        says which groups are wrong, and their real weights are added up here.
        """
        matrix = self._terms.confirmed(terms)
        atoms = [("body", position + 1, position) for position in range(len(terms))]
        atoms += [("predicts", position + 1, label) for position, label in enumerate(classes[:-1])]
        question = self._question(matrix.unweighted(), penalty=0, max_rules=len(terms))
        answer = question.confirm("the rule list", Effort(), [*atoms, ("default", classes[-1])])
        wrong = [atom[2:] for atom in answer if atom[0] == "cost" and atom[1]]
        if sum(int(matrix.weights[group, label]) for group, label in wrong) != mistakes:
            raise question.rejection("the rule list")

    def _ask_clingo(self) -> None:
        """Find the list from an edited program, keeping each better one that clingo meets."""
        effort, matrix = self._job.effort, self._terms.matrix
        if self._max_rules is None:  # clingo needs a limit, and the claim says which it had
            affordable = int(self._total / self._penalty) if self._penalty else len(matrix)
            self._max_rules = min(affordable, len(matrix), len(matrix.weights))
        max_rules = min(self._max_rules, len(matrix))
        # Scaling the weights by the penalty's denominator makes every cost a whole number.
        penalty, scale = self._penalty.as_integer_ratio()
        if scale * self._total + penalty * max_rules > INT_MAX:
            raise InputError("the price has too many digits for clingo's integers", "Round it.")
        question = self._question(
            replace(matrix, weights=matrix.weights * scale), penalty, max_rules
        )

        def keep(answer: Answer, is_proved: bool = False) -> None:
            terms = [atom[2] for atom in sorted(answer) if atom[0] == "body"]
            classes = [atom[2] for atom in sorted(answer) if atom[0] == "predicts"]
            classes += [atom[1] for atom in answer if atom[0] == "default"]
            if len(classes) != len(terms) + 1:
                suggestion = "Show one predicts/2 for each body/2, and one default/1."
                raise InputError("an answer of optimal_list.lp is not a rule list", suggestion)
            cost = Fraction(sum(atom[1] for atom in answer if atom[0] == "cost"), scale)
            bound = cost if is_proved else Fraction(0)
            self._clingos_list = self._draft(terms, classes, cost, bound)

        best, is_proved = question.ground(effort).optimum((), effort.steps(_CONFLICTS), keep)
        if not is_proved:
            raise out_of_steps()
        if best is None:
            raise NoAnswerError("your programs allow no rule list", "Loosen them.")
        keep(best, is_proved=True)
