"""The method `optimal`: the rule list with the least mistakes ÷ rows + price × rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from pyconcept.core.claim import Claim
from pyconcept.core.effort import Effort, out_of_steps
from pyconcept.core.examples import Examples
from pyconcept.core.text import counted, show
from pyconcept.errors import InputError, NoAnswerError
from pyconcept.search.job import Job
from pyconcept.solver.facts import INT_MAX, facts
from pyconcept.solver.question import Question
from pyconcept.solver.solver import Answer
from pyconcept.tables.candidates.encoding import Body
from pyconcept.tables.candidates.quantiles import CUTS, MAX_CONDITIONS, QuantileCatalog
from pyconcept.tables.candidates.terms import TableTerms
from pyconcept.tables.dataset import Dataset
from pyconcept.tables.draft import Draft
from pyconcept.tables.exact.list_proof import ListProof
from pyconcept.tables.exact.term_matrix import TermMatrix, TermPool, TooLarge
from pyconcept.tables.rule import Rule

PRICE = 0.01  # of a rule by default, as a share of the rows
_CONFLICTS = 1_000_000  # for a researcher's programs


class PricedList(NamedTuple):
    """A list, with its cost and a lower bound on any list's, both as shares of the rows."""

    bodies: Sequence[Body]
    classes: Sequence[int]  # of each rule, and last of ELSE
    objective: Fraction
    bound: Fraction
    covers: Sequence[int] | None = None  # each rule's rows, where the programs give them


class OptimalList:
    """It tries every conjunction of a table whose numbers are cut at quantiles."""

    def __init__(self, job: Job[Dataset]) -> None:
        price = PRICE if job.options["price"] is None else job.options["price"]
        cuts = job.options["cuts"] or CUTS
        bias = job.data.bias
        most = MAX_CONDITIONS if bias.max_conditions is None else bias.max_conditions
        bias = replace(bias, max_conditions=most, negation=bias.negation is not False)
        data = replace(job.data, bias=bias)
        self.job, self.price, self.max_rules = replace(job, data=data), price, bias.max_rules
        # Of classes that tie, the first is predicted, and so the positive one comes last.
        labels = sorted(data.classes, key=lambda label: (label == data.positive, label))
        classes = {label: rows for label in labels if (rows := data.rows_of(label))}
        self.labels, examples = list(classes), Examples(classes).weighted(job.weights)
        catalog = QuantileCatalog(data, job.extension, job.effort, cuts, inclusive=False)
        self.terms = TableTerms(catalog, examples, job.extension, job.strategy)
        self._one_sided = job.one_sided and len(classes) == 2
        self._total = examples.weight(examples.everyone)
        self._rule_cost = Fraction(str(price)) * self._total
        self._search: tuple[TermPool, ListProof] | None = None
        self._answered: PricedList | None = None  # by a researcher's programs

    def run(self) -> None:
        job = self.job
        try:
            if not job.strategy.is_shipped:
                self._ask_programs()
                return
            pool = self.terms.pool(job.effort)
        except TooLarge as error:
            mend = "Lower --max-conditions or --cuts, leave out columns, or use --no-negation."
            raise TooLarge(error.cause, mend) from None
        if job.min_coverage > 1:
            bodies = (self.terms.body(spellings[0]) for spellings in pool.spellings)
            covers = (self.terms.catalog.covered(body, job.data.everyone) for body in bodies)
            kept, matrix = self._covering_enough(covers, pool.matrix)
            pool = TermPool(matrix, [pool.spellings[k] for k in kept])
        limits = self._rule_cost, self.max_rules, job.effort
        self._search = (
            pool,
            ListProof(pool.matrix, *limits, job.options["jobs"], job.progress, self._one_sided),
        )
        self._search[1].run()

    def draft(self) -> Draft | None:
        if (found := self._answered or self._searched()) is None:
            return None
        data, catalog = self.job.data, self.terms.catalog
        *labels, default = (self.labels[k] for k in found.classes)
        rules = [
            Rule(catalog.conditions(body), data.target.name, label, 0, 0, data.attributes)
            for body, label in zip(found.bodies, labels, strict=True)
        ]
        claim = self._claim(found)
        share = "share of the cost" if self.job.weights else "mistakes ÷ rows"
        objective = f"Objective {float(found.objective):.6f} = {share} + {self.price} × rules."
        notes = [objective, str(claim)]
        scores = float(found.objective), float(found.bound)
        return Draft(rules, notes, claim, (), found.covers, default, *scores)

    def _covering_enough(
        self, covers: Iterable[int], matrix: TermMatrix
    ) -> tuple[list[int], TermMatrix]:
        """The terms with enough rows: their positions, and their part of the matrix."""
        kept = []
        for k, rows in enumerate(covers):
            self.job.effort.check()
            kept += [k] if rows.bit_count() >= self.job.min_coverage else []
        return kept, replace(matrix, bits=matrix.bits[kept])

    def _claim(self, found: PricedList) -> Claim:
        length, *others = self.terms.limits()
        rules = "rules" if self.max_rules is None else f"up to {counted(self.max_rules, 'rule')}"
        sided = [f"with rules only for {show(self.labels[1])}"] if self._one_sided else []
        limits = tuple(dict.fromkeys([f"of {rules} {length}", *others, *self.job.limits, *sided]))
        otherwise = "The best found; not proved"
        if found.bound:
            bound = int(found.bound * 10**6) / 10**6  # rounded down, so that it stays true
            otherwise += f". No objective is below {bound:.6f} among lists {'; '.join(limits)}"
        advice = "For a proof, raise --price, set --max-rules, or give a longer --time-limit."
        proved = found.bound == found.objective
        return Claim("optimal among lists", limits, proved, otherwise, advice)

    def _question(self, matrix: TermMatrix, rules: int) -> Question:
        """The question for `optimal_list.lp`, in which a row weighs the price's denominator."""
        price, scale = self._rule_cost.as_integer_ratio()
        if self.job.strategy.is_shipped:
            price, scale = 0, 1  # only the mistakes are checked, so any price will do
        if scale * self._total + price * rules > INT_MAX:
            raise InputError("the price has too many digits for clingo's integers", "Round it.")
        weights = (
            (example, k, scale * weight)
            for example, masses in enumerate(matrix.masses.tolist())
            for k, weight in enumerate(masses)
            if weight
        )
        text = (
            matrix.facts()
            + facts("class", range(len(self.labels)))
            + facts("rows", weights)
            + facts("price", [price])
            + facts("described", [1] if self._one_sided else [])
            + facts("position", range(1, rules + 1))
        )
        return Question(["optimal_list"], text, strategy=self.job.strategy)

    def _searched(self) -> PricedList | None:
        """The search's best list so far, once the programs have accepted it at that cost."""
        if self._search is None:
            return None
        pool, proof = self._search
        bodies = [self.terms.body(pool.spellings[term][0]) for term in proof.best.terms]
        *labels, default = classes = proof.classes()
        atoms = [("body", k + 1, k) for k in range(len(bodies))] + [("default", default)]
        atoms += [("predicts", k + 1, label) for k, label in enumerate(labels)]
        question = self._question(self.terms.confirmed(bodies), len(bodies))
        answer = question.confirm("the rule list", Effort(), atoms)
        if _cost(answer) + self._rule_cost * len(bodies) != proof.cost:
            raise question.rejection("the rule list")
        return PricedList(bodies, classes, proof.cost / self._total, proof.bound / self._total)

    def _ask_programs(self) -> None:
        effort = self.job.effort
        bodies, matrix = self.terms.listed(effort)
        covered = self.terms.rows_by_programs
        kept, matrix = self._covering_enough(map(covered.__getitem__, bodies), matrix)
        bodies = [bodies[k] for k in kept]
        if self.max_rules is None:  # clingo needs a limit, and the claim says which it had
            affordable = int(self._total / self._rule_cost) if self._rule_cost else len(bodies)
            self.max_rules = min(affordable, len(bodies), len(matrix.masses))
        question = self._question(matrix, min(self.max_rules, len(bodies)))

        def keep(answer: Answer) -> None:
            chosen = [bodies[atom[2]] for atom in sorted(answer) if atom[0] == "body"]
            classes = [atom[2] for atom in sorted(answer) if atom[0] == "predicts"]
            classes += [atom[1] for atom in answer if atom[0] == "default"]
            if len(classes) != len(chosen) + 1:
                mend = "Show one predicts/2 for each body/2, and one default/1."
                raise InputError("an answer of optimal_list.lp is not a rule list", mend)
            cost = Fraction(_cost(answer), self._rule_cost.denominator * self._total)
            covers = [covered[body] for body in chosen]
            self._answered = PricedList(chosen, classes, cost, Fraction(0), covers)

        _, proved = question.ground(effort).optimum((), effort.steps(_CONFLICTS), keep)
        if not proved:
            raise out_of_steps()
        if self._answered is None:
            raise NoAnswerError("your programs allow no rule list", "Loosen them.")
        self._answered = self._answered._replace(bound=self._answered.objective)


def _cost(answer: Answer) -> int:
    return sum(atom[1] for atom in answer if atom[0] == "cost")
