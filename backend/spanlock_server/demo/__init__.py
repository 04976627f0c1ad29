"""The demo project, built through the same services as any other."""
