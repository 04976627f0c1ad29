"""Every table, page and figure that shows a score. `scoring` counts, and draws nothing."""
