"""The UAI competition format, for Bayesian and Markov networks, and its evidence files."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, TooLarge
from likely.formats.drafts import MAX_NUMBERED_STATES
from likely.formats.files import FilePath
from likely.formats.source import Source, parse_numbers
from likely.formats.writing import row_texts, table_nodes
from likely.structure.descriptions import (
    NO_NOTES,
    MarkovDescription,
    NetworkDescription,
    Notes,
    Potential,
)
from likely.structure.nodes import MAX_AXES, MAX_TABLE_ENTRIES, TableNode, check_table_size
from likely.structure.variables import Variable

_COMMENT = re.compile(r"#[^\n]*")
_NAMES_MARK = "# likely names: "
_NORMALISED = 1e-4


class Words:
    """The words of a file, taken in turn."""

    def __init__(self, path: FilePath, text: str) -> None:
        self.source = Source(path, _COMMENT.sub("", text) if "#" in text else text)
        self.words = self.source.text.split()
        self.taken = 0

    def at(self, index: int | None = None) -> int:
        """The place of a word, by default the last one taken. This is slow, and only for errors."""
        index = min(self.taken - 1 if index is None else index, len(self.words) - 1)
        found = next(islice(re.finditer(r"\S+", self.source.text), max(index, 0), None), None)
        return found.start() if found else 0

    def take(self, count: int, wanted: str) -> list[str]:
        self.taken += count
        if self.taken > len(self.words):
            raise self.source.error(self.at(), f"The file ends where {wanted} should follow.")
        return self.words[self.taken - count : self.taken]

    def count(self, wanted: str, least: int = 0, below: float = math.inf) -> int:
        (word,) = self.take(1, wanted)
        if not (word.isdecimal() and len(word) < 19 and least <= int(word) < below):
            raise self.source.expected(self.at(), wanted, word)
        return int(word)

    def numbers(self, count: int, wanted: str) -> Floats:
        words = self.take(count, wanted)
        numbers = parse_numbers(words)
        return (
            self.source.numbers(self.at(self.taken - count), words) if numbers is None else numbers
        )

    def finish(self) -> None:
        if self.taken < len(self.words):
            found = self.words[self.taken]
            raise self.source.expected(self.at(self.taken), "the end of the file", found)


def read(path: FilePath, text: str) -> NetworkDescription | MarkovDescription:
    words = Words(path, text)
    (header,) = words.take(1, "BAYES or MARKOV")
    if header.upper() not in ("BAYES", "MARKOV", "V-CREDAL", "H-CREDAL"):
        raise words.source.expected(words.at(), "BAYES or MARKOV", header)
    sizes = _read_sizes(words)
    scopes = [_read_scope(words, sizes) for _ in range(words.count("the number of tables"))]
    variables, notes = _variables(Source(path, text), sizes)
    if header.upper().endswith("CREDAL"):
        from likely.formats.credal import read_network

        return read_network(words, header.upper(), variables, scopes, notes)
    first_table = words.taken
    tables = [_read_table(words, [sizes[variable] for variable in scope]) for scope in scopes]
    words.finish()
    names = [tuple([variables[variable].name for variable in scope]) for scope in scopes]
    if header.upper() == "BAYES" and (network := _network(variables, names, tables, notes)):
        return network
    try:
        return MarkovDescription(variables, map(Potential, names, tables), notes)
    except ModelError as error:
        entries = words.source.numbers(0, words.words[first_table:])
        fault = first_table + int(np.argmin(np.isfinite(entries) & (entries >= 0)))
        raise words.source.invalid(words.at(fault), error) from None


def _read_sizes(words: Words) -> list[int]:
    count = words.count("the number of variables", least=1)
    sizes = [words.count("a number of states", least=1) for _ in range(count)]
    if sum(sizes) > MAX_NUMBERED_STATES:
        raise TooLarge(
            f"{words.source.place(words.at())}: The variables have {sum(sizes):,} states in all; "
            f"the limit is {MAX_NUMBERED_STATES:,}."
        )
    return sizes


def _read_scope(words: Words, sizes: Sequence[int]) -> list[int]:
    wanted = f"a variable from 0 to {len(sizes) - 1}"
    scope = [words.count(wanted, below=len(sizes)) for _ in range(words.count("a scope's size"))]
    shape = [sizes[variable] for variable in scope]
    if len(shape) > MAX_AXES or math.prod(shape) > MAX_TABLE_ENTRIES:
        check_table_size(f"{words.source.place(words.at())}: This table", shape)
    if len(set(scope)) < len(scope):
        raise words.source.invalid(words.at(), "This scope lists a variable twice.")
    return scope


def _read_table(words: Words, shape: Sequence[int]) -> Floats:
    size = math.prod(shape)
    words.count(f"the size of the next table, {size}", least=size, below=size + 1)
    return words.numbers(size, "the rest of a table").reshape(shape)


def _variables(source: Source, sizes: Sequence[int]) -> tuple[list[Variable], Notes]:
    """Numbered variables, unless the file has the comment in which `write` keeps the names."""
    at = source.text.find(f"\n{_NAMES_MARK}") + 1
    if not at:
        return _numbered(sizes), NO_NOTES
    from likely.formats.native import read_names

    comment = source.text[at + len(_NAMES_MARK) :].partition("\n")[0]
    variables, notes = read_names(source.place(at), comment)
    if [len(variable.states) for variable in variables] != sizes:
        raise source.error(at, "These names do not fit the variables. Correct or remove the line.")
    return variables, notes


def _numbered(sizes: Sequence[int]) -> list[Variable]:
    return [Variable(str(number), tuple(range(size))) for number, size in enumerate(sizes)]


def _network(
    variables: Sequence[Variable],
    scopes: Sequence[tuple[str, ...]],
    tables: Sequence[Floats],
    notes: Notes,
) -> NetworkDescription | None:
    """The Bayesian network, if the tables are the distributions of one."""
    families = {s[-1]: (s[:-1], table) for s, table in zip(scopes, tables, strict=True) if s}
    if not len(families) == len(scopes) == len(variables):
        return None
    with np.errstate(all="ignore"):
        sums = np.concatenate([table.sum(axis=-1) for table in tables], axis=None)
    if not np.abs(sums - 1).max() <= _NORMALISED:
        return None
    try:
        return NetworkDescription([TableNode(v, *families[v.name]) for v in variables], notes)
    except ModelError:
        return None


def read_evidence(path: FilePath, text: str) -> list[dict[str, int]]:
    words = Words(path, text)
    headed = [word.upper() for word in words.words[:1]] == ["EVID"]
    words.take(int(headed), "EVID")
    cases = words.count("the number of cases") if headed or _counts_cases(words) else 1
    evidence = [_read_case(words) for _ in range(cases)]
    words.finish()
    return evidence


def _counts_cases(words: Words) -> bool:
    """Whether the first number counts cases, rather than the findings of a single case."""
    first = words.count("the number of findings")
    words.taken -= 1
    if len(words.words) != 1 + 2 * first:
        return len(words.words) % 2 == 0 or _has_a_case_on_each_line(words, first)
    return first > 0 and _has_a_case_on_each_line(words, first)


def _has_a_case_on_each_line(words: Words, cases: int) -> bool:
    _, *lines = [line.split() for line in words.source.text.split("\n") if line.strip()]
    whole = [len(line) % 2 == 1 and line[0] == str(len(line) // 2) for line in lines]
    return len(lines) == cases and all(whole)


def _read_case(words: Words) -> dict[str, int]:
    case: dict[str, int] = {}
    for _ in range(words.count("the number of findings")):
        variable, state = str(words.count("a variable")), words.count("a state")
        if case.setdefault(variable, state) != state:
            message = f"Variable {variable} is observed both as {case[variable]} and as {state}."
            raise words.source.error(words.at(), message)
    return case


def write(model: NetworkDescription | MarkovDescription) -> Iterator[str]:
    if isinstance(model, NetworkDescription):
        yield "BAYES"
        factors = [((*n.parents, n.variable.name), n.table) for n in table_nodes(model)]
    else:
        yield "MARKOV"
        factors = [(potential.scope, potential.table) for potential in model.potentials]
    sizes = [len(variable.states) for variable in model.variables]
    yield f"{len(sizes)}\n{' '.join(map(str, sizes))}\n{len(factors)}"
    for scope, _ in factors:
        yield " ".join(map(str, [len(scope), *[model.variables.positions[n] for n in scope]]))
    for _, table in factors:
        yield f"\n{table.size}"
        yield from row_texts(table)
    # The texts are compared because True == 1. Solvers stop reading after the last table.
    if repr(list(model.variables)) != repr(_numbered(sizes)) or model.notes != NO_NOTES:
        from likely.formats.native import names_text

        yield f"\n{_NAMES_MARK}{names_text(model)}"
