"""Feeds matches to a pool of workers, and their results to the store or to a verdict."""
