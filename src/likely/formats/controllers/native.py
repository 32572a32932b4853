"""A controller in our own JSON, which holds every one exactly."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from likely.errors import FileFormatError, ModelError
from likely.formats.records import Record
from likely.formats.source import InvalidModelFile
from likely.language.rules import parse_rule, spell_rule
from likely.structure.fuzzy.controllers import (
    ControllerDescription,
    Input,
    Output,
    RuleBlock,
    Term,
    Variable,
    by_name,
    check_rule_count,
    choice,
)
from likely.structure.fuzzy.formulas import Formula, parse_formula
from likely.structure.fuzzy.shapes import Shape, checked_shape, real

_OPERATORS = {"conjunction": "min", "disjunction": "max", "implication": "min"}
_OPERATORS |= {"hedges_act_on": "set"}


@contextmanager
def _reading(record: Record) -> Iterator[None]:
    try:
        yield
    except FileFormatError:
        raise
    except ModelError as error:
        raise InvalidModelFile(f"{record.place}: {error}") from None
    record.finish()


def read(document: Record) -> ControllerDescription:
    with _reading(document):
        variables = by_name(map(_read_variable, document.records("variables")))
        return ControllerDescription(
            tuple(each for each in variables.values() if isinstance(each, Input)),
            tuple(each for each in variables.values() if isinstance(each, Output)),
            tuple(_read_block(record, variables) for record in document.records("blocks")),
            document.take("title", str, ""),
            document.take("description", str, ""),
        )


def _read_variable(record: Record) -> Variable:
    with _reading(record):
        name, terms = record.take("name", str), {}
        ends = record.take("range", list)
        if len(ends) != 2:
            raise record.error('Expected two ends as "range", each a number or null.')
        low, high = (
            far if end is None else real(end, "The end of a range")
            for end, far in zip(ends, (-math.inf, math.inf), strict=True)
        )
        for each in record.records("terms"):
            with _reading(each):
                if (term := each.take("name", str)) in terms:
                    raise ModelError(f"{name} has two terms named {term}.")
                terms[term] = _read_term(each)
        fields = (name, low, high, terms, record.take("description", str, ""))
        if choice(record.take("kind", str), ("input", "output"), "kind") == "input":
            return Input(*fields, record.take("outside", str, "refuse"))
        default, samples = record.number("default", 0), record.take("samples", int, 0)
        return Output(
            *fields,
            defuzzifier=record.take("defuzzifier", str),
            aggregation=record.take("aggregation", str),
            default=float(default) if "default" in record.fields else None,
            clamps=record.take("clamps", bool, False),
            holds=record.take("holds", bool, False),
            samples=samples if "samples" in record.fields else None,
        )


def _read_term(record: Record) -> Term:
    if "formula" in record.fields:
        return parse_formula(record.take("formula", str))
    if "value" in record.fields:
        return real(record.number("value", 0), "The value")
    kind, parameters = record.take("shape", str), record.take("parameters", list)
    return checked_shape(kind, parameters, record.number("height", 1))


def _read_block(record: Record, variables: Mapping[str, Variable]) -> RuleBlock:
    texts, rules = record.texts("rules"), []
    check_rule_count(len(texts))
    for number, text in enumerate(texts, 1):
        with _reading(Record(f"{record.place}, rule {number}", {})):
            rules.append(parse_rule(text, variables))
    with _reading(record):
        return RuleBlock(
            tuple(rules),
            enabled=record.take("enabled", bool, True),
            name=record.take("name", str, ""),
            **{key: record.take(key, str, usual) for key, usual in _OPERATORS.items()},
        )


def fields(system: ControllerDescription) -> dict[str, Any]:
    """The document, but for its header."""
    blocks = [
        _present(name=block.name)
        | {key: getattr(block, key) for key in _OPERATORS}
        | ({} if block.enabled else {"enabled": False})
        | {"rules": [spell_rule(rule, system.variables) for rule in block.rules]}
        for block in system.blocks
    ]
    variables = [_variable_fields(each) for each in system.variables.values()]
    notes = _present(title=system.title, description=system.about)
    return notes | {"variables": variables, "blocks": blocks}


def _present(**values: object) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _variable_fields(variable: Variable) -> dict[str, Any]:
    ends = tuple(end if math.isfinite(end) else None for end in (variable.low, variable.high))
    kind = type(variable).__name__.lower()
    found = _present(name=variable.name, kind=kind, description=variable.about, range=ends)
    if isinstance(variable, Input):
        found["outside"] = variable.outside
    elif isinstance(variable, Output):
        found |= {"defuzzifier": variable.defuzzifier, "aggregation": variable.aggregation}
        found |= {} if variable.default is None else {"default": variable.default}
        found |= _present(clamps=variable.clamps, holds=variable.holds, samples=variable.samples)
    return found | {"terms": [{"name": n, **_term_fields(t)} for n, t in variable.terms.items()]}


def _term_fields(term: Term) -> dict[str, Any]:
    if isinstance(term, Shape):
        height = {"height": term.height} if term.height != 1 else {}
        return {"shape": term.kind, "parameters": term.parameters, **height}
    return {"formula": str(term)} if isinstance(term, Formula) else {"value": term}
