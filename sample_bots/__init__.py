"""Bots to play against and to copy. Each is entered as `sample:NAME`."""
