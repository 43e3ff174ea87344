"""Pairs in the wrong order after 10,000 hands: rotated boards against ordinary rated games.

The ratings are those of one pass, as the leaderboard has them during a run. The revisit at the end
of a run is left out.
"""

import sys
from itertools import combinations

import numpy as np
import trueskill
from tabulate import tabulate

from arena.games import Chance
from arena.ratings.arrays import ScoreArrays
from arena.scheduling.schedule import Schedule
from tests.simulation import fold, play_board, ranked_rows, steady

FIELDS = {
    "Even steps of daring": [0.2 * step for step in range(10)],
    "Even steps of payoff": [0, 0.8, 0.95, 1.03, 1.1, 1.18, 1.27, 1.37, 1.48, 1.6],
}
BOTS = 10
SEATS = BOARDS = 5
HANDS_IN_A_GAME = 20
TABLES = list(combinations(range(BOTS), SEATS))
MATCHES_A_TABLE = 2


def play_pool(darings):
    """Real Racehorse at every table: payoffs as [tables, matches, boards, legs, positions]."""
    schedule = Schedule(BOTS, SEATS, Chance("pool"))
    boards = []
    for match, table in enumerate(np.repeat(TABLES, MATCHES_A_TABLE, axis=0)):
        bots = [steady(darings[bot]) for bot in table]
        for board, order in enumerate(schedule.seating(match, BOARDS)):
            boards.append(play_board(bots, order, f"{match}/{board}"))
    return np.reshape(boards, (len(TABLES), MATCHES_A_TABLE, BOARDS, SEATS, SEATS))


def true_payoffs(pool):
    bots = np.ravel(TABLES)
    return np.bincount(bots, pool.mean(axis=(1, 2, 3)).ravel()) / np.bincount(bots)


def tournament(pool, hands, rng):
    """Our schedule, with each match drawn from those played at its table."""
    schedule = Schedule(BOTS, SEATS, Chance(int(rng.integers(2**53))))
    matches = hands // (HANDS_IN_A_GAME * SEATS * BOARDS)
    tables = [tuple(sorted(schedule.table(match))) for match in range(matches)]
    drawn = [rng.choice(pool[TABLES.index(table)]) for table in tables]
    return ScoreArrays(
        BOTS, np.array(tables), np.zeros((matches, SEATS), bool), np.mean(drawn, axis=2)
    )


def ordinary_ratings(pool, hands, rng):
    """TrueSkill as it comes, after single games at random tables, each with cards of its own."""
    default = trueskill.TrueSkill()
    ratings = [default.create_rating() for _ in range(BOTS)]
    boards = pool.reshape(-1, SEATS, SEATS)
    for board in rng.choice(len(boards), hands // HANDS_IN_A_GAME, replace=False):
        order = rng.permutation(SEATS)
        table = np.array(TABLES[board // (MATCHES_A_TABLE * BOARDS)])[order]
        payoffs = rng.choice(boards[board])[order]
        rated = default.rate([(ratings[bot],) for bot in table], (-payoffs).tolist())
        for bot, (rating,) in zip(table, rated, strict=True):
            ratings[bot] = rating
    return [default.expose(rating) for rating in ratings]


def wrong_pairs(figures, truth):
    """How many pairs of bots the figures put the other way round from the truth."""
    reversed_pairs = np.subtract.outer(figures, figures) * np.subtract.outer(truth, truth) < 0
    return int(np.triu(reversed_pairs).sum())


def compare(pool, trials, hands=10_000):
    truth = true_payoffs(pool)
    print("True payoffs:", truth.round(3))
    rotated = pool.mean(axis=3).var(axis=2, ddof=1).mean()
    unrotated = pool.var(axis=2, ddof=1).mean() / SEATS
    print(f"Rotation cuts the variance {unrotated / rotated:.1f} times")
    rng = np.random.default_rng(4)
    wrong, covered = [], []
    for _ in range(trials):
        arrays = tournament(pool, hands, rng)
        skills = fold(arrays)
        rows = sorted(ranked_rows(arrays, skills), key=lambda row: row.entrant)
        orders = (
            ordinary_ratings(pool, hands, rng),
            [skill.rating for skill in skills],
            [row.payoff for row in rows],
        )
        wrong.append([wrong_pairs(figures, truth) for figures in orders])
        covered += [row.payoff_low <= truth[row.entrant] <= row.payoff_high for row in rows]
    means = np.mean(wrong, axis=0)
    errors = np.std(wrong, axis=0) / np.sqrt(trials)
    names = [
        "Default TrueSkill, ordinary games",
        "Boards, by rating after one pass",
        "Boards, by payoff",
    ]
    rows = zip(names, means, errors, means / means[0], strict=True)
    print(tabulate(rows, ["Order", "Wrong of 45", "Standard error", "Ratio"], "github", ".2f"))
    print(f"Payoff intervals covered the truth: {np.mean(covered):.1%}")


def main(trials):
    for name, darings in FIELDS.items():
        print(name)
        compare(play_pool(darings), trials)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
