"""Carries a game program's own lines of text to and from processes."""
