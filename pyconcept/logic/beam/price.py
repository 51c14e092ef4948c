"""The search over trees for noisy labels, at the price of a literal that predicts best."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pyconcept.core.weights import Weights
from pyconcept.logic.beam.graph import Floats, Graph, Tree
from pyconcept.logic.beam.search import QUICK, THOROUGH, TreeSearch

# A description's full length guards against every rival test as if none were like another, so on
# a few hundred examples it leaves out much that predicts. This is the share to pay instead.
_LOW_PRICE = 0.35
_FOLDS = 4  # of the cross-validation that chooses between that and the full price


def search_at_best_price(
    graph: Graph, weights: Weights, improved: Callable[[list[Tree]], object]
) -> None:
    """The low price gives the first programs. The full one must win by a standard error."""

    def losses(price: float) -> Floats:
        folds = (slice(fold, None, _FOLDS) for fold in range(_FOLDS))
        searches = (TreeSearch(graph, weights, len, price, held) for held in folds)
        return np.concatenate([search.held_out_losses() for search in searches])

    TreeSearch(graph, weights, improved, _LOW_PRICE).run(QUICK + THOROUGH)
    saved = losses(_LOW_PRICE) - losses(1)
    if saved.sum() > np.linalg.norm(saved):
        (full := TreeSearch(graph, weights, len)).run(QUICK + THOROUGH)
        improved(full.best)
