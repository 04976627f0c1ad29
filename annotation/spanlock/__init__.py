"""Build and score benchmarks of context robustness in grammatical error correction.

The Python API is `spanlock.scoring` and `spanlock.extraction`. This module imports neither, so
that the command line starts at once.
"""
