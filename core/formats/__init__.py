"""File formats: from bytes to tables and sequence records."""
