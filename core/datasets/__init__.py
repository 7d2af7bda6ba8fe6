"""Datasets, their identifiers and location classes, and the bundled reference data."""
