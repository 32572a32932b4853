"""From a model and a question to the picture that suits them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from matplotlib.axes import Axes

from likely.errors import QueryError, listing
from likely.inference.credal.contexts import RangedContext
from likely.inference.distributions import Subject, subjects_of
from likely.inference.findings import Given
from likely.language.binding import as_variable
from likely.language.events import Event
from likely.language.linear import mentioned
from likely.language.syntax import (
    Expression,
    Label,
    Name,
    Operation,
    all_of,
    is_arithmetic,
    spell,
)
from likely.models.joint import Joint
from likely.plots import densities, events, spans, style, tables
from likely.plots.conditions import conditions_of
from likely.plots.networks import graph_of
from likely.structure.descriptions import JointDescription
from likely.views.text import number

_CONNECTIVES = ("not", "and", "or", "xor", "implies", "iff")
_MOST_SWINGS = 12


@dataclass(frozen=True)
class Asked:
    """A question cut at its bar, with the evidence that was given beside it."""

    model: Any
    subjects: tuple[Expression, ...]
    conditions: tuple[Expression, ...]
    beside: Given

    @cached_property
    def given(self) -> Given:
        return [self.beside, *map(Event, self.conditions)]

    @cached_property
    def note(self) -> str:
        text = conditions_of(self.model, self.given).text
        return f"given {text}" if text else ""

    def variable(self, subject: Expression) -> str | None:
        variables = self.model._context.variables
        position = as_variable(subject, variables)
        return None if position is None else variables.names[position]

    @property
    def names(self) -> list[str]:
        names = [self.variable(subject) for subject in self.subjects]
        if None in names:
            wrong = self.subjects[names.index(None)]
            self.p(wrong)  # A misspelt name is better told by the model.
            raise QueryError(f"This picture takes the names of variables; found {spell(wrong)}.")
        return [name for name in names if name]

    def p(self, *parts: Expression) -> float:
        return self.model.p(Event(all_of(parts)), self.given)

    def cases(self, subject: Expression) -> dict[str, Expression]:
        """An event for each state of a variable. Anything else is one event."""
        if (name := self.variable(subject)) is None:
            return {spell(subject): subject}
        return {
            f"{name} = {state}": Operation("=", (Name(name), Label(state)))
            for state in self.model.states(name)
        }


def plot(
    model: Any, subjects: Sequence[Subject], given: Given, kind: str | None, ax: Axes | None
) -> Axes:
    question = subjects_of(model._context.variables, subjects)
    asked = Asked(model, question.subjects, question.conditions, given)
    kind = tables.checked_kind(kind or _usual_kind(asked), list(KINDS), "A model")
    if kind in ("venn", "bayes", "tornado", "density") and not subjects:
        raise QueryError(f"Say what the {kind} picture is of: give a question.")
    return KINDS[kind](asked, kind, ax)


def _usual_kind(asked: Asked) -> str:
    if not asked.subjects and not isinstance(asked.model._source, JointDescription):
        return "network"
    if isinstance(asked.model._context, RangedContext):
        return "ranges"
    if not asked.subjects:
        return "heatmap" if len(asked.model.variables) > 1 else "bar"
    if (names := _continuous(asked)) and len(asked.subjects) == 1:
        return "density" if len(names) == 1 or is_arithmetic(asked.subjects[0]) else "venn"
    if all(is_arithmetic(each) or asked.variable(each) for each in asked.subjects):
        return "heatmap" if len(asked.subjects) > 1 else "bar"
    return "venn"


def _network(asked: Asked, kind: str, ax: Axes | None) -> Axes:
    return graph_of(asked.model, asked.names, asked.given, bars=kind == "network").draw(ax)


def _table(asked: Asked, kind: str, ax: Axes | None) -> Axes:
    subjects = asked.subjects or map(Name, asked.model.variables)
    shown = asked.model.dist(*map(Event, subjects), given=asked.given)
    if hasattr(shown, "pdf"):
        raise QueryError(f"A continuous variable has no {kind} chart. Draw its density.")
    return tables.table(shown, kind, ax, asked.note)


def _marginals(asked: Asked, _: str, ax: Axes | None) -> Axes:
    chosen = {name: asked.model.dist(name, given=asked.given) for name in asked.names}
    return tables.marginals(chosen or asked.model.marginals(asked.given), ax, asked.note)


def _continuous(asked: Asked) -> list[str]:
    variables = asked.model._context.variables
    named = dict.fromkeys(at for each in asked.subjects for at in mentioned(each, variables))
    return [variables.names[at] for at in named if not variables[at].states]


def _density(asked: Asked, _: str, ax: Axes | None) -> Axes:
    names, subject = _continuous(asked), all_of(asked.subjects)
    if len(asked.subjects) == 1 and names and (asked.variable(subject) or is_arithmetic(subject)):
        shown = asked.model.dist(Event(subject), given=asked.given)
        return densities.density(shown, ax, asked.note)
    if len(names) != 1:
        raise QueryError(
            "A density is drawn for one continuous variable, or for an event about one; found "
            f"{listing(names) or 'none'}."
        )
    shown, chance = asked.model.dist(names[0], given=asked.given), asked.p(subject)
    within = asked.model.dist(names[0], given=[asked.given, Event(subject)]) if chance else shown
    ax = densities.density(shown, ax, part=(within, chance))
    style.entitle(ax, f"P({style.short(spell(subject), 90)}) = {number(chance)}", asked.note)
    return ax


def _venn(asked: Asked, _: str, ax: Axes | None) -> Axes:
    """Several events get a circle each. One event is shaded among the circles of its parts."""
    circles, title, shaded = list(asked.subjects), "Probability of each region", None
    if len(circles) == 1:
        (whole,) = circles
        title = f"P({style.short(spell(whole), 90)}) = {number(asked.p(whole))}"
        parts = list(dict.fromkeys(_atoms(whole)))
        circles = parts if len(parts) <= 3 else [whole]
        shaded = _regions_of(whole, circles)
    if len(circles) > 3:
        raise QueryError(f"A Venn diagram holds up to three events; found {len(circles)}.")
    chances = {
        region: asked.p(*map(_signed, circles, region))
        for region in product((True, False), repeat=len(circles))
    }
    ax = events.venn([spell(circle) for circle in circles], chances, shaded, ax)
    style.entitle(ax, title, asked.note)
    return ax


def _signed(event: Expression, holds: bool) -> Expression:
    return event if holds else Operation("not", (event,))


def _atoms(event: Expression) -> list[Expression]:
    if isinstance(event, Operation) and event.operator in _CONNECTIVES:
        return [atom for part in event.parts for atom in _atoms(part)]
    return [event]


def _regions_of(event: Expression, circles: list[Expression]) -> list[Any]:
    """Where the event holds by logic alone, which a region of probability 0 does not change."""

    def renamed(part: Any) -> Expression:
        if part in circles:
            return Name(str(circles.index(part)))
        return Operation(part.operator, tuple(map(renamed, part.parts)))

    regions = Joint.uniform({str(at): (True, False) for at in range(len(circles))})
    return list(regions.worlds(Event(renamed(event))))


def _bayes(asked: Asked, _: str, ax: Axes | None) -> Axes:
    """What follows the bar is the evidence to draw, and `given` is known beforehand."""
    if not asked.conditions:
        raise QueryError('Bayes\' rule needs a hypothesis and evidence, as in "disease | test".')
    model, hypothesis, seen = asked.model, all_of(asked.subjects), Event(all_of(asked.conditions))
    cases = asked.cases(hypothesis)
    if asked.variable(hypothesis) is None:
        cases[spell(_signed(hypothesis, False))] = _signed(hypothesis, False)
    if len(cases) > tables.MOST_SLICES:
        raise QueryError(
            f"The picture holds {tables.MOST_SLICES} hypotheses, and {spell(hypothesis)} has "
            f"{len(cases)} states. Ask about one of them: {next(iter(cases))}."
        )
    rows, total = [], model.p(seen, asked.beside)
    for name, case in cases.items():
        prior = model.p(Event(case), asked.beside)
        likelihood = model.p(seen, [asked.beside, Event(case)]) if prior else 0.0
        rows.append(events.Hypothesis(name, prior, likelihood, asked.p(case)))
    evidence = ", ".join(map(spell, asked.conditions))
    ax = events.bayes(rows, evidence, ax)
    known = Asked(model, (), (), asked.beside).note
    note = f"the dark area is P({style.short(evidence, 60)}) = {number(total)}"
    title = f"P({style.short(spell(hypothesis), 40)} | {style.short(evidence, 40)})"
    style.entitle(ax, title, f"{known}; {note}" if known else note, room=4.4)
    return ax


def _tornado(asked: Asked, _: str, ax: Axes | None) -> Axes:
    event = all_of(asked.subjects)
    answer = asked.p(event)
    ranked = asked.model.sensitivity(Event(event), asked.given, top=_MOST_SWINGS)
    swings = [
        spans.Swing(
            _entry(row),
            row["value"],
            *[answer if row[end] is None else row[end] for end in ("at_0", "at_1")],
        )
        for row in ranked.iter_rows(named=True)
        if row["derivative"]
    ]
    if not swings:
        raise QueryError(f"No small change of a number moves the probability of {spell(event)}.")
    ax = spans.tornado(answer, swings, ax)
    style.entitle(ax, f"P({style.short(spell(event), 90)}) = {number(answer)}", asked.note)
    return ax


def _entry(row: dict[str, Any]) -> str:
    own = f"{row['variable']} = {row['state']}"
    return f"P({own} | {row['given']})" if row["given"] else f"P({own})"


def _ranges(asked: Asked, _: str, ax: Axes | None) -> Axes:
    subjects = asked.subjects or map(Name, asked.model.variables)
    cases = {name: case for each in subjects for name, case in asked.cases(each).items()}
    spans.check_count(len(cases))
    found = {name: asked.model.bounds(Event(case), asked.given) for name, case in cases.items()}
    ax = spans.ranges(found, ax)
    style.entitle(ax, "Range of each probability", asked.note)
    return ax


KINDS: dict[str, Callable[[Asked, str, Axes | None], Axes]] = {
    **dict.fromkeys(("network", "graph"), _network),
    **dict.fromkeys(("bar", "pie", "heatmap"), _table),
    "marginals": _marginals,
    "density": _density,
    "venn": _venn,
    "bayes": _bayes,
    "tornado": _tornado,
    "ranges": _ranges,
}
