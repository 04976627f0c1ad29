"""Releases: the archive, its dataset card, its statistics and its splits."""
