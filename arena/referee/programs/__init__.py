"""Plays the matches of a game program, by relaying lines between it and the bots."""
