"""FLL, the language of fuzzylite and pyfuzzylite, in versions 4 to 8."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from likely.formats.controllers import fuzzylite, writing
from likely.formats.controllers.fuzzylite import CONORMS, NORMS
from likely.formats.controllers.reading import Reader, Section, open_range
from likely.formats.controllers.writing import numbers_text, spelling
from likely.formats.files import FilePath
from likely.formats.writing import NameRule
from likely.structure.fuzzy.controllers import (
    WEIGHTED,
    ControllerDescription,
    Input,
    Output,
    RuleBlock,
    Term,
    Variable,
    by_name,
    check_rule_count,
)
from likely.structure.fuzzy.shapes import Shape

_RESOLUTION = 1000  # For the tool's own use. It is not read, since results are exact.
_DEFUZZIFIERS = {
    **{"Centroid": "centroid", "Bisector": "bisector", "MeanOfMaximum": "mean_of_max"},
    **{"SmallestOfMaximum": "smallest_of_max", "LargestOfMaximum": "largest_of_max"},
    **{"WeightedAverage": "weighted_average", "WeightedSum": "weighted_sum"},
}
_COMMON = ("description", "enabled")
_VARIABLE = (*_COMMON, "range", "lock-range")
_OUTPUT = ("aggregation", "accumulation", "defuzzifier", "default", "lock-previous", "lock-valid")
_SETTINGS = {
    "engine": ("description",),
    "inputvariable": _VARIABLE,
    "outputvariable": (*_VARIABLE, *_OUTPUT),
    "ruleblock": (*_COMMON, "conjunction", "disjunction", "implication", "activation"),
}
_ITEMS = {"inputvariable": "term", "outputvariable": "term", "ruleblock": "rule"}
_OLD_KEYS = {"accumulation": "aggregation", "lock-valid": "lock-previous"}
_TEXT = NameRule(r"[^#]*", "hold no #")


def read(path: FilePath, text: str) -> ControllerDescription:
    reader = Reader(path, text)
    sections = _sections(reader)
    engine, *others = sections["engine"] or [Section(0, "engine")]
    if others:
        raise reader.error(others[0].at, "A second engine starts here; keep one in each file.")
    names = [section.name for section in sections["inputvariable"]]
    inputs = [_input(reader, section, names) for section in sections["inputvariable"]]
    outputs = [_output(reader, section, names) for section in sections["outputvariable"]]
    check_rule_count(sum(len(section.items) for section in sections["ruleblock"]))
    variables = by_name((*inputs, *outputs))
    blocks = [_block(reader, section, variables) for section in sections["ruleblock"]]
    return reader.finish(inputs, outputs, blocks, engine.name, _about(engine))


def _sections(reader: Reader) -> dict[str, list[Section]]:
    sections: dict[str, list[Section]] = {kind: [] for kind in _SETTINGS}
    section = None
    for at, line in reader.lines():
        key, colon, value = map(str.strip, line.partition("#")[0].partition(":"))
        if not key and not colon:
            continue
        if colon and key.lower() in sections:
            section = Section(at, key.lower(), value)
            sections[section.kind].append(section)
        elif section is None or not colon:
            raise reader.expected(at, "`key: value`" if section else "`Engine: name`", line)
        elif key.lower() == _ITEMS.get(section.kind):
            section.items.append((at, value))
        else:
            reader.note(
                section, at, _OLD_KEYS.get(key.lower(), key), value, _SETTINGS[section.kind]
            )
    return sections


def _about(section: Section) -> str:
    return section.settings.get("description", (0, ""))[1]


def _fields(
    reader: Reader, section: Section, inputs: Sequence[str], weighted: bool
) -> tuple[str, float, float, dict[str, Term], str]:
    reader.check_enabled(section)
    low, high = reader.values(*section.settings.get("range", (0, "-inf inf")), 2)
    terms: dict[str, Term] = {}
    for at, text in section.items:
        name, rest = (*text.split(maxsplit=1), "", "")[:2]
        with reader.term(terms, section.name, name, at):
            terms[name] = fuzzylite.read_term(reader, at, rest, inputs, weighted)
    return section.name, *open_range(low, high, weighted), terms, _about(section)


def _input(reader: Reader, section: Section, inputs: Sequence[str]) -> Input:
    outside = "clamp" if reader.flag(section, "lock-range") else "extend"
    return reader.variable(section.at, Input, *_fields(reader, section, inputs, False), outside)


def _output(reader: Reader, section: Section, inputs: Sequence[str]) -> Output:
    at, words = reader.required(section, "defuzzifier")
    word, parameter = (*words.lower().split(), "", "")[:2]
    method = reader.meaning(at, word, _DEFUZZIFIERS, "defuzzifier")
    aggregation = reader.option(
        section, "aggregation", CONORMS, "sum" if method in WEIGHTED else ""
    )
    if not aggregation:
        raise reader.invalid(section.at, f"{section.name} has no aggregation for its {method}.")
    fields = _fields(reader, section, inputs, method in WEIGHTED)
    if parameter == "takagisugeno" and any(isinstance(t, Shape) for t in fields[3].values()):
        raise reader.unsupported(at, f"{section.name} takes a membership shape as a Sugeno term")
    return reader.variable(
        section.at,
        Output,
        *fields,
        defuzzifier=method,
        aggregation=aggregation,
        default=reader.default(*section.settings.get("default", (0, "nan"))),
        clamps=reader.flag(section, "lock-range"),
        holds=reader.flag(section, "lock-previous"),
    )


def _block(reader: Reader, section: Section, variables: Mapping[str, Variable]) -> RuleBlock:
    at, activation = section.settings.get("activation", (0, "general"))
    if activation.lower() in map(str.lower, NORMS):  # Before version 6, it named the implication.
        section.settings.setdefault("implication", (at, activation))
    elif activation.lower() not in ("general", "none", ""):
        raise reader.unsupported(at, f"The activation is {reader.excerpt(activation)}, not General")
    rules = []
    for at, text in section.items:
        with reader.pointing(at):
            rules.append(fuzzylite.read_rule(text, variables))
    keys = {"and": "conjunction", "or": "disjunction", "then": "implication"}
    found = {
        w: reader.option(section, k, CONORMS if w == "or" else NORMS, "") for w, k in keys.items()
    }
    operators = found["and"] or "min", found["or"] or "max", found["then"] or "min"
    enabled = reader.flag(section, "enabled", True)
    block = RuleBlock(tuple(rules), *operators, "strength", enabled, section.name)
    with reader.pointing(section.at):
        fuzzylite.check_operators(block, variables, {w: keys[w] for w in keys if not found[w]})
    return block


def write(system: ControllerDescription) -> Iterator[str]:
    writing.check_names(system, writing.WORD)
    writing.check_exact(system)
    yield from _heading("Engine", system.title, system.about)
    for variable in system.variables.values():
        kind = "InputVariable" if isinstance(variable, Input) else "OutputVariable"
        yield from _heading(kind, variable.name, variable.about)
        yield "  enabled: true"
        yield f"  range: {numbers_text([variable.low, variable.high])}"
        if isinstance(variable, Input):
            yield f"  lock-range: {variable.outside == 'clamp'}".lower()
        elif isinstance(variable, Output):
            yield from _output_lines(variable)
        for name in variable.terms:
            yield f"  term: {name} {fuzzylite.term_text(system, variable, name)}"
    for block in system.blocks:
        yield from _heading("RuleBlock", block.name, "")
        yield f"  enabled: {block.enabled}".lower()
        yield f"  conjunction: {spelling(NORMS, block.conjunction, 'conjunction')}"
        yield f"  disjunction: {spelling(CONORMS, block.disjunction, 'disjunction')}"
        yield f"  implication: {spelling(NORMS, block.implication, 'implication')}"
        yield "  activation: General"
        yield from (f"  rule: {text}" for text in fuzzylite.rule_texts(system, block))


def _heading(kind: str, name: str, about: str) -> Iterator[str]:
    for key, text in ((kind, name), ("  description", about))[: 1 + bool(about)]:
        _TEXT.check("the text", text)
        yield f"{key}: {' '.join(text.split())}"


def _output_lines(output: Output) -> Iterator[str]:
    adds = output.is_weighted and output.aggregation == "sum"
    method = spelling(_DEFUZZIFIERS, output.defuzzifier, "defuzzifier")
    yield f"  lock-range: {output.clamps}".lower()
    aggregation = spelling(CONORMS, output.aggregation, "aggregation")
    yield f"  aggregation: {'none' if adds else aggregation}"
    yield f"  defuzzifier: {method} {'Automatic' if output.is_weighted else _RESOLUTION}"
    yield f"  default: {'nan' if output.default is None else numbers_text([output.default])}"
    yield f"  lock-previous: {output.holds}".lower()
