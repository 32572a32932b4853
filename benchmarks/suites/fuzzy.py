"""Fuzzy controllers on batches of rows, each peer on its coarsest usual grid."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np

from benchmarks import controllers, report
from benchmarks.running import Job, Result, measure

ROWS = 1_000_000
PEER_WORK = {
    "ferrifuzz": 2_000_000,
    "pyfuzzylite": 200_000,
    "scikit-fuzzy": 20_000,
}  # Rows x rules.
PROGRAM = "fuzzylite"  # The C++ library's own command, which is used if it is on the PATH.


def systems(options):
    rng = np.random.default_rng(options.seed)
    made = {
        "tipper": controllers.tipper(),
        "mamdani-81": controllers.grid(4, 3, rng),
        "sugeno-81": controllers.grid(4, 3, rng, sugeno=True),
        "mamdani-625": controllers.grid(4, 5, rng),
        "gaussian-81": controllers.grid(4, 3, rng, shape="Gaussian"),
    }
    return {name: made[name] for name in options.chosen(made)}


def agree(system):
    """Within 2% of the range, which allows for the peers' grids."""
    tolerance = 1e-6 if controllers.is_sugeno(system) else 0.02 * system["top"]
    return lambda ours, theirs: report.close(ours, theirs, tolerance)


def run(options):
    peers = options.chosen_peers("ferrifuzz", "pyfuzzylite", also=("scikit-fuzzy",))
    native = [PROGRAM] if "pyfuzzylite" in peers and shutil.which(PROGRAM) else []
    table = report.Comparison("Fuzzy control, per row of a batch", [*peers, *native])
    for name, system in systems(options).items():
        job = Job(name, "control_batch", {"system": system})
        ours = _per_row(report.measure_ours(job.but(rows=ROWS)), ROWS)
        theirs = {peer: _measure_peer(peer, job, system) for peer in peers}
        theirs |= {program: _measure_program(options, system) for program in native}
        for peer, result in theirs.items():
            if not (result.failure or ours.failure):
                error = np.abs(np.subtract(result.answers, ours.answers)).max()
                theirs[peer] = replace(result, setting=f"off by {error:.1g}")
        table.add(name, ours, theirs, agree(system))
    table.finish()


def _per_row(result, rows):
    return replace(result, seconds=result.seconds / rows)


def _measure_peer(peer, job, system):
    if peer == "scikit-fuzzy" and controllers.is_sugeno(system):
        return Result(failure="has no Sugeno systems")
    rows = min(max(PEER_WORK[peer] // len(system["rules"]), 1000), 100_000)
    return _per_row(measure(peer, job.but(rows=rows)), rows)


def _measure_program(options, system):
    """Its own benchmark command times the rows in memory, on one core."""
    rows = max(200_000 // len(system["rules"]), 1000)
    engine, data = options.scratch / "system.fll", options.scratch / "rows.fld"
    engine.write_text(controllers.fll(system))
    table = np.column_stack(list(controllers.columns(system, rows).values()))
    np.savetxt(data, table, "%.17f", header=" ".join(system["inputs"]), comments="")

    def printed(*arguments):
        return subprocess.run(
            [PROGRAM, *arguments], capture_output=True, text=True, check=True
        ).stdout

    nanoseconds = np.median(
        [float(word) for word in printed("benchmark", engine, data, "5").split()[-5:]]
    )
    np.savetxt(data, table[: controllers.CHECKED_ROWS], "%.17f")
    flags = ["-decimals", "12", "-dheader", "false", "-dinputs", "false"]
    answers = [
        float(word) for word in printed("-i", engine, "-of", "fld", "-d", data, *flags).split()
    ]
    return Result(nanoseconds * 1e-9 / rows, answers=[answers, answers])
