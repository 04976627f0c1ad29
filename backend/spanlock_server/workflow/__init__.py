"""A case's way from annotation through review to completion."""
