"""One module a suite. Its `run(options)` prints its tables."""
