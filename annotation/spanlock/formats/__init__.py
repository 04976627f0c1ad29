"""Readers and writers, shared by the command line, the pages and the API."""
