"""A confined process: what it can see, what it uses, and its end."""
