"""The least-squares model behind the money: a score is the bot's part plus its opponents'."""

import numpy as np

from arena.ratings.arrays import HOUSE, Bools, Floats
from arena.ratings.seats import Seats, add_up
from arena.ratings.skill import TIE

_ABSENT_BEYOND = 0.75


class Strengths:
    """The fitted model. Its players are the entrants, the forfeited seat and the house bot."""

    def __init__(self, seats: Seats) -> None:
        matches, width = seats.who.shape
        count = seats.bots + 2
        players = np.where(seats.who == HOUSE, seats.bots + 1, seats.who)
        players[seats.forfeited] = seats.bots
        own = np.eye(seats.bots, count)
        self.absent = _absent(seats)
        opponents = _field(seats, self.absent)
        level = _constant_mean(seats)
        # `_columns` names the parameters that a match involves, and `_design` maps them to seats.
        if level is None:
            level = float(seats.means[seats.counted].mean())
            self._columns = np.hstack([players, players + count])
            self._design = np.hstack([np.eye(width), 1 - np.eye(width)])
            targets = np.hstack([own, opponents])
        else:
            # What one wins the others lose, so one number tells both a bot's part and its toll.
            self._columns = players
            self._design = np.eye(width) - 1 / width
            targets = own - (own + opponents) / width
        self._weights: Floats = seats.counted * seats.weight[:, None]

        size = targets.shape[1]
        self._places = self._columns[:, :, None] * size + self._columns[:, None, :]
        products = np.einsum("sa,sb->sab", self._design, self._design).reshape(width, -1)
        normal = add_up(self._places.reshape(matches, -1), self._weights @ products, size, size)
        self._inverse = np.linalg.pinv(normal, rcond=1e-11, hermitian=True)
        self._solver = self._inverse @ targets.T
        moments = ((seats.means - level) * self._weights) @ self._design
        parameters = self._inverse @ add_up(self._columns, moments, size)

        self.payoff: Floats = level + targets @ parameters
        self.determined: Bools = np.isclose(normal @ self._solver, targets.T, atol=1e-6).all(axis=0)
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


def _absent(seats: Seats) -> Bools:
    """The bots that forfeit so often that the field is better described with their empty seat."""
    forfeits = np.bincount(seats.who[seats.forfeited & (seats.who != HOUSE)], minlength=seats.bots)
    played = np.bincount(seats.who[seats.who != HOUSE], minlength=seats.bots)
    return forfeits > _ABSENT_BEYOND * played


def _field(seats: Seats, absent: Bools) -> Floats:
    """[bots, players]: how many seats each player fills at a bot's average table."""
    others = np.isin(np.arange(seats.bots), seats.who) * (1 - np.eye(seats.bots))
    shares = others * (seats.size - 1) / np.maximum(1, others.sum(axis=1, keepdims=True))
    house = np.full(seats.bots, seats.who.shape[1] - seats.size)
    return np.column_stack([shares * ~absent, shares @ absent, house])


def _constant_mean(seats: Seats) -> float | None:
    """A table's mean score, if the game is constant-sum."""
    whole = ~seats.forfeited.any(axis=1)
    means = (seats.scores[whole] if whole.any() else seats.scores).mean(axis=2)
    constant = np.ptp(means) <= TIE * max(1, abs(seats.means).max())
    return float(means.mean()) if constant else None
