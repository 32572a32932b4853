"""What the labels along one side of a cross table say about the variables."""

from __future__ import annotations

import re

from likely.errors import FileFormatError, listing

_NEGATION = re.compile(r"(?i)(?:(?:not|no)\s+|[¬~!]\s*)(.+)")
_CONJUNCTION = re.compile(r"(?i)[,;&∧](?![0-9])| and ")
_ASSIGNMENT = re.compile(r"([^<>!=]+)==?(.+)")

Labels = tuple[str, ...]
Setting = dict[str, str]


def filled_in(labels: list[list[str]]) -> list[Labels]:
    """Each line's labels, outermost first. Leading blanks repeat the line before, as if merged."""
    filled: list[Labels] = []
    for line in labels:
        blanks = next((at for at, label in enumerate(line) if label), 0) if filled else 0
        filled.append((*filled[-1][:blanks], *line[blanks:]) if blanks else tuple(line))
    return filled


def settings_of(labels: list[Labels], names: list[str], where: str, side: str) -> list[Setting]:
    """The state of each variable in each line. `names` has a name, or nothing, for each level."""
    settings: list[Setting] = [{} for _ in labels]
    for name, level in zip(names, zip(*labels, strict=True), strict=True):
        parts = propositions(level)
        # Under a stated name, `rain` and `no rain` are its states.
        if name and (parts is None or (len(parts[0]) == 1 and "=" not in level[0])):
            parts = [{name: label} for label in level]
        if parts is None:
            raise FileFormatError(
                f"{where}: Nothing names the variable of the {side} "
                f"({listing(dict.fromkeys(level), 4)}). Write labels such as 'Weather = rain', or "
                "'Rows \\ Columns' in the corner. For a table with a row per world, name a column "
                "'probability' or 'count'."
            )
        if shared := settings[0].keys() & parts[0].keys():
            raise FileFormatError(f"{where}: {min(shared)} labels the {side} twice.")
        for setting, part in zip(settings, parts, strict=True):
            setting.update(part)
    return settings


def propositions(level: Labels) -> list[Setting] | None:
    """Labels such as `rain, not wind` or `Sky = blue`, if all speak of the same variables."""
    spellings: dict[str, str] = {}
    parts: list[Setting] = []
    for label in level:
        literals = [] if label.casefold() in ("both", "neither") else _CONJUNCTION.split(label)
        pairs = [_literal(literal.strip()) for literal in literals]
        parts.append({spellings.setdefault(name.casefold(), name): state for name, state in pairs})
    for label, part in zip(level, parts, strict=True):
        if not part:
            part.update(dict.fromkeys(spellings.values(), str(label.casefold() == "both")))
    complete = all(len(part) == len(spellings) for part in parts) and "" not in spellings
    return parts if spellings and complete else None


def _literal(text: str) -> tuple[str, str]:
    if assignment := _ASSIGNMENT.fullmatch(text):
        return assignment[1].strip(), assignment[2].strip()
    negation = _NEGATION.fullmatch(text)
    return (negation[1], "False") if negation else (text, "True")
