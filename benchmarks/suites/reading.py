"""Reading the bnlearn files of 200 KB and more, and how each format's time grows with size."""

from benchmarks import report
from benchmarks.networks import generate, write_bif
from benchmarks.running import Job

ENDINGS = ["bif", "xmlbif", "net", "xdsl", "dsc", "uai", "json"]


def run(options):
    jobs = (
        Job(name, "read", {"path": path})
        for name, path, _ in options.repository()
        if path.stat().st_size >= 200_000
    )
    report.compare(options, "Reading BIF", jobs, {"pyagrum": [{}]})
    if endings := options.chosen(ENDINGS):
        _growth(options, endings)


def _growth(options, endings):
    columns = ["1,000 variables", "MB/s", "10,000 variables", "MB/s"]
    report.print_header("Reading each format", "", *columns)
    sources = [options.scratch / f"size-{size}.bif" for size in (1000, 10_000)]
    for source, size in zip(sources, (1000, 10_000), strict=True):
        write_bif(generate(size, 0.0, options.seed), source)
    for ending in endings:
        cells = []
        for source in sources:
            path = source.with_suffix(f".copy.{ending}")
            job = Job(ending, "read_copy", {"source": source, "path": path}, [None] * 3, "once")
            result = report.measure_ours(job)
            speed = "" if result.failure else path.stat().st_size / 1e6 / result.seconds
            cells += [report.time_of(result), speed and report.rounded(speed)]
        report.print_row(ending, *cells)
