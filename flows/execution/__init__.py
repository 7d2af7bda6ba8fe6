"""Execution of a flow's jobs as cached Prefect tasks, and the recording of its run."""
