"""The bets that show a set of beliefs to be incoherent."""

from __future__ import annotations

from dataclasses import dataclass

from likely.views.text import columns, number


@dataclass(frozen=True)
class Bet:
    """`stake` tickets bought at `price` each, or sold if it is negative.

    A ticket pays 1 if the `event` holds. If there is a `condition` and it fails, the price is paid
    back. `belief` is the proposition as it was written.
    """

    belief: str
    event: str
    condition: str | None
    price: float
    stake: float


@dataclass(frozen=True, repr=False)
class DutchBook:
    """Bets at the believer's own prices that together lose at least `loss`.

    They do so in every world, unless `can_be_called_off`: then there are worlds in which every
    bet's condition fails, and nothing changes hands.
    """

    bets: tuple[Bet, ...]
    loss: float
    can_be_called_off: bool

    def __repr__(self) -> str:
        rows = [
            (
                "buy" if bet.stake > 0 else "sell",
                number(abs(bet.stake)),
                f"on {bet.belief}",
                f"at {number(bet.price)}",
            )
            for bet in self.bets
        ]
        unless = " in which a bet stands" * self.can_be_called_off
        return (
            f"{columns(rows)}\nThese bets lose at least {number(self.loss)} in every world{unless}."
        )
