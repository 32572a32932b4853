"""Slow: all marginals, warm, against compiled-knowledge where it compiles within a minute."""

from benchmarks.report import compare
from benchmarks.running import Job

SLOW = True
# The quickest to compile comes first: where it runs out of time, the others are not tried.
BACK_ENDS = [{"back_end": name} for name in ("CYTHON_VM", "LLVM_VM", "LLVM_STACK", "LLVM_TMPS")]


def run(options):
    jobs = (
        Job(name, "marginals", {"path": path}, network.cases(), time_limit=65)
        for name, path, network in options.repository()
    )
    title = "All marginals, warm, against compiled circuits"
    compare(options, title, jobs, {"compiled-knowledge": BACK_ENDS}, show_setup=True)
