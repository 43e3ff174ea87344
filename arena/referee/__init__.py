"""Plays matches: plain data in and out. It knows no database and no particular game."""
