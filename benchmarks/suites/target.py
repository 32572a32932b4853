"""One variable's distribution, as the first question to a model that has just been read."""

import numpy as np

from benchmarks.report import compare
from benchmarks.running import Job, pyagrum_settings

NETWORKS = ["alarm", "hepar2", "andes", "pigs", "link", "munin1"]
ENGINES = pyagrum_settings("VariableElimination", "LazyPropagation", "ShaferShenoyInference")


def run(options):
    jobs = (
        Job(name, "one_target", {"path": path}, _cases(network), mode="fresh", time_limit=20)
        for name, path, network in options.repository(NETWORKS)
    )
    compare(
        options,
        "One target given three findings, on a fresh model",
        jobs,
        {"pyagrum": ENGINES},
        agree=lambda job, *answers: np.allclose(*map(np.concatenate, answers), atol=1e-5),
    )


def _cases(network):
    inner = sorted(set(network.states) - set(network.leaves))
    targets = np.random.default_rng(0).choice(inner, 10).tolist()
    return [
        {"target": target, "given": dict(list(findings.items())[:3])}
        for target, findings in zip(targets, network.cases(10), strict=True)
    ]
