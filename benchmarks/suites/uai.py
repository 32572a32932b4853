"""The UAI 2014 instances, from the file, against their published solutions."""

import numpy as np

from benchmarks import report
from benchmarks.running import Job

MEMORY = "8 GB"
# The base-10 logarithm of the weight of the best assignment that agrees with the evidence.
OPTIMA = {
    "CSP_12": -1.370370,
    "Grids_12": 302.192902,
    "Pedigree_13": -25.672052,
    "Promedus_13": -4.985722,
    "Promedus_24": -6.102327,
    "Segmentation_11": -24.336468,
}


def run(options):
    folder = options.data / "models" / "uai"
    columns = ["marginals and partition function", "MB", "largest error", "MPE", "MB", "optimum"]
    report.print_header(f"UAI 2014, within {MEMORY}", "", *columns)
    for name in options.chosen(sorted(f.name.split(".")[0] for f in folder.glob("*.uai.MAR"))):
        arguments = {"path": folder / f"{name}.uai", "memory": MEMORY}
        cells = _marginals(Job(name, "uai", arguments, ["MAR"], "once"))
        best = (
            _optimum(Job(name, "uai", arguments, ["MPE"], "once")) if name in OPTIMA else [""] * 3
        )
        report.print_row(name, *cells, *best)


def _marginals(job):
    result, verdict = report.measure_ours(job), ""
    if not result.failure:
        log_partition, marginals = result.answers[0]
        (published_log,) = _numbers(job, "PR")
        published = _without_counts(_numbers(job, "MAR"))
        # The solutions have six significant digits.
        if not np.isclose(log_partition, published_log, rtol=1e-5):
            verdict = report.fault(f"{job.name} has log10 Z {published_log}, not {log_partition}")
        elif not report.close(marginals, published):
            verdict = report.fault(f"the marginals of {job.name} differ from the published ones")
        else:
            verdict = f"{np.abs(published - marginals).max():.0e}"
    return report.time_of(result), report.megabytes(result), verdict


def _optimum(job):
    result, verdict = report.measure_ours(job), ""
    if not result.failure:
        found, best = result.answers[0], OPTIMA[job.name]
        reached = report.close(found, best)
        verdict = "reached" if reached else report.fault(f"{job.name} has {best}, not {found}")
    return report.time_of(result), report.megabytes(result), verdict


def _numbers(job, kind):
    path = job.arguments["path"]
    return [float(word) for word in path.with_suffix(f".uai.{kind}").read_text().split()[1:]]


def _without_counts(numbers):
    """A MAR file counts the variables, and each variable's states before its probabilities."""
    marginals, place = [], 1
    while place < len(numbers):
        end = place + 1 + int(numbers[place])
        marginals += numbers[place + 1 : end]
        place = end
    return np.array(marginals)
