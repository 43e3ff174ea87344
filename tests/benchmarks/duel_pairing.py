"""The hands that a duel of two close bots takes, against the same test without the pairing."""

import sys

import numpy as np
from tabulate import tabulate

from arena.games import Chance
from arena.scheduling.schedule import Schedule
from tests.simulation import duel, play_board, steady

RIVALS = (0.0, 0.25)
FIELDS = {"four steady": (0, 0, 0, 0), "daring -0.5, 0, 0.5 and 1": (-0.5, 0, 0.5, 1)}
MARGIN = 0.05
POOL = 400
SEATS = BOARDS = 5
HANDS_IN_A_BOARD = 100
MATCHES = 3000


def play_pool(field):
    """Real Racehorse: each rival's payoffs on the same boards, as [rivals, boards, legs]."""
    orders = Schedule(2, SEATS, Chance("pool")).seating(0, POOL)
    tables = [[steady(daring) for daring in (rival, *field)] for rival in RIVALS]
    return np.array(
        [
            [play_board(bots, order, seed)[:, 0] for seed, order in enumerate(orders)]
            for bots in tables
        ]
    )


def paired(pool, rng):
    """Scores as the duel has them: both rivals play the same boards, in every rotation."""
    return pool.mean(axis=2)[:, rng.integers(POOL, size=(MATCHES, BOARDS))]


def own_boards(pool, rng):
    """Scores without the pairing: each rival has boards of its own."""
    return np.array([rng.choice(scores.mean(axis=1), (MATCHES, BOARDS)) for scores in pool])


def own_games(pool, rng):
    """Scores without the rotation either: five unrelated games stand for a board."""
    games = [rng.choice(scores.ravel(), (MATCHES, BOARDS, SEATS)) for scores in pool]
    return np.mean(games, axis=3)


def main(trials):
    rng = np.random.default_rng(5)
    draws = {"the duel": paired, "own boards, rotated": own_boards, "own games": own_games}
    rows = []
    for name, field in FIELDS.items():
        pool = play_pool(field)
        print(f"Against {name}, the gap in the pool is {pool[0].mean() - pool[1].mean():.3f}")
        hands = {}
        for method, draw in draws.items():
            boards = np.mean([duel(*draw(pool, rng), MARGIN).boards for _ in range(trials)])
            hands[method] = 2 * HANDS_IN_A_BOARD * boards
            spread = np.subtract(*draw(pool, rng)).std()
            rows.append([name, method, spread, hands[method], hands["the duel"] / hands[method]])
    headers = ["SimulatedField", "Comparison", "Deviation of a board", "Hands", "The duel's share"]
    print(tabulate(rows, headers, "github", floatfmt=("", "", ".2f", ",.0f", ".2f")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
