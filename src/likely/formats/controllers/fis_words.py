"""The vocabulary of FIS. Where several words mean the same, the first is written."""

from __future__ import annotations

# Each shape, and where its parameters stand in the file, which puts a width before its centre.
SHAPES = {
    "trimf": ("triangle", (0, 1, 2)),
    "trapmf": ("trapezoid", (0, 1, 2, 3)),
    "gaussmf": ("gaussian", (1, 0)),
    "gauss2mf": ("gaussian_product", (1, 0, 3, 2)),
    "gbellmf": ("bell", (2, 0, 1)),
    "sigmf": ("sigmoid", (1, 0)),
    "dsigmf": ("sigmoid_difference", (1, 0, 3, 2)),
    "psigmf": ("sigmoid_product", (1, 0, 3, 2)),
    "smf": ("s_curve", (0, 1)),
    "zmf": ("z_curve", (0, 1)),
    "pimf": ("pi_curve", (0, 1, 2, 3)),
}
NORMS = {
    **{"min": "min", "prod": "product", "algebraic_product": "product"},
    **{"bounded_difference": "lukasiewicz", "drastic_product": "drastic"},
    **{"einstein_product": "einstein", "hamacher_product": "hamacher"},
    "nilpotent_minimum": "nilpotent",
}
CONORMS = {
    **{"probor": "probabilistic_sum", "algebraic_sum": "probabilistic_sum"},
    **{name: name for name in ("max", "sum", "bounded_sum", "drastic_sum", "einstein_sum")},
    **{"hamacher_sum": "hamacher_sum", "nilpotent_maximum": "nilpotent_max"},
}
DEFUZZIFIERS = {
    **{"centroid": "centroid", "centroid_integral": "centroid", "bisector": "bisector"},
    **{"som": "smallest_of_max", "mom": "mean_of_max", "lom": "largest_of_max"},
    **{"wtaver": "weighted_average", "wtsum": "weighted_sum"},
}
# As fractions of a term's number, these are fuzzylite's `seldom` and `any`, and no powers.
FOREIGN_HUNDREDTHS = (1, 99)
