"""A bot that is not running: its files, its manifest, the arena's copy of it, and its build."""
