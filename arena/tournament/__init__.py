"""The schedule, and the runner that feeds specs to workers and results to the store."""
