"""The time of hill climbing and of the default search, against the peers' hill climbing."""

import statistics
from dataclasses import replace

from benchmarks import report
from benchmarks.running import Job, measure_best
from benchmarks.samples import parents_from, samples

SLOW = True
PEERS = {"pyagrum": [{"threads": 1}, {"threads": "all"}], "bnlearn": [{}]}
SHORT_WORK = 2e7  # Rows times variables squared. Past this a peer runs once.


def run(options):
    peers, ratios = options.chosen_peers(*PEERS), {"hill-climbing": {}, "orders": {}}
    columns = "", "hill climbing", "default", *peers, "ratio: hill climbing", "ratio: default"
    report.print_header("Structure learning, against the faster peer's hill climbing", *columns)
    for sample in samples(options):
        job = Job(sample.name, "learn", {"data": sample.path}, ["hill-climbing"])
        ours = {method: report.measure_ours(replace(job, cases=[method])) for method in ratios}
        if sample.rows * len(sample.codes) ** 2 > SHORT_WORK:
            job = replace(job, mode="once")
        theirs = [measure_best(peer, job, PEERS[peer], options.race) for peer in peers]
        cells = [report.time_of(result) for result in (*ours.values(), *theirs)]
        done = [result for result in theirs if not result.failure]
        for method, result in ours.items():
            if not done or result.failure:
                cells.append("")
            elif _gain(sample, result) < 0.9 * min(_gain(sample, peer) for peer in done):
                cells.append(report.fault(f"{method} stops far too early on {sample.name}"))
            else:
                ratio = ratios[method][sample.name] = min(r.seconds for r in done) / result.seconds
                cells.append(report.rounded(ratio) if ratio >= 1 else f"**{ratio:.2g}, a loss**")
        report.print_row(sample.name, *cells)
    for method, found in ratios.items():
        if found:
            mean, least = statistics.geometric_mean(found.values()), min(found, key=found.get)
            print(f"\n{method}: geometric mean **{mean:.3g}**, least {found[least]:.3g} ({least}).")


def _gain(sample, result):
    """Climbers stop on different hills, so their graphs need only be about as good."""
    empty = parents_from([], sample.codes)
    return sample.bic(parents_from(result.answers[0], sample.codes)) - sample.bic(empty)
