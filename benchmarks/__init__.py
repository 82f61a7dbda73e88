"""Timings, as ratios from one run. `make bench` runs them; docs/benchmarks.md has the results."""
