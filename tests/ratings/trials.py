"""Repeated trials of the statistics. The tests run a few, and the benchmarks many."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from arena.model.match import Played
from arena.ratings.payoff.versus import versus
from arena.ratings.skill.updates import Skill
from arena.ratings.standings import settled
from arena.referee.forfeited_games import count_forfeits
from tests.simulation import duel, first_matches, ranked_rows, simulate, skills_by_mean

MIXED = {"pair": 0.03, "table": 0.05, "neighbour": 0.1}
"""A little of each effect that the model of the payoffs leaves out."""
MARGIN = 0.05
MATCHES_TO_SETTLE = 4000
DUEL_BOARDS = 5
DUEL_MATCHES = 2000


def coverage_rates(field, matches, trials, rng):
    """The shares of intervals and of rank ranges that are right, and of bots that have them."""
    payoffs, ranks = [], []
    for _ in range(trials):
        arrays, truth = simulate(field, matches, rng)
        for row in ranked_rows(arrays, _skills_by_payoff(arrays)):
            if row.payoff_low is not None:
                payoffs.append(row.payoff_low <= truth[row.entrant] <= row.payoff_high)
                ranks.append(row.rank_low <= 1 + sum(truth > truth[row.entrant]) <= row.rank_high)
    return np.mean(payoffs), np.mean(ranks), len(payoffs) / (trials * field.bots)


def copies_separated(field, matches, trials, rng):
    """How often the rank ranges of two copies of a bot do not overlap."""
    separated = 0
    for _ in range(trials):
        # The rest are far off, so that only the copies' own comparison can join their ranges.
        strengths = np.append([0, 0], 3.0 * np.arange(1, field.bots - 1))
        arrays, _ = simulate(field, matches, rng, strengths)
        upper, lower = (
            row for row in ranked_rows(arrays, _skills_by_payoff(arrays)) if row.entrant < 2
        )
        separated += upper.rank_high < lower.rank_low
    return separated / trials


def _skills_by_payoff(arrays):
    """Skills in the order of the payoffs: any other could only widen the rank ranges."""
    rows = ranked_rows(arrays, [Skill(0, 0)] * arrays.bots)
    return [Skill(row.payoff or 0, 0) for row in rows]


def leads_covered(field, matches, trials, rng):
    """The share of `versus` intervals that hold the pair's true lead over all its tables."""
    covered = []
    for _ in range(trials):
        strengths = rng.normal(0, field.strength, field.bots)
        arrays, _ = simulate(field, matches, rng, strengths)
        for row in versus(arrays):
            if row.low is not None:
                covered.append(row.low <= strengths[row.bot] - strengths[row.opponent] <= row.high)
    return np.mean(covered)


def first_settled(arrays):
    """The matches up to the first look that finds them settled, or None if none does.

    It looks after every match at first, and later whenever they have grown by a tenth.
    """
    matches = 1
    while matches <= len(arrays.tables):
        prefix = first_matches(arrays, matches)
        if settled(prefix, skills_by_mean(prefix), MARGIN):
            return prefix
        matches += max(1, matches // 10)
    return None


def misleads(arrays, truth):
    """True if the settled table says something false of two neighbours.

    A gap seen to be over half the margin can only have been settled as separated, and one under
    half only as within the margin.
    """
    for upper, lower in pairwise(ranked_rows(arrays, skills_by_mean(arrays))):
        seen = upper.payoff - lower.payoff
        true = truth[upper.entrant] - truth[lower.entrant]
        wrong_way = seen * true < 1e-12
        too_far = abs(true) > MARGIN - 1e-12
        if wrong_way if abs(seen) > MARGIN / 2 else too_far:
            return True
    return False


def settling_runs(field, step, trials, rng):
    """The shares of runs that settled and that misled, and their mean length.

    The bots' true payoffs are `step` apart.
    """
    lengths = []
    wrong = 0
    # Where all sit at one table, the gaps in payoff are those in strength. Otherwise each bot's
    # field is weaker for being without it, which this allows for.
    spacing = step
    if field.bots > field.seats:
        spacing *= (1 - 1 / field.bots) / (1 - 1 / field.seats)
    for _ in range(trials):
        arrays, truth = simulate(field, MATCHES_TO_SETTLE, rng, spacing * np.arange(field.bots))
        if prefix := first_settled(arrays):
            lengths.append(len(prefix.tables))
            wrong += misleads(prefix, truth)
    return len(lengths) / trials, wrong / trials, np.mean(lengths)


# Each of these draws A's score minus B's, as [matches, boards], with a mean of `gap`.


def smooth(spread):
    """Normal, with that standard deviation."""
    return lambda rng, gap, shape: rng.normal(gap, spread, shape)


def rare(size, rate):
    """Zero but on a few boards, where it is +size or -size."""

    def draw(rng, gap, shape):
        share = max(rate, abs(gap) / size)
        signs = np.where(rng.random(shape) < (1 + gap / size / share) / 2, 1, -1)
        return size * signs * (rng.random(shape) < share)

    return draw


def lopsided(size, rate):
    """A small steady loss, made up for by a rare large gain."""
    return lambda rng, gap, shape: gap + size * ((rng.random(shape) < rate) - rate)


def by_match(rng, gap, shape):
    """Half the variance is common to the boards of a match."""
    return rng.normal(gap, 0.2, shape) + rng.normal(0, 0.2, (shape[0], 1))


DIFFERENCES = {
    "normal, deviation 0.15": smooth(0.15),
    "normal, deviation 0.5": smooth(0.5),
    "alike within a match": by_match,
    "0, or 0.4 on 13% of boards": rare(0.4, 0.125),
    "0, or 1 on 5%": rare(1, 0.05),
    "0, or 2 on 2.5%": rare(2, 0.025),
    "steady loss, gain of 1 on 4%": lopsided(1, 0.04),
    "steady loss, gain of 2 on 4%": lopsided(2, 0.04),
    "0, or 5 on 1% (beyond the limit)": rare(5, 0.01),
}


def duels(differences, gap, trials, rng, margin=MARGIN, matches=DUEL_MATCHES, growth=1):
    """The share of each verdict in made-up duels, and their mean number of boards."""
    tests = []
    for _ in range(trials):
        b = rng.normal(0, 0.3, (matches // growth, DUEL_BOARDS * growth))
        tests.append(duel(b + differences(rng, gap, b.shape), b, margin, growth))
    return _summary(tests)


def head_to_head(draws, gap, trials, rng, matches=DUEL_MATCHES, growth=1):
    """As `duels`, but A plays B twice a board, for 1, 0 or -1. `draws` is the share of 0."""
    decisive = max(1 - draws, gap / 2)
    chances = [decisive / 2 + gap / 4, 1 - decisive, decisive / 2 - gap / 4]
    tests = []
    for _ in range(trials):
        games = rng.choice([1, 0, -1], (matches // growth, DUEL_BOARDS * growth, 2), p=chances)
        a = games.mean(axis=2)
        tests.append(duel(a, -a, MARGIN, growth))
    return _summary(tests)


def _summary(tests):
    verdicts = Counter(test.verdict for test in tests)
    shares = Counter({verdict: count / len(tests) for verdict, count in verdicts.items()})
    return shares, sum(test.boards for test in tests) / len(tests)


# A quitter is given its luck as [matches, boards], in standard deviations. It returns the boards
# at which it decides to quit, and after how many more boards default actions take over.


def _at_once(luck, rng):
    matches = rng.random((len(luck), 1)) < 0.3
    return np.broadcast_to(matches, luck.shape), 0


def _below(threshold, delay):
    return lambda luck, rng: (luck < threshold, delay)


def _as_a_bad_match_ends(luck, rng):
    matches = luck.mean(axis=1, keepdims=True) < 0
    return np.broadcast_to(matches, luck.shape), luck.shape[1]


QUITTERS = {
    "at once": _at_once,
    "after a bad board": _below(-1.3, delay=1),
    "after a very bad board": _below(-2.2, delay=1),
    "on a bad deal": _below(-1.3, delay=0),
    "as a bad match ends": _as_a_bad_match_ends,
}


def quitting(arrays, quitter, default, rng):
    """The same matches, had bot 0 quit. Default actions score `default` more than it would."""
    match, position = np.nonzero(arrays.tables == 0)
    own = arrays.scores[match, :, position]
    boards = own.shape[1]
    quits, delay = quitter((own - own.mean()) / own.std(), rng)
    first_board_missed = np.where(quits.any(axis=1), quits.argmax(axis=1) + delay, boards)
    change = np.where(np.arange(boards) >= first_board_missed[:, None], default, 0)
    scores = arrays.scores.copy()
    scores[match] -= (change / (arrays.seats - 1))[:, :, None]
    scores[match, :, position] = own + change
    forfeited = arrays.forfeited.copy()
    forfeited[match, position] = quits.any(axis=1)
    return replace(arrays, scores=scores, forfeited=forfeited)


def quitting_games(arrays, quitter, default, rng):
    """The same matches, had bot 0 quit single games. A board is one game here.

    Default actions score `default` more than it would, and the referee's own code counts them.
    """
    scores = arrays.scores.copy()
    forfeited_games = np.zeros(scores.shape, bool)
    matches, positions = np.nonzero(arrays.tables == 0)
    own = arrays.scores[matches, :, positions]
    quits, delay = quitter((own - own.mean()) / own.std(), rng)
    if delay:
        quits = np.pad(quits, ((0, 0), (delay, 0)))[:, :-delay]
    seats = tuple(range(arrays.seats))
    for match, position, boards in zip(matches, positions, quits, strict=True):
        forfeited_games[match, :, position] = boards
        scores[match, boards] -= default / (arrays.seats - 1)
        scores[match, boards, position] += default * arrays.seats / (arrays.seats - 1)
        games = [
            Played(0, board, seats, tuple(payoffs), (), forfeited=(position,) * int(boards[board]))
            for board, payoffs in enumerate(scores[match].tolist())
        ]
        # As in Kaggle's games, the game says how low a payoff can be.
        scores[match] = [game.payoffs for game in count_forfeits(games, arrays.scores.min())]
    forfeited = arrays.forfeited | forfeited_games.all(axis=1)
    return replace(arrays, scores=scores, forfeited=forfeited, forfeited_games=forfeited_games)


def quitting_gains(field, matches, quitter, default, trials, rng, forfeit="match"):
    """By figure and trial: how much better bot 0 looks for quitting, or the others worse."""
    gains = defaultdict(list)
    quit = quitting_games if forfeit == "game" else quitting
    for _ in range(trials):
        arrays, _ = simulate(field, matches, rng)
        playing_on = _merits(arrays)
        for figure, merit in _merits(quit(arrays, quitter, default, rng)).items():
            gains[figure].append(merit - playing_on[figure])
    return {figure: np.array(by_trial) for figure, by_trial in gains.items()}


def _merits(arrays):
    """Bot 0's figures, each signed so that more is better for it, and NaN if it is missing."""
    rows = ranked_rows(arrays, skills_by_mean(arrays), "payoff")
    mine, *others = sorted(rows, key=lambda row: row.entrant)
    lead = versus(arrays)[0]

    def number(figure):
        return np.nan if figure is None else figure

    return {
        "payoff": number(mine.payoff),
        "payoff_low": number(mine.payoff_low),
        "payoff_high": number(mine.payoff_high),
        "lead": number(lead.difference),
        "lead's low": number(lead.low),
        "lead's high": number(lead.high),
        "rank": -mine.rank,
        "rank_low": -number(mine.rank_low),
        "rank_high": -number(mine.rank_high),
        "the others' payoff": -np.mean([number(row.payoff) for row in others]),
    }
