"""One call of a fuzzy controller, from a dict of numbers to a number."""

from benchmarks import controllers
from benchmarks.report import compare
from benchmarks.running import Job
from benchmarks.suites.fuzzy import agree, systems


def run(options):
    jobs = (
        Job(name, "control_once", {"system": system}, _cases(system))
        for name, system in systems(options).items()
    )
    compare(
        options,
        "Fuzzy control, one call",
        jobs,
        {"pyfuzzylite": [{}], "ferrifuzz": [{}]},
        agree=lambda job, ours, theirs: agree(job.arguments["system"])(ours, theirs),
    )


def _cases(system):
    columns = controllers.columns(system, 1000)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
