"""Build and score benchmarks of context robustness in grammatical error correction."""
