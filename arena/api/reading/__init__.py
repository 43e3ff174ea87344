"""Reads a tournament's stored results: tables, replays, the report and feedback."""
