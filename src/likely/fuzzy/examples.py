"""The bundled controller."""

from __future__ import annotations

from likely.fuzzy.controller import Controller
from likely.fuzzy.shapes import gaussian, trapezoid, triangle
from likely.fuzzy.variables import Variable


def tipper() -> Controller:
    """The tipping problem, with the numbers that MathWorks' manual made standard."""
    service = {"poor": gaussian(0, 1.5), "good": gaussian(5, 1.5), "excellent": gaussian(10, 1.5)}
    food = {"rancid": trapezoid(-2, 0, 1, 3), "delicious": trapezoid(7, 9, 10, 12)}
    tip = {
        "cheap": triangle(0, 5, 10),
        "average": triangle(10, 15, 20),
        "generous": triangle(20, 25, 30),
    }
    return Controller(
        {"service": Variable(0, 10, service), "food": Variable(0, 10, food)},
        {"tip": Variable(0, 30, tip)},
        """
        if service is poor or food is rancid then tip is cheap
        if service is good then tip is average
        if service is excellent or food is delicious then tip is generous
        """,
        title="tipper",
    )
