"""A tournament harness for pluggable bots."""
