"""A repeated question over five variables, beside a plain one under the same evidence."""

import numpy as np

from benchmarks.report import close, fault, measure_ours, print_header, print_row, rounded, time_of
from benchmarks.running import Job

QUESTION = "({0} or {1}) and not {2} | {3} or not {4}"


def run(options):
    title = f"A compound question: {QUESTION.format(*'abcde')}"
    print_header(title, "", "a", "compound", "times the cost")
    for name, path, network in options.repository(["alarm", "hepar2", "andes"]):
        for draw in (1, 2):
            _row(f"{name} {draw}", path, network, np.random.default_rng(draw))


def _row(name, path, network, rng):
    five = rng.choice(sorted(set(network.states) - set(network.leaves)), 5, replace=False).tolist()
    atoms = [f"{variable} = '{network.states[variable][0]}'" for variable in five]
    worlds = network.sample(2000, rng)
    possible = (worlds[five[3]] == 0) | (worlds[five[4]] != 0)
    cases = network.findings({v: states[possible] for v, states in worlds.items()}, rng)

    job = Job(name, "probability", {"path": path}, cases)
    plain = measure_ours(job.but(question=atoms[0]))
    compound = measure_ours(job.but(question=QUESTION.format(*atoms)))
    joints = measure_ours(Job(name, "joint", {"path": path, "names": five}, cases[:2], "once"))
    if plain.failure or compound.failure or joints.failure:
        cost = ""
    elif close(compound.answers, [_by_summing(np.array(joint)) for joint in joints.answers], 1e-9):
        cost = rounded(compound.seconds / plain.seconds)
    else:
        cost = fault(f"the answer on {name} differs from the sum over the five variables' table")
    print_row(name, time_of(plain), time_of(compound), cost)


def _by_summing(joint):
    a, b, c, d, e = np.indices(joint.shape) == 0
    return joint[(a | b) & ~c & (d | ~e)].sum() / joint[d | ~e].sum()
