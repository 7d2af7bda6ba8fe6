"""Sequence search: MMseqs2, BLAST+, the built-in homology search, and families."""
