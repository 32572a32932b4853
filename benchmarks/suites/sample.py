"""Forward samples, as a frame in memory."""

from benchmarks.report import close, compare
from benchmarks.running import Job

ROWS = {"asia": 1_000_000, "alarm": 1_000_000, "hepar2": 500_000, "andes": 200_000, "pigs": 100_000}


def run(options):
    jobs = (
        Job(
            f"{name}, {ROWS[name]:,} rows",
            "sample",
            {"path": path, "rows": ROWS[name]},
            [*range(99)],
        )
        for name, path, _ in options.repository(ROWS)
    )
    compare(options, "Forward sampling", jobs, {"bnlearn": [{}]}, agree=_same_shares)


def _same_shares(job, ours, theirs):
    """Each state's share is within six standard errors."""
    return close(ours, theirs, 6 * (0.5 / job.arguments["rows"]) ** 0.5)
