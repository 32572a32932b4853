"""An upper bound on the mean of a gamble on the target, which is called off without the evidence.

Variables are summed out from the leaves up, and each row takes its best distribution afresh in
every context. That is more freedom than the model has, so the result can only be too high. A
backward pass then finds the rows that used the freedom most: those are the ones to branch on.

A message's first axis is its side. A likelihood has two, upper bounds on it and on its negative, so
that both are maximised. The gamble has only the first.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from likely.arrays import Floats
from likely.inference.credal.steps import Input, Step, steps_of
from likely.inference.credal.tasks import Task
from likely.structure.credal import Sets

_SMALLEST = 1e-100  # Smaller entries are rounded upwards, so underflow cannot break the bound.
_STEP_WORK, _ENTRY_WORK = 30, 0.03  # About the microseconds that each takes.


class _Product(NamedTuple):
    before: Floats
    likelihood: Floats
    scale: float


class _Trace(NamedTuple):
    products: list[_Product]
    values: Floats  # By context, row and state, like the distributions that were `chosen`.
    chosen: Floats
    scale: float


@dataclass
class Sweep:
    """A forward pass. `log_gain` is minus infinity if the gamble's mean cannot exceed zero."""

    messages: list[Floats]
    traces: list[_Trace] = field(default_factory=list)
    log_gain: float = 0.0


class Advice(NamedTuple):
    """For each table with ranges, one choice for all contexts, and what each row loses by it."""

    tables: dict[int, Floats]
    regrets: dict[int, Floats]


class Relaxation:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._steps = steps_of(task)
        self._evidence = [_scaled(np.stack([each, -each]))[0] for each in task.weights.values()]
        self.work = sum(
            len(step.inputs) * (_STEP_WORK + _ENTRY_WORK * math.prod(step.shape))
            for step in self._steps
        )

    def forward(self, gamble: Floats, sets: Mapping[int, Sets]) -> Sweep:
        sweep = Sweep([gamble[None], *self._evidence])
        for step in self._steps:
            values, products = _product(step, sweep.messages)
            chosen = self._task.tables[step.variable]
            values = values.reshape(-1, *chosen.shape)
            if step.variable in sets:
                chosen = sets[step.variable].best(values)
            means, scale = _scaled((values * chosen).sum(axis=-1))
            sweep.messages.append(means.reshape(-1, *step.shape[:-1]))
            sweep.traces.append(_Trace(products, values, chosen, scale))
            sweep.log_gain += sum([math.log(each.scale) for each in products], math.log(scale))
            if len(step.shape) == 1 and means.flat[0] <= 0:
                sweep.log_gain = -math.inf
                break
        return sweep

    @np.errstate(over="ignore", invalid="ignore")  # The advice only steers the search.
    def advice(self, sweep: Sweep, sets: Mapping[int, Sets]) -> Advice:
        advice = Advice({}, {})
        slopes: dict[int, Floats] = {}  # The bound's derivative by each message.
        for step, trace in zip(self._steps[::-1], sweep.traces[::-1], strict=True):
            output = sweep.messages[step.output]
            slope = slopes.pop(step.output) if output.ndim > 1 else np.eye(len(output))[0]
            slope = slope.reshape(*trace.values.shape[:2], 1) / trace.scale
            if step.variable in sets:
                weighted = slope * trace.values
                best = advice.tables[step.variable] = sets[step.variable].best(weighted.sum(axis=0))
                advice.regrets[step.variable] = (weighted * (trace.chosen - best)).sum(axis=(0, 2))
            slope = (slope * trace.chosen).reshape(-1, *step.shape)
            for source, product in zip(step.inputs[:0:-1], trace.products[::-1], strict=True):
                slope = slope / product.scale
                gains = slope * product.before
                sides = np.stack([gains.clip(0).sum(axis=0), (-gains).clip(0).sum(axis=0)])
                slopes[source.message] = _unfitted(sides, source, sweep.messages)
                slope = slope * _favourable(product.before, product.likelihood)
            slopes[step.inputs[0].message] = _unfitted(slope, step.inputs[0], sweep.messages)
        return advice


def _product(step: Step, messages: list[Floats]) -> tuple[Floats, list[_Product]]:
    values, products = _fitted(step.inputs[0], messages), []
    for source in step.inputs[1:]:
        likelihood = _fitted(source, messages)
        after, scale = _scaled(values * _favourable(values, likelihood))
        products.append(_Product(values, likelihood, scale))
        values = after
    if values.shape[1:] != step.shape:
        values = np.broadcast_to(values, (len(values), *step.shape))
    return values, products


def _favourable(values: Floats, likelihood: Floats) -> Floats:
    """Gains are multiplied by the greatest likelihood, and losses by the least."""
    return np.where(values > 0, likelihood[0], -likelihood[1])


def _scaled(values: Floats) -> tuple[Floats, float]:
    sizes = np.abs(values)
    scale = float(sizes.max()) or 1.0
    values = values / scale
    if sizes.min() < _SMALLEST * scale:
        values = np.where(sizes < _SMALLEST * scale, _SMALLEST * (values > 0), values)
    return values, scale


def _fitted(source: Input, messages: list[Floats]) -> Floats:
    message = messages[source.message]
    if source.dropped:
        message = message.max(axis=source.dropped)
    return message.transpose(source.order).reshape(source.shape)


def _unfitted(slope: Floats, source: Input, messages: list[Floats]) -> Floats:
    """A derivative by what `_fitted` gave, as one by the message."""
    message = messages[source.message]
    spread = tuple([axis for axis, size in enumerate(source.shape) if size == 1])
    kept = [size for axis, size in enumerate(message.shape) if axis not in source.dropped]
    slope = slope.sum(axis=spread).reshape([kept[axis] for axis in source.order])
    slope = slope.transpose(sorted(range(len(kept)), key=source.order.__getitem__))
    if not source.dropped:
        return slope
    is_top = message == message.max(axis=source.dropped, keepdims=True)
    return (
        np.expand_dims(slope, source.dropped) * is_top / is_top.sum(source.dropped, keepdims=True)
    )
