"""Real, throwaway services on loopback, for tests and benchmarks."""
