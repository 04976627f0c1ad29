"""The REST API. Views only call services and selectors."""
