"""The best policies of an influence diagram, as the first question to a model just read."""

import numpy as np

import likely as lk
from benchmarks.diagrams import diagnosis, stages
from benchmarks.report import compare
from benchmarks.running import Job

NETWORKS = ["alarm", "hepar2", "win95pts", "hailfinder", "pathfinder", "andes"]
STAGES = {"seen-10": 10, "seen-100": 100, "hidden-4": 4, "hidden-6": 6, "hidden-8": 8}


def run(options):
    compare(
        options,
        "Solving an influence diagram, on a fresh model",
        _jobs(options),
        {"pyagrum": [{}]},
        agree=lambda job, ours, theirs: np.allclose(ours, theirs, rtol=1e-5),
    )


def _jobs(options):
    def job(name, path, order):
        arguments = {"path": path, "order": order}
        return Job(name, "solve", arguments, [None] * 3, mode="fresh", time_limit=20)

    files = {path.name: path for path in sorted(options.data.glob("models/*/*_id_*"))}
    for name in options.chosen([name for name in files if "dynamic" not in name]):
        # pyAgrum reads diagrams from XMLBIF alone, so both sides get this copy.
        net, path = lk.load(files[name]), options.scratch / f"{name}.bifxml"
        net.save(path, expand=True)
        yield job(name, path, net.decisions)
    for name in options.chosen(STAGES):
        hidden = name.startswith("hidden")
        path = stages(STAGES[name], options.seed, hidden=hidden).write(options.scratch / "s.bifxml")
        # Where the state is seen, memory adds nothing, and pyAgrum is far quicker without it.
        yield job(name, path, [f"d{t}" for t in range(STAGES[name])] if hidden else [])
    for name, _, network in options.repository(NETWORKS):
        path = diagnosis(network, 0).write(options.scratch / f"{name}.bifxml")
        yield job(name, path, ["First", "Second"])
