"""Templates, styles and ES modules: a Django app of assets only."""
