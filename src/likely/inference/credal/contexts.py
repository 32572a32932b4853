"""What inference knows about a model with ranges."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, QueryError
from likely.inference.circuits import deterministic_table
from likely.inference.factors import Factors, factors_of
from likely.inference.findings import Becomes, Finding, Given, read_findings
from likely.inference.queries import Context
from likely.structure.credal import Box, Sets
from likely.structure.descriptions import Description, NetworkDescription
from likely.structure.nodes import (
    DecisionNode,
    FormulaNode,
    LookupNode,
    Node,
    NoisyMaxNode,
    RangedNode,
    TableNode,
)
from likely.structure.ranges import RangedJointDescription, no_single_answer

_DISCRETE = TableNode | LookupNode | FormulaNode | NoisyMaxNode | DecisionNode
_FEW_STATES = 3  # Up to here, trying each corner is quicker than sorting.


class RangedContext(Context):
    """It has no factors and no planner, so whatever needs single numbers is refused.

    `central` is the model at the centre of its ranges, which rules out only what all the others
    do. `sets` holds the ranges, by the number of the table among its factors.
    """

    def __init__(self, central: Context, sets: Mapping[int, Sets]) -> None:
        self.central, self.sets = central, sets
        self.variables, self.findings = central.variables, central.findings
        self.prepared = {}

    def __getattr__(self, name: str) -> Any:
        if name in ("factors", "planner", "observations"):
            raise no_single_answer()
        raise AttributeError(name)

    def under(self, findings: Sequence[Finding]) -> RangedContext:
        return RangedContext(self.central.under(findings), self.sets)

    def given(self, given: Given) -> RangedContext:
        if given is None:
            return self
        findings = read_findings(given, self.variables)
        if revisions := [finding.text for finding in findings if isinstance(finding, Becomes)]:
            raise QueryError(
                f"{revisions[0]} would weigh each distribution within the ranges differently, so "
                "`bounds` cannot take it. Give the report as a `likelihood`."
            )
        return RangedContext(self.central.given(findings), self.sets)


def central(context: Context) -> Context:
    """A context with the same graph, for what does not depend on the numbers."""
    return context.central if isinstance(context, RangedContext) else context


def ranged_context(description: Description) -> RangedContext | None:
    """None for a model without ranges."""
    if isinstance(description, RangedJointDescription):
        shape, box = description.shape, description.box
        scope, table = tuple(range(len(shape))), box.centre().reshape(shape)
        factors = Factors(list(shape), [scope], [table], directed=False)
        return RangedContext(Context(description.variables, factors), {0: box})
    if isinstance(description, NetworkDescription) and RangedNode in map(type, description.nodes):
        factors, sets = _network_factors(description)
        return RangedContext(Context(description.variables, factors), sets)
    return None


def _network_factors(network: NetworkDescription) -> tuple[Factors, dict[int, Sets]]:
    factors = factors_of(network.with_nodes([_at_centre(node, network) for node in network.nodes]))
    sets: dict[int, Sets] = {}
    for position, node in enumerate(network.nodes):
        if isinstance(node, RangedNode) and node.is_noisy:
            sets |= _separate_causes(factors, position, node, network.parents[position])
        elif isinstance(node, RangedNode):
            sets[position] = node.sets[0]
    return replace(factors), {table: _quickest(its) for table, its in sets.items()}


def _at_centre(node: Node, network: NetworkDescription) -> Node:
    if isinstance(node, _DISCRETE):
        return node
    if not isinstance(node, RangedNode):
        name = node.variable.name
        raise ModelError(
            f"{name} is continuous or depends on what is, and `bounds` needs a model with ranges "
            "to be discrete throughout. Cut the continuous variables into states.",
            name,
        )
    centres = [sets.centre() for sets in node.sets]
    if node.is_noisy:
        return NoisyMaxNode(node.variable, node.parents, tuple(centres[:-1]), centres[-1][0])
    shape = [len(network.variables.named(parent).states) for parent in node.parents]
    return TableNode(node.variable, node.parents, centres[0].reshape(*shape, -1))


def _separate_causes(
    factors: Factors, position: int, node: RangedNode, parents: tuple[int, ...]
) -> dict[int, Sets]:
    """Give each cause's effect a hidden variable, so that each range stands in one row only."""
    levels = np.arange(factors.sizes[position])
    stronger = deterministic_table(np.minimum.outer(levels, levels), len(levels))

    def add(inputs: tuple[int, ...], table: Floats) -> int:
        factors.scopes.append((*inputs, len(factors.sizes)))
        factors.tables.append(table)
        factors.sizes.append(len(levels))
        return len(factors.sizes) - 1

    so_far = add((), node.sets[-1].centre()[0])
    sets = {so_far: node.sets[-1]}
    for parent, link in zip(parents, node.sets, strict=False):
        effect = add((parent,), link.centre())
        sets[effect] = link
        so_far = add((so_far, effect), stronger)
    factors.scopes[position], factors.tables[position] = (so_far, position), np.eye(len(levels))
    factors.chains.pop(position, None)
    return sets


def _quickest(sets: Sets) -> Sets:
    states = sets.lower.shape[1]
    is_small = isinstance(sets, Box) and states <= _FEW_STATES
    return sets.corners(np.arange(states)) if is_small else sets  # type: ignore[union-attr]
