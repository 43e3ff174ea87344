"""The HTML report: a static site made from plain data."""
