"""Private tests: an author's unrated gauntlet of one file against their own current version."""
