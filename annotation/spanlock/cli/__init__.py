"""The `spanlock` command."""
