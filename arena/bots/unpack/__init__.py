"""Picks a bot's files out of a script, a folder or an archive."""
