"""Speed, as ratios within one run against the sandbox. See docs/benchmarks.md."""
