"""The numbers of a network from its rows: by counting, or by EM where something is not seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, listing, warn
from likely.learning.checks import check_number
from likely.learning.em import EM
from likely.learning.estimators import Dirichlet
from likely.learning.likelihood import Likelihood, weighted_logs
from likely.learning.parameters import Parameters
from likely.learning.parts import Parts
from likely.learning.reports import Report
from likely.learning.rows import Rows
from likely.structure.descriptions import NetworkDescription
from likely.structure.graphs import Adjacency, reachable
from likely.structure.nodes import NoisyMaxNode, TableNode, check_table_size
from likely.structure.variables import Variable

PRIOR = 0.5
_RESTARTS = 5
_NUDGE = 0.01  # The share of random numbers in a start from the network's own, which may be even.


@dataclass(frozen=True)
class Settings:
    """The options of `fit` that concern the numbers."""

    prior: float | None = None
    strength: float | None = None
    restarts: int | None = None
    iterations: int = 1000
    tolerance: float = 1e-8
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("prior", "strength", "tolerance"):
            check_number(name, getattr(self, name))
        for name, least in (("restarts", 0), ("iterations", 1), ("seed", 0)):
            check_number(name, getattr(self, name), least, whole=True)


def blank_network(variables: Sequence[Variable], parents: Adjacency) -> NetworkDescription:
    """The graph with even tables."""
    nodes = []
    for variable, positions in zip(variables, parents, strict=True):
        shape = [len(each.states) for each in (*(variables[at] for at in positions), variable)]
        check_table_size(f"The table of {variable.name}", shape, "Give it fewer parents.")
        names = tuple([variables[at].name for at in positions])
        nodes.append(TableNode(variable, names, np.full(shape, 1 / shape[-1])))
    return NetworkDescription(nodes)


def estimated(
    start: NetworkDescription, data: Parts[Rows], settings: Settings, *, has_numbers: bool = False
) -> Report:
    parameters = Parameters(start)
    likelihood = Likelihood(parameters, data)
    census, updates = likelihood.census, settings.strength is not None
    if not census.rows and not updates:
        raise ModelError("The table has no rows to learn from.")
    prior = (0.0 if updates else PRIOR) if settings.prior is None else settings.prior
    estimator = Dirichlet(parameters, prior, settings.strength)
    if likelihood.needs_em and census.rows:
        em = EM(parameters, likelihood, estimator, settings.iterations, settings.tolerance)
        point, convergence = em.best_from(_starts(parameters, likelihood, settings, has_numbers))
        numbers, counts, log_likelihood = point.numbers, point.counts, point.log_likelihood
    else:
        counts, convergence = parameters.counts(parameters.given, likelihood.seen), None
        numbers = estimator.numbers(counts)
        log_likelihood = weighted_logs(counts, numbers)
    by_node = zip(start.nodes, parameters.by_node(counts), strict=True)
    report = Report(
        census.rows,
        census.weight,
        int(census.blanks[census.blanks < census.rows].sum()),
        log_likelihood,
        {node.variable.name: own[0] for node, own in by_node if isinstance(node, TableNode)},
        convergence,
        parameters.description(numbers),
    )
    _warn_of_doubts(report, settings, is_bare=not prior and not updates)
    return report


def _starts(
    parameters: Parameters, likelihood: Likelihood, settings: Settings, has_numbers: bool
) -> list[Floats]:
    """The first start is what the rows show, with a guess only where they show nothing."""
    start, census = parameters.start, likelihood.census
    hidden = [
        at
        for at, node in enumerate(start.nodes)
        if census.blanks[at] == census.rows and isinstance(node, TableNode | NoisyMaxNode)
    ]
    if settings.strength is None:
        _check_traces(start, hidden, np.flatnonzero(census.blanks < census.rows).tolist())
    even = parameters.normalised(np.ones(len(parameters.given)), parameters.given)
    seen = parameters.counts(even, likelihood.seen) * census.rows / census.weight
    random = np.random.default_rng(settings.seed)

    def drawn() -> Floats:
        return parameters.normalised(random.exponential(size=len(even)), even)

    guess = even
    if hidden:
        guess = (1 - _NUDGE) * parameters.given + _NUDGE * drawn() if has_numbers else drawn()
    restarts = _RESTARTS * bool(hidden) if settings.restarts is None else settings.restarts
    return [parameters.normalised(seen + guess, even), *(drawn() for _ in range(restarts))]


def _check_traces(start: NetworkDescription, hidden: list[int], observed: list[int]) -> None:
    informed = reachable(start.parents, observed)
    if lost := [start.variables.names[at] for at in hidden if at not in informed]:
        raise ModelError(
            f"The data says nothing about {listing(lost)}: it is never observed, and neither is "
            "anything that depends on it. Take it out, or keep its numbers by giving a `strength`."
        )


def _warn_of_doubts(report: Report, settings: Settings, *, is_bare: bool) -> None:
    if report.em and not report.em.converged and settings.tolerance:
        warn(f"EM had not converged after {settings.iterations:,} iterations. Allow it more.")
    if is_bare and (lines := report.unsupported_lines()):
        others = f", nor some settings of {len(lines) - 1:,} other tables" if lines[1:] else ""
        warn(f"No row supports {lines[0]}{others}. Without a prior, those were made even.")
