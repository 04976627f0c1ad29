"""The pages. Views only call services and selectors."""
