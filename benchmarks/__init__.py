"""Benchmarks on real processes and a real browser. `scripts/bench` runs them."""
