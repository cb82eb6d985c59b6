# The benchmarks. Each is a script with a main(); docs/performance.md has their figures.
.PHONY: bench

bench: ## Measure against the speed and memory targets [ONLY="simulator gpu"] [AGAINST=older-copy] [SAMPLES=]
	@sh harness/bench/run
