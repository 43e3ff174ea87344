"""Runs bots that are Python scripts."""
