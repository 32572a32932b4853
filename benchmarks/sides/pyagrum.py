"""pyAgrum. An engine is kept between calls, and its evidence replaced."""

import csv
import itertools
import os

import numpy as np
import pyagrum as gum


def _engine(bn, *options, engine, threads):
    gum.setNumberOfThreads(os.cpu_count() if threads == "all" else threads)
    return getattr(gum, engine)(bn, *options)


def _all_marginals(bn, inference, evidence):
    inference.setEvidence(evidence)
    inference.makeInference()
    return [inference.posterior(node).toarray() for node in range(bn.size())]


def marginals(path, **setting):
    bn = gum.loadBN(path)
    inference = _engine(bn, **setting)
    return lambda evidence: _all_marginals(bn, inference, evidence), np.concatenate


def cold(path, **setting):
    def call(evidence):
        bn = gum.loadBN(path)
        return _all_marginals(bn, _engine(bn, **setting), evidence)

    return call, np.concatenate


def read(path):
    return lambda _: gum.loadBN(path), lambda bn: [bn.size(), bn.dim()]


def one_target(path, **setting):
    bn = gum.loadBN(path)

    def call(case):
        inference = _engine(bn, **setting)
        inference.addTarget(case["target"])
        inference.setEvidence(case["given"])
        return inference.posterior(case["target"]).toarray()

    return call


def most_likely(path, **setting):
    # On the default binary join tree, `mpe` fails with "Empty tensor" on nearly every network.
    bayes_ball, keep_barren_nodes, binary_tree = 2, 0, False
    inference = _engine(gum.loadBN(path), bayes_ball, keep_barren_nodes, binary_tree, **setting)

    def call(evidence):
        inference.setEvidence(evidence)
        return inference.mpe()

    return call, lambda best: best.todict(withLabels=True)


def predict(path, data, target, rows, **setting):
    inference = _engine(gum.loadBN(path), **setting)
    inference.addTarget(target)
    with open(data, newline="") as file:  # noqa: PTH123
        records = itertools.islice(csv.DictReader(file), rows)
        cases = [{name: cell for name, cell in record.items() if cell} for record in records]

    def posterior(evidence):
        inference.setEvidence(evidence)
        return inference.posterior(target).toarray()

    return lambda _: [posterior(evidence) for evidence in cases]


def estimate(path, seconds, sampler):
    bn = gum.loadBN(path)

    def call(case):
        gum.initRandom(case["seed"] + 1)
        inference = getattr(gum, sampler)(bn)  # Most samplers fail if given a single target.
        inference.setEvidence(case["given"])
        inference.setMaxTime(seconds)
        inference.setEpsilon(0)
        inference.setMinEpsilonRate(0)
        inference.makeInference()
        return [inference.posterior(case["target"])[{case["target"]: case["state"]}]]

    return call


def intervene(path, **setting):
    """The cause's arcs are cut once, in place, and it is then observed. That needs no formula."""
    bn, engines = gum.loadBN(path), {}

    def call(case):
        cause, outcome = case["cause"], case["outcome"]
        if not engines:
            for parent in bn.parents(cause):
                bn.eraseArc(parent, bn.idFromName(cause))
            bn.cpt(cause).fillWith(1).normalize()
            engines[cause] = _engine(bn, **setting)
            engines[cause].addTarget(outcome)
        engines[cause].setEvidence(case["given"] | {cause: case["state"]})
        return engines[cause].posterior(outcome).toarray()

    return call


def solve(path, order):
    diagram = gum.loadID(path)

    def call(_):
        inference = gum.ShaferShenoyLIMIDInference(diagram)
        if len(order) > 1:
            inference.addNoForgettingAssumption(order)
        inference.makeInference()
        return inference.MEU()["mean"]

    return call
