"""The API's answers about a fuzzy controller."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from likely.explorer import schemas

if TYPE_CHECKING:
    from likely.fuzzy import Controller, Variable


def outline(controller: Controller, title: str) -> schemas.Outline:
    return schemas.Outline(
        kind="fuzzy controller",
        title=title or controller.title,
        inputs=[
            _variable(name, v, _span(controller, name)) for name, v in controller.inputs.items()
        ],
        outputs=[_variable(name, v, (v.low, v.high)) for name, v in controller.outputs.items()],
        rules=list(controller.rules),
    )


def _span(controller: Controller, name: str) -> tuple[float, float]:
    """A slider needs ends even where the range is open, as the axis of a surface does."""
    low, high = controller.surface(name, points=2).axes[name].tolist()
    return low, high


def _variable(name: str, variable: Variable, span: tuple[float, float]) -> schemas.FuzzyVariable:
    low, high = span
    is_bounded = 0 < high - low < math.inf
    return schemas.FuzzyVariable(
        name=name,
        low=low if math.isfinite(low) else None,
        high=high if math.isfinite(high) else None,
        terms=[
            (term, _curve(form.on(low, high)) if callable(form) and is_bounded else str(form))
            for term, form in variable.terms.items()
        ],
    )


def _curve(fuzzy_set: Any) -> schemas.Curve:
    places, degrees = fuzzy_set.outline(16)
    return schemas.Curve(x=places.tolist(), y=degrees.tolist())


def firing(controller: Controller, readings: schemas.Readings) -> schemas.Firing:
    found = controller.explain(readings.inputs)
    return schemas.Firing(
        outputs=found.outputs,
        degrees=found.degrees,
        strengths=list(found.strengths),
        sets={name: _curve(aggregate) for name, aggregate in found.sets.items()},
    )
