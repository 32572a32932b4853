"""From a BIF file to the first marginals, with imports done and kernels cached."""

from benchmarks.report import compare
from benchmarks.running import Job, pyagrum_settings


def run(options):
    jobs = (
        Job(name, "cold", {"path": path}, network.cases())
        for name, path, network in options.repository()
    )
    peers = {"pyagrum": pyagrum_settings()}
    compare(options, "From file to first marginals", jobs, peers, also={"pgmpy": [{}]})
