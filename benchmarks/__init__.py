"""Benchmarks of likely beside its peers. `python -m benchmarks --help` lists the suites."""
