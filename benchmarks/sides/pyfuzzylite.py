"""pyfuzzylite, which takes arrays as the values of its inputs."""

import fuzzylite
import numpy as np

from benchmarks import controllers


def control_once(system):
    engine = fuzzylite.FllImporter().from_string(controllers.fll(system))
    variables = {variable.name: variable for variable in engine.input_variables}

    def call(inputs):
        for name, value in inputs.items():
            variables[name].value = value
        engine.process()
        return engine.output_variables[0].value

    return call, lambda y: np.ravel(y)[0]


def control_batch(system, rows):
    call, columns = control_once(system)[0], controllers.columns(system, rows)
    return lambda _: call(columns), lambda y: y[: controllers.CHECKED_ROWS]
