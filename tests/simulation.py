"""Results for the statistics to be tried on: made up around known values, or really played."""

from dataclasses import dataclass
from functools import cache
from math import comb

import numpy as np

from arena.games import Chance
from arena.games.racehorse import Racehorse
from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.order import in_rank_order
from arena.ratings.records import Lineage
from arena.ratings.rolling import work_out_standings
from arena.ratings.sequential import PairedTest
from arena.ratings.skill.updates import PRIOR, Skill, rate_match
from arena.ratings.standings import rank_entrants
from arena.referee.in_process import play_local
from arena.scheduling.gauntlet import scale
from arena.scheduling.schedule import Schedule
from sample_bots.steady import Steady

_SCHEDULES = 20
"""Trials share this many schedules, which are slow to make. Each shuffles the bots in its own."""


@dataclass(frozen=True)
class SimulatedField:
    """What made-up bots and their game are like.

    Each float but `forfeits` is a standard deviation, on Racehorse's scale per hand.
    """

    bots: int
    seats: int = 5
    boards: int = 5
    strength: float = 0.3
    luck: float = 0.3
    """Of a board. Each bot has its own, from 0.6 to 1.4 times this."""
    pair: float = 0.0
    """What one bot makes off one other, beyond their strengths."""
    table: float = 0.0
    """What a bot makes at one table, beyond all that."""
    neighbour: float = 0.0
    """What a bot is worth to whoever sits on its left."""
    zero_sum: bool = True
    forfeits: float = 0.0
    """The share of its matches that bot 0 forfeits, handing each of the others 1."""


@cache
def _tables(bots, seats, matches, seed):
    schedule = Schedule(bots, seats, Chance(seed))
    house = (HOUSE,) * (seats - min(bots, seats))
    return np.array([schedule.table(match) + house for match in range(matches)])


@cache
def _seatings(seats, boards):
    schedule = Schedule(seats, seats, Chance(0))
    return np.array([schedule.seating(match, boards) for match in range(500)])


def simulate(field, matches, rng, strengths=None):
    """A ScoreArrays played on the real schedule, and each bot's true payoff over all tables."""
    bots = field.bots
    seats = field.seats
    # Arrays by bot have one more entry, the last, which HOUSE indexes.
    tables = _tables(bots, seats, matches, seed=int(rng.integers(_SCHEDULES)))
    tables = np.append(rng.permutation(bots), HOUSE)[tables]
    if strengths is None:
        strengths = rng.normal(0, field.strength, bots + 1)
    else:
        strengths = np.append(strengths, 0)
    # [bot, opponent]: what the bot makes off that opponent.
    gains = rng.normal(0, field.pair, (bots + 1, bots + 1))
    if field.zero_sum:
        gains = (gains - gains.T) / np.sqrt(2) + (strengths[:, None] - strengths) / seats
    else:
        gains += strengths[:, None] / (seats - 1) + rng.normal(0, field.strength / 2, bots + 1)
    np.fill_diagonal(gains, 0)
    entrants_per_table = min(bots, seats)
    from_entrants = gains[:-1, :-1].sum(axis=1) * (entrants_per_table - 1) / (bots - 1)
    truth = from_entrants + gains[:-1, HOUSE] * (seats - entrants_per_table)
    means = gains[tables[:, :, None], tables[:, None, :]].sum(axis=2)

    if field.table:
        effects, shift = _table_effects(field, tables, rng)
        means = means + effects
        truth = truth + shift
    luck = field.luck * rng.uniform(0.6, 1.4, bots + 1)[tables]
    noise = rng.standard_normal((matches, field.boards, seats)) * luck[:, None]
    if field.neighbour:
        noise += _neighbour_effects(field, tables, rng)
    scores = means[:, None] + (_centred(noise) if field.zero_sum else noise)

    forfeited = (tables == 0) & (rng.random((matches, 1)) < field.forfeits)
    handed_over = np.where(forfeited, 1 - seats, 1)
    scores += np.where(forfeited.any(axis=1, keepdims=True), handed_over, 0)[:, None]
    return ScoreArrays(bots, tables, forfeited, scores), truth


def _centred(values):
    return values - values.mean(axis=-1, keepdims=True)


def _table_effects(field, tables, rng):
    """An effect for each seat at each distinct table, and each bot's mean over all its tables."""
    order = np.argsort(tables, axis=1)
    distinct, index = np.unique(np.sort(tables, axis=1), axis=0, return_inverse=True)
    effects = _centred(rng.normal(0, field.table, distinct.shape))
    sums = np.bincount(distinct.ravel(), effects.ravel(), field.bots)
    possible = comb(field.bots - 1, field.seats - 1)
    unplayed = possible - np.bincount(distinct.ravel(), minlength=field.bots)
    sums += rng.normal(0, field.table * np.sqrt(unplayed * (1 - 1 / field.seats)))
    by_position = np.take_along_axis(effects[index.ravel()], np.argsort(order, axis=1), axis=1)
    return by_position, sums / possible


def _neighbour_effects(field, tables, rng):
    """What each position gains on each board from the bot on its right. It averages to nothing."""
    worth = rng.normal(0, field.neighbour, field.bots + 1)[tables]
    orders = rng.choice(_seatings(field.seats, field.boards), len(tables))
    right = np.take_along_axis(np.roll(orders, 1, axis=2), np.argsort(orders, axis=2), 2)
    usual = (worth.sum(axis=1, keepdims=True) - worth) / (field.seats - 1)
    return worth[np.arange(len(tables))[:, None, None], right] - usual[:, None]


def first_matches(arrays, matches):
    return arrays.select(slice(matches))


def ranked_rows(arrays, skills, rank_by="rating", versions=None, all_versions=False):
    """The leaderboard's rows, best first: a round robin's, or with `versions` a rolling one's."""
    if versions is None:
        return rank_entrants(arrays, skills, rank_by).rows
    lineages = []
    for entrant, earlier in enumerate(versions.predecessors):
        bot = str(entrant) if earlier is None else lineages[earlier].bot
        lineages.append(Lineage(bot, record=entrant, matches=0))
    standings = work_out_standings(arrays, dict(enumerate(lineages)), versions.current, skills)
    figures, comparisons = {}, {}
    for entrant, standing in standings.by_record.items():
        if all_versions or entrant in versions.current:
            figures[entrant] = standing.figures
            comparisons[entrant] = standing.among_all if all_versions else standing.among_current
    return in_rank_order(figures, comparisons, rank_by)


def figures(row):
    """A row's rank, its payoff with the interval's ends, and the ends of its range of ranks."""
    return row.rank, row.payoff, row.payoff_low, row.payoff_high, row.rank_low, row.rank_high


def fold(arrays):
    """The TrueSkill ratings after one pass through the matches."""
    skills = [PRIOR] * arrays.bots
    for match in zip(arrays.tables.tolist(), arrays.forfeited, arrays.scores.tolist(), strict=True):
        for bot, skill in rate_match(skills, *match).items():
            skills[bot] = skill
    return skills


def skills_by_mean(arrays):
    """Ratings in the order of the raw mean scores: as noisy as `fold`, and far cheaper."""
    means = arrays.scores.mean(axis=1)
    seated = [means[arrays.tables == bot] for bot in range(arrays.bots)]
    return [Skill(scores.sum() / max(1, len(scores)), 0) for scores in seated]


def duel(a, b, margin, growth=1):
    """The PairedTest at its first verdict, looking after each match as `arena duel` does.

    The scores are [matches, the most boards]. Matches grow to that length, `growth`-fold.
    """
    test = PairedTest(margin)
    for number, (ours, theirs) in enumerate(zip(a, b, strict=True)):
        boards = len(ours) // growth * scale(number, growth)
        test.add(ours[:boards].tolist(), theirs[:boards].tolist())
        if test.verdict != "undecided":
            break
    return test


def steady(daring):
    """The sample bot `steady`, as a class with that parameter."""
    return type("Steady", (Steady,), {"daring": daring})


def play_board(bots, order, seed):
    """Real Racehorse in every rotation: payoffs per hand, as [legs, positions]."""
    game = Racehorse(len(bots))
    payoffs = np.zeros((len(bots), len(bots)))
    for leg in range(len(bots)):
        positions = np.roll(order, leg)
        state = play_local(game, [bots[position] for position in positions], seed)
        payoffs[leg, positions] = np.array(state.payoffs()) / game.units()
    return payoffs
