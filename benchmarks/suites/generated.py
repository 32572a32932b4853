"""All marginals, warm, on new random networks of 40 to 1,000 variables."""

from benchmarks.networks import generate, write_bif
from benchmarks.report import compare
from benchmarks.running import Job, pyagrum_settings

SHAPES = {
    f"{kind}-{size}": (size, zeros)
    for kind, zeros in (("dense", 0.0), ("zeros", 0.5))
    for size in (40, 120, 350, 1000)
}


def run(options):
    title = f"All marginals, warm, on generated networks (--seed {options.seed})"
    jobs = (_job(options, name) for name in options.chosen(SHAPES))
    compare(options, title, jobs, {"pyagrum": pyagrum_settings()}, also={"pgmpy": [{}]})


def _job(options, name):
    network, path = generate(*SHAPES[name], options.seed), options.scratch / f"{name}.bif"
    write_bif(network, path)
    return Job(name, "marginals", {"path": path}, network.cases())
