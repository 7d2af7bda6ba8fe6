"""Benchmarks of speed against peer libraries, and of the study's approximations."""
