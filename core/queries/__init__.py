"""Interpretation of a user's list or table as protein queries."""
