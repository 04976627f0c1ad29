"""Immutable snapshots of complete cases."""
