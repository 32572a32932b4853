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


def _learner(data, threads="all"):
    """Making one reads the file, which is not timed."""
    learner = gum.BNLearner(data, ["?", ""])
    learner.setNumberOfThreads(os.cpu_count() if threads == "all" else threads)
    return learner


def _searched(learner, method):
    if method == "miic":
        return learner.useMIIC().learnDAG()
    learner.useScoreBIC()
    if method == "tabu":
        return learner.useLocalSearchWithTabuList().learnDAG()
    return learner.useGreedyHillClimbing().learnDAG()


def _dag(learner, parents):
    dag = gum.DAG()
    dag.addNodes(learner.nbCols())
    for child in parents:
        for parent in parents[child]:
            dag.addArc(learner.idFromName(parent), learner.idFromName(child))
    return dag


def _tables(bn):
    return {name: bn.cpt(name).toarray() for name in bn.names()}


def learn(data, threads="all"):
    learner = _learner(data, threads)
    return (
        lambda method: _searched(learner, method),
        lambda dag: [[learner.nameFromId(end) for end in arc] for arc in dag.arcs()],
    )


def fit(data, parents, threads, reads=False):
    loaded = _learner(data, threads)
    dag = _dag(loaded, parents)

    def call(_):
        learner = _learner(data, threads) if reads else loaded
        learner.useSmoothingPrior(1e-9)  # It refuses unseen settings.
        return learner.learnParameters(dag)

    return call, _tables


def em(data, parents, iterations, threads):
    learner = _learner(data, threads)  # Chained, the setters would outlive their learner.
    learner.useSmoothingPrior(1).useEM(1e-12).EMsetMaxIter(iterations)
    dag = _dag(learner, parents)
    return (
        lambda _: learner.learnParameters(dag),
        lambda bn: {"tables": _tables(bn), "iterations": learner.EMnbrIterations()},
    )


def cross_validate(folds, target):
    """pyAgrum cannot search with blanks, so a blank is a state of its own, which drops no row."""

    def chances(method, train, test):
        learner = gum.BNLearner(train, ["?"])
        dag = _searched(learner, method)
        bn = learner.useSmoothingPrior(0.5).learnParameters(dag)
        inference = gum.LazyPropagation(bn)
        with open(test, newline="") as file:  # noqa: PTH123
            for record in csv.DictReader(file):
                truth = record.pop(target)
                known = {v: cell for v, cell in record.items() if cell in bn.variable(v).labels()}
                inference.setEvidence(known)
                yield inference.posterior(target)[{target: truth}]

    return lambda method: [chance for fold in folds for chance in chances(method, *fold)]
