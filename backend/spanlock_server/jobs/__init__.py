"""Background work that survives lost messages and dead workers."""
