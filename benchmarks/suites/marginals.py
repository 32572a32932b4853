"""All marginals under new evidence, warm, on the bnlearn networks."""

from benchmarks.report import compare
from benchmarks.running import Job, pyagrum_settings


def run(options):
    jobs = (
        Job(name, "marginals", {"path": path}, network.cases())
        for name, path, network in options.repository()
    )
    peers = {"pyagrum": pyagrum_settings()}
    compare(options, "All marginals, warm", jobs, peers, also={"pgmpy": [{}]})
