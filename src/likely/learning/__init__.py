"""Networks from data: their tables by `fit`, and their graphs too by `learn`."""

from typing import Any

from likely.learning.em import Convergence
from likely.learning.equivalence import EquivalenceClass, equivalence_class, structural_distance
from likely.learning.fitting import fit
from likely.learning.independence import Independence, independence_test
from likely.learning.reports import LearnedNetwork, Report, Search
from likely.learning.structures import learn


def __getattr__(name: str) -> Any:
    if name != "NetworkClassifier":
        raise AttributeError(f"module 'likely.learning' has no attribute {name!r}")
    from likely.extras import require

    require("sklearn", extra="sklearn")
    from likely.learning.classifier import NetworkClassifier

    return NetworkClassifier


__all__ = [
    "Convergence",
    "EquivalenceClass",
    "Independence",
    "LearnedNetwork",
    "Report",
    "Search",
    "equivalence_class",
    "fit",
    "independence_test",
    "learn",
    "structural_distance",
]
