"""Talks to a live bot, and keeps its time."""
