"""Export of tables, reports, runs and snapshots from the workspace."""
