"""pgmpy, by variable elimination with a query for each variable."""

import numpy as np
from pgmpy.inference import VariableElimination
from pgmpy.readwrite import BIFReader


def marginals(path):
    reader = BIFReader(path)
    inference = VariableElimination(reader.get_model())

    def posterior(name, evidence):
        if name in evidence:
            return np.array(reader.variable_states[name]) == evidence[name]
        return inference.query([name], evidence, show_progress=False).values

    return lambda given: [posterior(name, given) for name in reader.variable_names], np.concatenate


def cold(path):
    return lambda evidence: marginals(path)[0](evidence), np.concatenate
