"""Questions about the workflow. Nothing here writes."""
