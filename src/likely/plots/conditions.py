"""What a picture says of its evidence and interventions."""

from __future__ import annotations

from typing import Any, NamedTuple

from likely.inference.findings import Given, variables_of
from likely.inference.interventions import acting_on_given, settings_in
from likely.language.linear import mentioned
from likely.language.syntax import spell

_Stated = list[tuple[str, set[int]]]  # Each one's text, and the variables that it is about.


class Conditions(NamedTuple):
    text: str
    tags: dict[int, str]


def conditions_of(model: Any, given: Given) -> Conditions:
    """The evidence of a conditioned model is included."""
    is_discrete = all(model._context.variables.states)
    acts, findings = (_discrete if is_discrete else _continuous)(model._context, given)
    tags = {node: "given" for _, nodes in findings for node in nodes}
    tags |= {node: "do" for _, nodes in acts for node in nodes}
    texts = [*[f"do({text})" for text, _ in acts], *[text for text, _ in findings]]
    return Conditions(", ".join(texts), tags)


def _discrete(context: Any, given: Given) -> tuple[_Stated, _Stated]:
    context, rest = acting_on_given(context, given)
    variables = context.variables
    acts = [
        (f"{variables[node].name} = {variables[node].states[state]}", {node})
        for node, state in settings_in(context).items()
    ]
    return acts, [(each.text, variables_of(each)) for each in context.given(rest).findings]


def _continuous(context: Any, given: Given) -> tuple[_Stated, _Stated]:
    from likely.continuous.statements import Act, Claim, Measured, read_statements

    def about(statement: Any) -> set[int]:
        if isinstance(statement, Act | Claim):
            return set(mentioned(statement.expression, context.variables))
        return {statement.variable} if isinstance(statement, Measured) else variables_of(statement)

    read = read_statements(given, context.variables)
    acts = [(spell(each.expression), about(each)) for each in read if isinstance(each, Act)]
    return acts, [(each.text, about(each)) for each in context.knowing(given).statements]
