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


def gaussian(path):
    import pandas as pd
    from pgmpy.models import LinearGaussianBayesianNetwork

    model = LinearGaussianBayesianNetwork.load(path)

    def summarise(found):
        names, means, covariance = found
        return np.column_stack([means[0], covariance.diagonal() ** 0.5])[np.argsort(names)]

    return lambda given: model.predict_probability(pd.DataFrame([given])), summarise


def cold(path):
    return lambda evidence: marginals(path)[0](evidence), np.concatenate
