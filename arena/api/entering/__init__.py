"""Gets bots and authors into a league."""
