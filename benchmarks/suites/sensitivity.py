"""An answer's sensitivity to every number of a network, beside all marginals."""

from dataclasses import replace

import numpy as np

from benchmarks.networks import write_bif
from benchmarks.report import fault, measure_ours, print_header, print_row, rounded, time_of
from benchmarks.running import Job

NETWORKS = ["alarm", "hepar2", "andes", "pigs", "munin2"]


def run(options):
    print_header(
        "Sensitivity to all numbers, under new evidence",
        *("", "numbers", "marginals", "the top 10", "in marginals", "the whole frame"),
    )
    for name, path, network in options.repository(options.only or NETWORKS):
        cases = network.cases()
        inner = sorted(set(network.states) - set(network.leaves))
        target = str(np.random.default_rng(0).choice(inner))
        question = f"{target} = '{network.states[target][0]}'"
        job = Job(name, "sensitivity", {"path": path, "question": question}, cases)
        plain = measure_ours(Job(name, "marginals", {"path": path}, cases))
        top, whole = measure_ours(job.but(top=10)), measure_ours(job.but(top=None))
        cost = ""
        if not (plain.failure or top.failure or whole.failure):
            right = _agrees(options, network, question, cases[1], whole.answers[1])
            cost = rounded(top.seconds / plain.seconds) if right else fault(f"wrong on {name}")
        numbers = sum(table.size for table in network.tables.values())
        print_row(name, f"{numbers:,}", time_of(plain), time_of(top), cost, time_of(whole))


def _agrees(options, network, question, evidence, first) -> bool:
    """Whether the answer is `at_1` in a network whose first-ranked number is 1."""
    name, path = first["variable"], options.scratch / "changed.bif"
    setting = [each.split(" = ")[1].strip("'") for each in first["given"].split(", ") if each]
    row = tuple(map(list.index, map(network.states.get, network.parents[name]), setting))
    table = network.tables[name].copy()
    table[row] = np.equal(network.states[name], first["state"])
    write_bif(replace(network, tables=network.tables | {name: table}), path)
    job = Job(name, "probability", {"path": path, "question": question}, [evidence], "once")
    return np.allclose(measure_ours(job).answers or -1, first["at_1"], atol=1e-6)
