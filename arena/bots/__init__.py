"""A bot at rest: its files, its manifest, the arena's copy of it, and its build."""
