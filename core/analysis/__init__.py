"""Analyses of predictions: enrichment, attribution, summaries and output layouts."""
