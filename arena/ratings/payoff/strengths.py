"""The least-squares model behind the money.

A bot's score in a match is modelled as its own strength plus one effect for each opponent: how
much more or less anyone scores with that opponent at the table.
"""

import numpy as np

from arena.model.entrants import HOUSE
from arena.ratings.arrays import Bools, Floats, add_up
from arena.ratings.payoff.forfeits import empty_share
from arena.ratings.payoff.seats import Seats
from arena.ratings.skill.updates import TIE


class Strengths:
    """The fitted model. Its players are the entrants, the forfeited seat and the house bot."""

    def __init__(self, seats: Seats) -> None:
        matches, width = seats.who.shape
        count = seats.bots + 2
        players = np.where(seats.who == HOUSE, seats.bots + 1, seats.who)
        players[seats.forfeited] = seats.bots
        own = np.eye(seats.bots, count)
        level = constant_mean(seats)
        # `_columns` names the parameters that a match involves, and `_design` maps them to seats.
        self.constant_sum = level is not None
        if level is None:
            level = float(seats.means[seats.counted].mean())
            self._columns = np.hstack([players, players + count])
            self._design = np.hstack([np.eye(width), 1 - np.eye(width)])
            alone, as_opponent = np.hstack([own, 0 * own]), np.eye(count, 2 * count, count)
        else:
            # What one wins the others lose, so its effect on them follows from its strength.
            self._columns = players
            self._design = np.eye(width) - 1 / width
            alone, as_opponent = own - own / width, -np.eye(count) / width
        self._weights: Floats = seats.counted * seats.weight[:, None]

        size = alone.shape[1]
        self._places = self._columns[:, :, None] * size + self._columns[:, None, :]
        products = np.einsum("sa,sb->sab", self._design, self._design).reshape(width, -1)
        normal = add_up(self._places.reshape(matches, -1), self._weights @ products, size, size)
        self._inverse = np.linalg.pinv(normal, rcond=1e-11, hermitian=True)
        moments = ((seats.means - level) * self._weights) @ self._design
        parameters = self._inverse @ add_up(self._columns, moments, size)

        swaps = as_opponent[seats.bots] - as_opponent[: seats.bots]
        measured = np.isclose(swaps @ self._inverse @ normal, swaps, atol=1e-6).all(axis=1)
        self.gains: Floats = measured * (swaps @ parameters)
        """By bot: what an opponent scores more against an empty seat than against it."""
        self.opponents = _opponents(seats)
        field = _field(seats, self.opponents, empty_share(seats, self.gains))
        targets = alone + field @ as_opponent
        self._solver = self._inverse @ targets.T

        self.payoff: Floats = level + targets @ parameters
        reached = np.isclose(normal @ self._solver, targets.T, atol=1e-6)
        self.determined: Bools = np.asarray(reached.all(axis=0))
        """By bot: the matches so far link it to the whole field."""
        fitted = level + parameters[self._columns] @ self._design.T
        self.residuals: Floats = (seats.means - fitted) * seats.counted

    def influence(self, matches: slice) -> Floats:
        """[matches, seats, bots]: how far a unit more in that seat moves that bot's payoff."""
        pulls: Floats = self._design @ self._solver[self._columns[matches]]
        return pulls * self._weights[matches, :, None]

    def leverage(self, matches: slice) -> Floats:
        """[matches, seats, seats]: how far the fit to a match follows its own scores."""
        hat: Floats = self._design @ self._inverse.ravel()[self._places[matches]] @ self._design.T
        return hat * self._weights[matches, None, :]


def _opponents(seats: Seats) -> Floats:
    """[bots, bots]: the share of a bot's possible tables that each other bot sits at."""
    others = np.isin(np.arange(seats.bots), seats.who) * (1 - np.eye(seats.bots))
    shares: Floats = others * (seats.size - 1) / np.maximum(1, others.sum(axis=1, keepdims=True))
    return shares


def _field(seats: Seats, shares: Floats, empty: Floats) -> Floats:
    """[bots, players]: how many seats each player fills at a bot's average table.

    `empty` is, by bot, the share of its place in the field that goes to the forfeited seat.
    """
    house = np.full(seats.bots, seats.who.shape[1] - seats.size)
    return np.column_stack([shares * (1 - empty), shares @ empty, house])


def constant_mean(seats: Seats) -> float | None:
    """A table's mean score, if the game is constant-sum."""
    whole = ~seats.forfeited.any(axis=1)
    means = (seats.scores[whole] if whole.any() else seats.scores).mean(axis=2)
    constant = np.ptp(means) <= TIE * max(1, abs(seats.means).max())
    return float(means.mean()) if constant else None
