"""Imported sentences and their locks."""
