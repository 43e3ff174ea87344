"""Each entrant's mean payoff, and its interval.

A plain average would flatter a bot that happened to meet weak opponents. So payoffs are estimated
in four steps, which `estimate` puts together:

1. Fit a linear model of the scores (`equations`, `fit`, and one of the two solvers).
2. Ask the model what each entrant scores at its average table (`field`).
3. Work out how uncertain that is (`fixed_variance` or `changing_variance`).
4. Count the forfeited matches, which the fit left out (`forfeits`). Games that were forfeited
   singly are in the scores, but their spread must not raise an interval's top (`steadying`).

A round robin's field is "fixed", and a rolling tournament's is "changing". `versus` stands apart:
it compares two entrants directly, without the model.
"""
