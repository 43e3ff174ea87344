"""The three kinds of tournament, and the runner that plays them."""
