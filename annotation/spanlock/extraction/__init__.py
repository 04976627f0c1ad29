"""Edits between two sentences, as ERRANT finds them."""
