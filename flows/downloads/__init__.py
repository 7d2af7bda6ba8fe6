"""Downloads from the data providers."""
