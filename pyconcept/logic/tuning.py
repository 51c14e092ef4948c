"""The tuned constants of the search for a program, in one object.

None of them affects what a proof means. They decide how soon a good program is found, and how soon
it is proved. A step is the unit of `Effort`, about 0.1 microseconds. What single operations cost in
steps is stated beside the code that does them.

Searches read `tuning.current` when they run, so a test or an experiment can replace it.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Each comment gives the constant's unit, and what raising it does."""

    # The scheduler (`scheduler.py`)

    # Steps in one turn. More means fewer switches between searches, and coarser sharing.
    turn: int = 20_000
    # Steps that each stage gets before any gets more, the widest first. More lets more tasks end
    # in their first stage, and delays the narrower stages.
    first_round: int = 15_000_000
    # After that, a stage gets this many times the steps of one with a feature less. More favours
    # the widest language.
    share_per_feature: int = 4
    # And it gets one step for this many of the same language without shapes. More favours plain
    # rules, which are far fewer.
    share_without_shapes: int = 3
    # Steps after which a stage gives up on expensive kinds of rule that have been of no use. More
    # gives more proofs of the whole language, and longer runs where there is none.
    patience: int = 15_000_000

    # The helping stages (`stages.py`)

    # Steps of exact search before a beam search offers a first program. More spares more small
    # tasks the import of NumPy.
    beam_delay: int = 2_000_000
    # Steps for that beam search. More gives better first programs on large data.
    beam_steps: int = 20_000_000
    # The lower bound gets one step for this many of the exact search. More weakens the bound.
    lower_bound_ratio: float = 10
    # Steps of exact search before the lower bound starts, under a time limit. More spares small
    # tasks its cost.
    lower_bound_delay: int = 2_000_000
    # Steps charged for each cost that the lower bound tries. More makes it try fewer.
    lower_bound_round: int = 20_000

    # Short searches whose failure is no error

    # Steps for each wider bias that is tried when nothing fits. More finds more advice.
    trial_steps: int = 2_500_000
    # Steps for each stage of the search for a partial program. More finds and proves better ones.
    partial_steps: int = 20_000_000
    # Examples up to which a database is also tried for an exact fit, and the steps for each stage
    # of that. More of either proves more small databases, and slows the others.
    few_examples: int = 200
    few_examples_steps: int = 4_000_000
    # Steps for each stage of the usual search, when it supplies the first candidates to an edited
    # `program.lp`. More gives better candidates on hard tasks.
    first_candidates_steps: int = 30_000_000

    # Column generation (`exact/column_generation.py`)

    # Rules that stay in the pool while the level still rises. More gives better dual values, and
    # slower selections.
    kept_rules: int = 60
    # Rules in the pool beyond which a pass looks only for uncovered positives. More delays the
    # first program.
    crowded_pool: int = 300
    # Steps that the next pass must be expected to take, for a local search to run before it. More
    # spares more quick proofs its cost.
    local_start: int = 8_000_000
    # The steps of that local search, as a share of the pass's. More finds long rules sooner, and
    # delays the proof.
    local_share: float = 0.5

    # Noise (`exact/description_length.py`)

    # Sizes of programs, in literals. Each gets passes of its own, for the rules that cover enough
    # to be in such a program. More of them finds long rules sooner, and slows the proof.
    expected_sizes: tuple[int, ...] = (14, 42)
    # Runners-up among which clingo selects after local search. More is slower and more thorough.
    shortlist: int = 60
    # Negatives of an unlisted world that are listed freely. More proves more, in more memory.
    listed_negatives: int = 30_000

    # Sampling (`exact/sampling.py`)

    # Examples beyond which a task is solved on a sample. More samples fewer tasks.
    many_examples: int = 800
    # Positives in the first sample, with four times as many negatives. More restarts less often,
    # and makes each search slower.
    sample: int = 100

    # Recursion (`exact/recursion.py`, `exact/relaxation.py`, `exact/recursive_covering.py`)

    # Tuples of the target beyond which covering goes first; with fewer it waits for so many steps.
    # More of either puts covering off.
    many_tuples: int = 600
    covering_delay: int = 6_000_000
    # Steps for covering. More finds a first recursive program on harder tasks.
    covering_steps: int = 20_000_000
    # Steps that the relaxation gets first. After that it gets one step for so many of the exact
    # search. A longer start and a lower ratio favour tasks that the relaxation solves.
    relaxation_start: int = 1_000_000
    relaxation_ratio: int = 3


current = Tuning()
