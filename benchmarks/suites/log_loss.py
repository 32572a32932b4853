"""Cross-validated log-loss on public data sets, each side learning with its defaults."""

import numpy as np
import polars as pl

import likely as lk
from benchmarks import report
from benchmarks.running import Job, measure
from likely.formats import tables

SLOW = True
FOLDS = 5
TARGETS = {
    "coronary": "Pressure",
    "house_votes": "Class",
    "mushroom": "class",
    "sachs_discrete": "akt",
    "soybean": "class",
    "titanic_train": "Survived",
}
IGNORED = {"titanic_train": ["PassengerId", "Name", "Ticket", "Cabin"]}
METHODS = {"likely": ["orders", "tan"], "pyagrum": ["hill-climbing", "miic"]}


def run(options):
    sides = ["likely", *options.chosen_peers("pyagrum")]
    names = [f"{side} {method}" for side in sides for method in METHODS[side]]
    report.print_header(f"Log-loss of one column given the rest, in {FOLDS} folds", "", *names)
    for name in options.chosen(TARGETS):
        folds, losses = _folds(options, name), []
        for side in sides:
            arguments = {"folds": folds, "target": TARGETS[name]}
            job = Job(name, "cross_validate", arguments, METHODS[side], "once", time_limit=600)
            result = report.measure_ours(job) if side == "likely" else measure(side, job)
            found = [f"{-np.log(chances).mean():.4f}" for chances in result.answers]
            losses += found or [report.time_of(result)] * len(METHODS[side])
        report.print_row(f"{name}: {TARGETS[name]}", *losses)


def _folds(options, name):
    """Both sides get the same tidy files, with numbers in the same bins."""
    path = options.data / "models" / "csv" / f"{name}.csv"
    states = lk.learn(path, ignore=IGNORED.get(name, ()), max_parents=0)
    variables = [states.dist(lk.var(column)).axes[0] for column in states.variables]
    codes = tables.encode_frame(tables.read_table(path), variables)
    frame = pl.DataFrame(
        pl.Series(v.name, [f"s{code}" if code >= 0 else None for code in cells.tolist()])
        for v, cells in zip(variables, codes, strict=True)
        if len(v.states) > 1
    )
    fold_of = np.random.default_rng(0).permutation(frame.height) % FOLDS
    folds = []
    for fold in range(FOLDS):
        folds.append([options.scratch / f"{part}{fold}.csv" for part in ("train", "test")])
        frame.filter(fold_of != fold).write_csv(folds[-1][0])
        frame.filter(fold_of == fold).write_csv(folds[-1][1])
    return folds
