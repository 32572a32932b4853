"""Whether beliefs are coherent, the bets that beat them if not, and the bounds that follow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from likely.arrays import Flags, Floats, Ints
from likely.errors import ImpossibleEvidence, ModelError, QueryError, TooLarge
from likely.inference.coherence.assessments import Assessment, check_comparisons
from likely.inference.coherence.programs import VIOLATION, Offers, Program
from likely.inference.coherence.worlds import LOST, OFF, WON, Conditional, Worlds
from likely.inference.findings import Given, Holds, findings_of, read_findings
from likely.inference.probabilities import Askable, as_question, conjunction
from likely.language.syntax import spell
from likely.results.bets import Bet, DutchBook
from likely.results.bounds import Bounds
from likely.structure.variables import Variables

MAX_BELIEFS = 1000
_NO_STAKE = 1e-10


class Believed:
    def __init__(self, variables: Variables, assessments: Sequence[Assessment]) -> None:
        if len(assessments) > MAX_BELIEFS:
            raise TooLarge(f"There are {len(assessments):,} beliefs; the limit is {MAX_BELIEFS:,}.")
        self.variables, self.assessments = variables, tuple(assessments)
        self._sizes = [len(variable.states) for variable in variables]
        self._conditionals = [each.bound(variables) for each in assessments]
        self.worlds = Worlds(self._sizes, self._conditionals)
        self.offers = Offers.of(assessments)
        for each, table in zip(assessments, self.worlds.tables, strict=True):
            if (table == OFF).all():
                raise ModelError(f"The condition of the belief `{each.text}` can never hold.")

    @cached_property
    def _checked(self) -> tuple[Ints, Floats | None]:
        return self._check(set(range(len(self.assessments))), self._no_worlds)

    @property
    def _no_worlds(self) -> Ints:
        return np.zeros((0, len(self.worlds.sizes)), np.int64)

    @property
    def is_coherent(self) -> bool:
        return self._checked[1] is None

    def _check(self, beliefs: set[int], known: Ints) -> tuple[Ints, Floats | None]:
        """Useful worlds, and if these beliefs are incoherent, a stake on each offer that shows it.

        A distribution that rules a condition out does not test the beliefs under it. So those are
        checked again among themselves, given that one of their conditions holds.
        """
        useful = known
        while (active := np.isin(self.offers.beliefs, list(beliefs))).any():
            offers = self.offers.only(active)
            solved = Program(self.worlds, offers, self._unit(beliefs)).nearest(known)
            if solved is None:
                break
            useful = solved.worlds if useful is known else useful
            if solved.value > VIOLATION:
                stakes = np.zeros(len(active))
                stakes[active] = np.where(solved.stakes > _NO_STAKE, solved.stakes, 0)
                return useful, stakes
            tested = solved.masses @ (self.worlds.outcomes(solved.worlds) != OFF) > 1e-6
            beliefs = beliefs.difference(tested.nonzero()[0].tolist())
        return useful, None

    def _unit(self, beliefs: set[int]) -> Floats:
        """A score that is positive wherever a bet on these beliefs stands."""
        plain = [at for at in sorted(beliefs) if self.assessments[at].condition is None]
        counted = plain[:1] or sorted(beliefs)
        unit = np.zeros((len(self.assessments), 3))
        unit[counted, LOST:] = 1 / len(counted)
        return unit

    @cached_property
    def dutch_book(self) -> DutchBook | None:
        """Its bets are on a set of beliefs that conflict, and none of which can be left out."""
        known, stakes = self._checked
        if stakes is None:
            return None
        for spared in sorted(self._staked(stakes), reverse=True):
            if spared in (staked := self._staked(stakes)):
                fewer = self._check(staked - {spared}, known)[1]
                stakes = stakes if fewer is None else fewer
        return self._book(stakes)

    def _staked(self, stakes: Floats) -> set[int]:
        return set(self.offers.beliefs[stakes > 0].tolist())

    def _book(self, stakes: Floats) -> DutchBook:
        offers, count = self.offers, len(self.assessments)
        # Buying and selling the same ticket gains nothing, so only the balance is kept.
        tickets = np.bincount(offers.beliefs, stakes * offers.tickets, count)
        tickets = (tickets / np.abs(tickets).max()).round(12)
        bets, gain = {}, np.zeros((count, 3))
        for at in np.flatnonzero(tickets).tolist():
            each, stake = self.assessments[at], float(tickets[at])
            price = each.lower if stake > 0 else each.upper
            condition = spell(each.condition) if each.condition else None
            bets[at] = Bet(each.text, spell(each.event), condition, price, stake)
            gain[at, [LOST, WON]] = -stake * price, stake * (1 - price)
        all_off = np.zeros((count, 3))
        all_off[list(bets), LOST:] = -math.inf
        can_be_off = len(self.worlds.best(all_off)) > 0
        standing = [[at] for at in bets] if can_be_off else [[]]
        loss = -max(self._most(gain, beliefs) for beliefs in standing)
        return DutchBook(tuple(bets.values()), float(f"{loss:.12g}"), can_be_off)

    def _most(self, gain: Floats, standing: list[int]) -> float:
        """The highest gain in a world where these beliefs' conditions hold."""
        gain = gain.copy()
        gain[standing, OFF] = -math.inf
        outcomes = self.worlds.outcomes(self.worlds.best(gain)[:1])
        return float(gain[np.arange(len(gain)), outcomes].sum(axis=1).max(initial=-math.inf))

    def ruled_out(self) -> Flags:
        """By belief and outcome, what no distribution that fits gives any probability."""
        known, unseen = self._checked[0], np.ones((len(self.assessments), 3), np.bool_)
        while solved := Program(self.worlds, self.offers, unseen / unseen.sum()).nearest(known):
            if solved.value > VIOLATION:
                break
            outcomes = self.worlds.outcomes(solved.worlds[solved.masses > 1e-6])
            unseen[np.arange(len(unseen)), outcomes] = False
            if not unseen.any():
                break
        return unseen

    def check_coherent(self) -> None:
        if book := self.dutch_book:
            raise ModelError(f"The beliefs are incoherent, as these bets on them show:\n{book}")

    def bounds(self, asked: Askable, given: Given) -> Bounds:
        question, conditions = self._question(asked, given)
        self.check_coherent()
        worlds = Worlds(self._sizes, [*self._conditionals, question])
        won, lost = np.zeros((2, len(worlds.tables), 3))
        won[-1, WON] = lost[-1, LOST] = 1
        program = Program(worlds, self.offers, won + lost)
        start = program.nearest(worlds.completed(self._checked[0]))
        if start is None or start.value > VIOLATION:
            texts = [finding.text for finding in conditions]
            raise ImpossibleEvidence(
                f"The evidence is impossible: the beliefs give `{', '.join(texts)}` probability 0.",
                texts,
            )
        ends = program.least(won, start), 1 - program.least(lost, start)
        return Bounds.reached(*sorted(min(max(0.0, round(end, 14)), 1.0) for end in ends))

    def _question(self, asked: Askable, given: Given) -> tuple[Conditional, list[Holds]]:
        variables, conditions = self.variables, []
        if hasattr(asked, "items"):
            event = _propositions(asked, variables)
        else:
            question = as_question(asked)
            event = findings_of(question.subjects, variables, asked=True)
            conditions = findings_of(question.conditions, variables)
        conditions += _propositions(given, variables)
        check_comparisons([each.proposition for each in (*event, *conditions)], variables)
        return (conjunction(event), conjunction(conditions)), conditions


def _propositions(given: Given, variables: Variables) -> list[Holds]:
    findings = read_findings(given, variables)
    if soft := [finding.text for finding in findings if not isinstance(finding, Holds)]:
        raise QueryError(f"Beliefs take propositions as evidence, and not {soft[0]}.")
    return [finding for finding in findings if isinstance(finding, Holds)]
