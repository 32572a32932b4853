"""Parse questions, by precedence climbing."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from likely.errors import QueryError, suggestion
from likely.language.syntax import (
    COMPARISONS,
    DO,
    FUNCTIONS,
    KEYWORDS,
    MAX_NESTING,
    PRECEDENCE,
    Expression,
    Label,
    Name,
    Number,
    Operation,
    Question,
    Word,
    all_of,
)
from likely.language.tokens import Token, syntax_error, tokenize

_LEVELS = {**PRECEDENCE, "-": PRECEDENCE["+"], "/": PRECEDENCE["*"], "not": PRECEDENCE["in"]}
_COMPARING = PRECEDENCE["="]
_ATOMS: dict[str, Callable[[str], Expression]] = {
    "word": Word,
    "number": Number,
    "label": Label,
    "name": Name,
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_NO_OPERAND = ("end", ")", "]", "}", ",", "|", "and", "or", *COMPARISONS)


def parse_question(text: str) -> Question:
    """Parse `subjects | conditions`, bare or inside `P( )`."""
    return _Parser(text).question()


def parse_conditions(text: str) -> tuple[Expression, ...]:
    """Parse text without a bar, cut at its commas."""
    question = parse_question(text)
    if question.conditions:
        raise syntax_error(text, max(text.find("|"), 0), "A bar makes no sense here; write `or`.")
    return question.subjects


def parse_expression(text: str) -> Expression:
    """Parse one proposition or sum."""
    return all_of(parse_conditions(text))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = tokenize(text)
        self._at = 0
        self._depth = 0

    def question(self) -> Question:
        first = self._tokens[0]
        wrapped = first.kind == "word" and first.text in ("P", "p", "Pr") and self._peek(1) == "("
        self._at = 2 * wrapped
        subjects = self._list()
        conditions = self._list() if self._takes("|") else ()
        if wrapped:
            self._expect(")", "a closing bracket")
        self._expect("end", "an operator such as `and`, `or` or `=`")
        return Question(subjects, conditions)

    def _list(self) -> tuple[Expression, ...]:
        parts = [self._expression(0)]
        while self._takes(","):
            parts.append(self._expression(0))
        return tuple(parts)

    def _expression(self, within: int) -> Expression:
        """Everything from here that binds tighter than `within`."""
        left = self._operand(within)
        while (level := _LEVELS.get(self._peek(), 0)) > within:
            if level == _COMPARING:
                left = self._comparison(left)
                continue
            operator = {"-": "+", "/": "*"}.get(self._peek(), self._peek())
            parts = [left]
            while _LEVELS.get(self._peek()) == level:
                inverse = {"-": "negate", "/": "invert"}.get(self._next().kind)
                part = self._expression(level)
                parts.append(Operation(inverse, (part,)) if inverse else part)
            left = Operation(operator, tuple(parts))
        return left

    def _comparison(self, left: Expression) -> Expression:
        if self._peek() in COMPARISONS:
            operators, sides = [], [left]
            while self._peek() in COMPARISONS:
                operators.append(self._next().kind)
                sides.append(self._expression(_COMPARING))
            found = all_of(tuple(map(Operation, operators, pairwise(sides))))
        else:
            negated = self._takes("not")
            self._expect("in", "`not in`, or `and` or `or` before the `not`")
            if self._peek() not in _CLOSERS:
                raise self._unexpected("a list of states in brackets")
            found = Operation("in", (left, *self._bracketed()))
            found = Operation("not", (found,)) if negated else found
        if _LEVELS.get(self._peek()) == _COMPARING:
            raise self._unexpected("`and` or `or`")
        return found

    def _operand(self, within: int) -> Expression:
        token = self._tokens[self._at]
        if token.kind == "(":
            parts = self._bracketed()
            if len(parts) > 1:
                raise self._error(token, "A comma means `and` only outside brackets; write `and`.")
            return parts[0]
        if token.kind == "not" and self._peek(1) not in _NO_OPERAND:
            return Operation("not", (self._prefixed(max(within, PRECEDENCE["not"])),))
        if token.kind in ("-", "+"):
            operand = self._prefixed(PRECEDENCE["negate"])
            if isinstance(operand, Number) and operand.text[0] not in "+-":
                return Number(token.kind + operand.text)
            return Operation("negate", (operand,)) if token.kind == "-" else operand
        if token.kind == "word" and self._peek(1) == "(":
            return self._call()
        # After a comparison, or in a list, a keyword can only be a state: `State = OR`.
        is_state = within >= _COMPARING or self._peek(1) in (",", ")", "=", "!=")
        if token.kind in KEYWORDS and token.text.isalpha() and is_state:
            return Word(self._next().text)
        if token.kind not in _ATOMS:
            raise self._unexpected("a variable, a state or a number")
        return _ATOMS[token.kind](self._next().text)

    def _prefixed(self, within: int) -> Expression:
        self._descend()
        operand = self._expression(within)
        self._depth -= 1
        return operand

    def _call(self) -> Expression:
        token = self._next()
        function = token.text.lower()
        if function not in (*FUNCTIONS, DO):
            problem = f"There is no function {token.text!r}.{suggestion(function, FUNCTIONS)}"
            raise self._error(token, problem)
        parts = self._bracketed()
        if function == "abs" and len(parts) > 1:
            raise self._error(token, "abs takes one number.")
        return Operation(function, parts)

    def _bracketed(self) -> tuple[Expression, ...]:
        closer = _CLOSERS[self._descend().kind]
        parts = self._list()
        self._expect(closer, "a closing bracket")
        self._depth -= 1
        return parts

    def _descend(self) -> Token:
        self._depth += 1
        if self._depth > MAX_NESTING:
            problem = f"The question is nested more than {MAX_NESTING} deep."
            raise self._error(self._tokens[self._at], problem)
        return self._next()

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)].kind

    def _next(self) -> Token:
        self._at += 1
        return self._tokens[self._at - 1]

    def _takes(self, kind: str) -> bool:
        found = self._peek() == kind
        self._at += found
        return found

    def _expect(self, kind: str, wanted: str) -> None:
        if not self._takes(kind):
            raise self._unexpected(wanted)

    def _unexpected(self, wanted: str) -> QueryError:
        token = self._tokens[self._at]
        if token.kind == "|" and self._at:
            problem = "A question has one bar, outside all brackets. For a choice, write `or`."
        else:
            found = "the end" if token.kind == "end" else repr(token.text)
            problem = f"Expected {wanted}, found {found}."
            if token.kind in ("word", "number", *COMPARISONS) and self._at:
                problem += " Odd states go in quotes, and odd variables in backticks."
        return self._error(token, problem)

    def _error(self, token: Token, problem: str) -> QueryError:
        return syntax_error(self._text, token.place, problem)
