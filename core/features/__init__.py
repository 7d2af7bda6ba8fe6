"""Feature matrices from terms, networks and sequences. No module here reads a label."""
