"""The tuned constants of the search for a table's best rule.

They decide how much gets proved and how soon, but never make a proof wrong. Budgets and costs are
in the steps of `Effort`, of about 0.1 microseconds each.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class StepShares:
    """How the searches of `schedule.py` share the steps. Only the ratios matter."""

    every_length: float
    climbing: float
    deepening: float


@dataclass(frozen=True)
class RuleTuning:
    """One object holds them all, so that a test can replace several at once."""

    # The default effort. Raising any of these proves longer rules, and makes a failed proof slower.
    least_steps: int = 6_500_000
    steps_per_condition: int = 25  # added for each condition in the catalog
    most_steps: int = 14_000_000
    steps_with_limit: int = 250_000_000  # instead, when a limit on length asks for a proof

    # The schedule. Most steps go to the search that is likeliest to prove something.
    shares_with_grids: StepShares = StepShares(1, 1, 30)  # the grid search can reach the limit
    shares_with_limit: StepShares = StepShares(8, 1, 2)  # there is a limit, and it can't
    shares_with_numbers: StepShares = StepShares(1, 3, 5)  # no limit; a full proof is then rare
    shares_otherwise: StepShares = StepShares(4, 1, 4)
    turn: int = 20_000  # steps; raising it saves switching, and shares better rules later
    # Steps that branch and bound has to itself for each class, up to `head_start_classes`. They
    # settle most small tables before NumPy is imported. Raising them delays the other searches.
    head_start: int = 250_000
    head_start_classes: int = 4
    # Conditions. Beyond this length, a proof for any length is about as near as one for the next
    # length, so iterative deepening stops. Raising it takes steps from that proof.
    deepest: int = 5
    # Rows. On a numeric table of this length, deepening by branch and bound has half of its share.
    # Raising it proves one more length on a few tables, and finds worse rules on the others.
    long_table: int = 2000
    # Sweeps without a better rule, after which hill climbing has half of its share. Raising it
    # finds better rules where nothing can be proved, and delays proofs.
    idle_sweeps: int = 150

    # Branch and bound
    bundles: int = 8  # for each side of an attribute; more give tighter bounds, and more children
    steps_per_try: int = 4  # to try one bundle on a short table
    rows_per_step: int = 1600  # rows that add a step to that, for each stratum of the weights
    weight_precision: int = 1024  # bounds see 1/this of a typical weight; raising it slows each try

    # clingo
    max_choices: int = 1000  # conditions; it does badly on longer chains of thresholds
    max_cells: int = 400_000  # in a question; raising it takes more memory and time to ground
    steps_per_cell: int = 25  # to ground one cell
    steps_per_conflict: int = 250  # on a small question
    cells_per_conflict_step: int = 8  # cells that add a step to that

    # The grid search. The bins are given for rules of 1, 2 and 3 conditions; longer ones are left
    # to branch and bound. More bins give tighter bounds, but the cells grow as their power.
    first_bins: tuple[int, ...] = (64, 64, 16)  # of a whole column
    later_bins: tuple[int, ...] = (128, 96, 32)  # of a box's range of thresholds
    grid_rows: int = 2**14  # times strata; from here it is used on a table without numbers too
    tail_factor: float = 3  # bins shrink by this towards a column's ends; raising it makes fewer
    least_tail: int = 20  # rows, at which they stop shrinking; raising it makes fewer too
    zoom: int = 2  # a box spans at most 1/zoom of the bins; raising it gives more, smaller boxes
    steps_per_grid: int = 900  # besides its rows and cells
    kept_cells: int = 2**23  # of histograms that are kept for later searches; each takes 8 bytes

    # Hill climbing
    # Values of the m-estimate's m that lead a climb. A higher one keeps its rule broad for longer.
    guide_ms: tuple[int, ...] = (16, 128, 1024)
    moves: int = 30  # in one stage of a climb, at most; raising it allows longer rules
    coarse_bins: int = 128  # of a chain, up to 256; raising it picks the best chains more surely
    swept_cells: int = 150_000  # rows times chains; a larger coarse sweep takes a sample of rows
    exact_sweeps: int = 2  # chains that are then swept exactly; raising it slows each move

    # Beam search
    beam_width: int = 4  # where it finds a rule to beat; raising it finds better ones, more slowly
    # Thresholds of one side that it tries at first, before it closes in on the best of them.
    # Raising it misses fewer narrow peaks, more slowly.
    beam_thresholds: int = 64
    steps_per_candidate: int = 30  # on a short table
