"""Each bot's mean payoff, and its interval."""
