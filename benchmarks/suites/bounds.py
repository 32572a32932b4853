"""Bounds in credal networks, against enumerated ones, and from beliefs about 40 variables."""

import csv
import statistics

from benchmarks.beliefs import random_beliefs
from benchmarks.report import close, duration, fault, measure_ours, print_header, print_row, time_of
from benchmarks.running import Job

BELIEFS = {"40-points": (40, 60, 0.0), "40-ranges": (40, 60, 0.02), "60-ranges": (60, 90, 0.02)}


def run(options):
    _credal(options)
    _beliefs(options)


def _credal(options):
    folder = options.data / "models" / "credal"
    _, *rows = csv.reader((folder / "enumerated_bounds.tsv").read_text().splitlines(), "excel-tab")
    print_header("Exact bounds on each state, from the file", "Model", "Query", "likely", "Answer")
    times = []
    for name, kind, target, observed, order, ends, _ in rows:
        if order == "CREMA reader" or not options.chosen([name]):  # The same file, read otherwise.
            continue
        arguments = {"path": folder / name, "target": target, "observed": observed.split()}
        result = measure_ours(Job(name, "credal_bounds", arguments, mode="fresh"))
        wanted = list(map(float, ends.split()))
        agrees = not result.failure and close(result.answers[0], wanted, 1e-10)
        print_row(name, kind, time_of(result), "matches" if agrees else fault(f"{name} differs"))
        times.append(result.seconds)
    if times:
        print_row("median", "", duration(statistics.median(times)), "")


def _beliefs(options):
    questions = ("coherent", "bounds", "maximum_entropy", "dutch_book")
    print_header("Beliefs, from the dict", "Variables", "Beliefs", "Width", *questions)
    for name in options.chosen(BELIEFS):
        variables, count, width = BELIEFS[name]
        arguments = {"stated": random_beliefs(variables, count, options.seed, width=width)}
        job = Job(name, "beliefs", arguments, mode="fresh")
        times = [time_of(measure_ours(job.but(question=question))) for question in questions]
        print_row(variables, count, 2 * width, *times)
