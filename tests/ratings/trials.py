"""Repeated trials of the statistics. The tests run a few, and the benchmarks many."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from arena.ratings.payoff.versus import versus
from arena.ratings.skill.updates import Skill
from arena.ratings.standings import settled, standings
from tests.simulation import by_mean, duel, first, simulate

MIXED = {"pair": 0.03, "table": 0.05, "neighbour": 0.1}
MARGIN = 0.05
MATCHES_TO_SETTLE = 4000
DUEL_BOARDS = 5
DUEL_MATCHES = 2000


def rates(field, matches, trials, rng):
    """The shares of intervals and of rank ranges that are right, and of bots that have them."""
    money, ranks = [], []
    for _ in range(trials):
        arrays, truth = simulate(field, matches, rng)
        for row in standings(arrays, _by_money(arrays)):
            if row.payoff_low is not None:
                money.append(row.payoff_low <= truth[row.bot] <= row.payoff_high)
                ranks.append(row.rank_low <= 1 + sum(truth > truth[row.bot]) <= row.rank_high)
    return np.mean(money), np.mean(ranks), len(money) / (trials * field.bots)


def copies_separated(field, matches, trials, rng):
    """How often the rank ranges of two copies of a bot do not overlap."""
    separated = 0
    for _ in range(trials):
        # The rest are far off, so that only the copies' own comparison can join their ranges.
        strengths = np.append([0, 0], 3.0 * np.arange(1, field.bots - 1))
        arrays, _ = simulate(field, matches, rng, strengths)
        upper, lower = (row for row in standings(arrays, _by_money(arrays)) if row.bot < 2)
        separated += upper.rank_high < lower.rank_low
    return separated / trials


def _by_money(arrays):
    """Ratings in the money's own order: any other could only widen the rank ranges."""
    rows = standings(arrays, [Skill(0, 0)] * arrays.bots)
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


def stop(arrays):
    """The first prefix that is settled, looking after every match at first and then every 10%."""
    matches = 1
    while matches <= len(arrays.tables):
        prefix = first(arrays, matches)
        if settled(prefix, by_mean(prefix), MARGIN):
            return prefix
        matches += max(1, matches // 10)
    return None


def misleads(arrays, truth):
    """Is either thing that the stop may be read as saying of two neighbours false?

    A gap seen to be over half the margin can only have been settled as separated, and one under
    half only as within the margin.
    """
    for upper, lower in pairwise(standings(arrays, by_mean(arrays))):
        seen, true = upper.payoff - lower.payoff, truth[upper.bot] - truth[lower.bot]
        wrong_way = seen * true < 1e-12
        too_far = abs(true) > MARGIN - 1e-12
        if wrong_way if abs(seen) > MARGIN / 2 else too_far:
            return True
    return False


def runs(field, step, trials, rng):
    """The shares of runs that settled and that misled, and their mean length."""
    lengths, wrong = [], 0
    # With house bots the two are always at one table, so their gap is that of their strengths.
    spacing = step * (1 if field.bots <= field.seats else (1 - 1 / field.bots) / 0.8)
    for _ in range(trials):
        arrays, truth = simulate(field, MATCHES_TO_SETTLE, rng, spacing * np.arange(field.bots))
        if prefix := stop(arrays):
            lengths.append(len(prefix.tables))
            wrong += misleads(prefix, truth)
    return len(lengths) / trials, wrong / trials, np.mean(lengths)


def smooth(spread):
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
    """The share of each verdict, and the mean number of boards."""
    verdicts, boards = Counter(), 0
    for _ in range(trials):
        b = rng.normal(0, 0.3, (matches // growth, DUEL_BOARDS * growth))
        test = duel(b + differences(rng, gap, b.shape), b, margin, growth)
        verdicts[test.verdict] += 1
        boards += test.boards
    return Counter({verdict: n / trials for verdict, n in verdicts.items()}), boards / trials


def head_to_head(draws, gap, trials, rng, matches=DUEL_MATCHES, growth=1):
    """As `duels`, but A plays B twice a board, for 1, 0 or -1. `draws` is their share."""
    verdicts, boards = Counter(), 0
    decisive = max(1 - draws, gap / 2)
    chances = [decisive / 2 + gap / 4, 1 - decisive, decisive / 2 - gap / 4]
    for _ in range(trials):
        a = rng.choice([1, 0, -1], (matches // growth, DUEL_BOARDS * growth, 2), p=chances).mean(
            axis=2
        )
        test = duel(a, -a, MARGIN, growth)
        verdicts[test.verdict] += 1
        boards += test.boards
    return Counter({verdict: n / trials for verdict, n in verdicts.items()}), boards / trials


QUITTERS = {
    # From bot 0's luck by match and board: where it quits, and how many boards later that shows.
    "at once": lambda luck, rng: (np.repeat(rng.random((len(luck), 1)) < 0.3, 5, axis=1), 0),
    "after a bad board": lambda luck, rng: (luck < -1.3, 1),
    "after a very bad board": lambda luck, rng: (luck < -2.2, 1),
    "on a bad deal": lambda luck, rng: (luck < -1.3, 0),
    "as a bad match ends": lambda luck, rng: (np.repeat(luck.mean(axis=1)[:, None] < 0, 5, 1), 5),
}


def quitting(arrays, quitter, default, rng):
    """The same matches, had bot 0 quit. Default actions score `default` more than it would."""
    match, seat = np.nonzero(arrays.tables == 0)
    own = arrays.scores[match, :, seat]
    quits, delay = quitter((own - own.mean()) / own.std(), rng)
    gone = np.arange(own.shape[1]) >= np.where(quits.any(1), quits.argmax(1) + delay, 99)[:, None]
    scores, forfeited = arrays.scores.copy(), arrays.forfeited.copy()
    seats = scores.shape[2]
    scores[match] -= (gone * default / (seats - 1))[:, :, None]
    scores[match, :, seat] = own + gone * default
    forfeited[match, seat] = quits.any(axis=1)
    return replace(arrays, scores=scores, forfeited=forfeited)


def quitting_gains(field, matches, quitter, default, trials, rng):
    """By figure and trial: how much better bot 0 looks for quitting, or the others worse."""

    def figures(arrays):
        mine, *others = sorted(standings(arrays, by_mean(arrays), "payoff"), key=lambda r: r.bot)
        lead = versus(arrays)[0]
        return np.array(
            [
                *(mine.payoff, mine.payoff_low, mine.payoff_high),
                *(lead.difference, lead.low, lead.high),
                *(mine.rank, mine.rank_low, mine.rank_high),
                np.mean([np.nan if row.payoff is None else row.payoff for row in others]),
            ],
            float,
        ) * np.repeat([1, -1], [6, 4])

    gains = []
    for _ in range(trials):
        arrays, _ = simulate(field, matches, rng)
        gains.append(figures(quitting(arrays, quitter, default, rng)) - figures(arrays))
    names = ["payoff", "payoff_low", "payoff_high", "lead", "lead's low", "lead's high"]
    names += ["rank", "rank_low", "rank_high", "the others' payoff"]
    return dict(zip(names, np.transpose(gains), strict=True))
