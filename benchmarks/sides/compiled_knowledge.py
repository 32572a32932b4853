"""compiled-knowledge. It reads no BIF, so the model is built from the same numbers."""

import functools

import numpy as np
from ck.circuit_compiler import NamedCircuitCompiler
from ck.pgm import PGM
from ck.pgm_circuit import marginals_program
from ck.pgm_compiler import NamedPGMCompiler

from benchmarks.networks import read_bif


def marginals(path, back_end):
    network, model = read_bif(path), PGM()
    variables = {name: model.new_rv(name, states) for name, states in network.states.items()}
    for name, table in network.tables.items():
        factor = model.new_factor(*[variables[axis] for axis in (name, *network.parents[name])])
        factor.set_sparse().set_iter(np.moveaxis(table, -1, 0).ravel().tolist())
    # MarginalsProgram has no argument for the back end.
    marginals_program.compile_results = functools.partial(
        marginals_program.compile_results, compiler=NamedCircuitCompiler[back_end]
    )
    circuit = NamedPGMCompiler.FE_BEST_JOINTREE(model)
    if circuit.circuit_top.is_zero:  # A fault of this default, on alarm for one.
        circuit = NamedPGMCompiler.FE_MIN_WEIGHTED_FILL(model)
    program = marginals_program.MarginalsProgram(circuit)
    indicators = {
        name: dict(zip(network.states[name], variable, strict=True))
        for name, variable in variables.items()
    }

    def call(evidence):
        findings = [indicators[name][state] for name, state in evidence.items()]
        return program.compute_conditioned(*findings)[:-1].copy()

    return call
