"""Talks to line bots, which read and write a game program's own lines of text."""
