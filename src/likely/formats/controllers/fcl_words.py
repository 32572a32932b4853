"""The vocabulary of FCL in both dialects. Of words that mean the same, the first is written."""

from __future__ import annotations

from likely.formats.controllers import fuzzylite

# jFuzzyLogic's shapes, and where their parameters stand in the file.
SHAPES = {
    "TRIAN": ("triangle", (0, 1, 2)),
    "TRAPE": ("trapezoid", (0, 1, 2, 3)),
    "GAUSS": ("gaussian", (0, 1)),
    "GBELL": ("bell", (2, 0, 1)),
    "SIGM": ("sigmoid", (1, 0)),
}
STANDARD_NORMS = {"MIN": "min", "PROD": "product", "BDIF": "lukasiewicz"}
STANDARD_CONORMS = {"MAX": "max", "ASUM": "probabilistic_sum", "BSUM": "bounded_sum"}
NORMS = {
    **STANDARD_NORMS,
    **{"DPROD": "drastic", "EPROD": "einstein", "HPROD": "hamacher", "NMIN": "nilpotent"},
    **{"DMIN": "drastic", "HAMACHER": "hamacher", "NIPMIN": "nilpotent"},
    **fuzzylite.NORMS,
}
CONORMS = {
    **STANDARD_CONORMS,
    **{"DSUM": "drastic_sum", "ESUM": "einstein_sum", "HSUM": "hamacher_sum"},
    **{"NMAX": "nilpotent_max", **fuzzylite.CONORMS},
    **{"NSUM": "bounded_sum", "SUM": "sum", "PROBOR": "probabilistic_sum"},
    **{"DMAX": "drastic_sum", "EINSTEIN": "einstein_sum", "NIPMAX": "nilpotent_max"},
}
METHODS = {
    **{"COG": "centroid", "COA": "bisector", "LM": "smallest_of_max", "RM": "largest_of_max"},
    **{"MM": "mean_of_max", "MOM": "mean_of_max", "COGS": "weighted_average"},
    **{"COGF": "weighted_average", "COGSS": "weighted_sum"},
}
