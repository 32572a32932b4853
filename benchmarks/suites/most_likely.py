"""The most probable explanation of new evidence, warm."""

from benchmarks.networks import read_bif
from benchmarks.report import close, compare
from benchmarks.running import Job, pyagrum_settings

NETWORKS = "asia alarm insurance hailfinder hepar2 win95pts pathfinder water andes pigs munin2"


def run(options):
    jobs = (
        Job(name, "most_likely", {"path": path}, network.cases(), time_limit=20)
        for name, path, network in options.repository(NETWORKS.split())
    )
    peers = {"pyagrum": pyagrum_settings("LazyPropagation")}
    compare(options, "The most probable explanation, warm", jobs, peers, agree=_equally_probable)


def _equally_probable(job, ours, theirs):
    """Explanations tie, so their probabilities are compared."""
    network = read_bif(job.arguments["path"])

    def score(explanation, evidence):
        world = explanation | evidence
        return network.log_probability({v: network.states[v].index(str(world[v])) for v in world})

    return close(list(map(score, ours, job.cases)), list(map(score, theirs, job.cases)), 1e-3)
