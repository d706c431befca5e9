"""Ways to run Salt, for the tests, the torture run and the benchmarks."""
