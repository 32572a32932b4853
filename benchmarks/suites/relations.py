"""Composing two fuzzy relations of 1,000 by 1,000."""

from benchmarks import report
from benchmarks.running import Job, measure

SIZE = 1000


def run(options):
    peers = options.chosen_peers("scikit-fuzzy")
    table = report.Comparison(f"Composing two relations of {SIZE:,} by {SIZE:,}", peers)
    for norm in options.chosen(["min", "product"]):
        job = Job(f"max-{norm}", "compose", {"size": SIZE, "norm": norm})
        theirs = {peer: measure(peer, job) for peer in peers}
        table.add(job.name, report.measure_ours(job), theirs)
    table.finish()
