"""Class lists, and the downloads of course systems."""
