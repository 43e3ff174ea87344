"""Ratings that do not depend on the order of the matches."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.skill import revisit as revisit_module
from arena.ratings.skill.revisit import revisit
from arena.ratings.skill.updates import PRIOR, Skill, ranks_on_board, rate_board, rate_match
from tests.simulation import SimulatedField, first_matches, fold, simulate

pytestmark = pytest.mark.filterwarnings("error")


def rate(arrays):
    return revisit(arrays, [PRIOR] * arrays.bots)


def figures(skills):
    return np.array([(skill.mu, skill.sigma) for skill in skills])


def results(bots, tables, scores):
    tables = np.array(tables)
    return ScoreArrays(bots, tables, np.zeros(tables.shape, bool), np.array(scores, float))


def board_by_board(arrays, passes):
    """Expectation propagation as in the textbook: slow, and with nothing shared."""
    boards = [
        (table, ranks_on_board(board, forfeited))
        for table, forfeited, match in zip(
            arrays.tables, arrays.forfeited, arrays.scores, strict=True
        )
        for board in match
    ]

    def as_skills(beliefs):
        return [
            Skill(weighted_mu / precision, precision**-0.5) for precision, weighted_mu in beliefs
        ]

    # A belief is a precision, and mu times that precision. In this form, evidence adds up.
    beliefs = np.tile([1, PRIOR.mu], (arrays.bots, 1)) / PRIOR.sigma**2
    evidence = np.zeros((len(boards), arrays.seats, 2))
    for _ in range(passes):
        for number, (table, ranks) in enumerate(boards):
            without_board = beliefs[table] - evidence[number]
            rated = rate_board(as_skills(without_board), ranks, whole_field=True)
            beliefs[table] = [np.array([1, skill.mu]) / skill.sigma**2 for skill in rated]
            evidence[number] = beliefs[table] - without_board
    return as_skills(beliefs)


def test_it_is_expectation_propagation_run_to_its_end(rng):
    arrays, _ = simulate(SimulatedField(4, seats=3, boards=2), 4, rng)
    assert figures(rate(arrays)) == pytest.approx(figures(board_by_board(arrays, 80)), abs=0.02)


def test_a_single_board_is_rated_as_trueskill_rates_it():
    expected = rate_match([PRIOR] * 3, [0, 1, 2], [False] * 3, [[3, 1, 2]]).values()
    rated = rate(results(3, [[0, 1, 2]], [[[3, 1, 2]]]))
    assert figures(rated) == pytest.approx(figures(expected), abs=0.02)


@pytest.mark.parametrize(
    ("field", "matches"),
    [
        (SimulatedField(7, boards=2, forfeits=0.3), 10),
        (SimulatedField(6, seats=2, luck=0), 600),
        (SimulatedField(3, seats=2), 2000),
    ],
)
def test_neither_the_order_of_the_matches_nor_of_the_bots_matters(rng, field, matches):
    arrays, _ = simulate(field, matches, rng)
    rated = rate(arrays)
    assert rate(arrays.select(rng.permutation(matches))) == rated
    mirrored = rate(replace(arrays, tables=field.bots - 1 - arrays.tables))
    assert figures(mirrored[::-1]) == pytest.approx(figures(rated), abs=1e-3)
    assert figures(rated)[:, 0].mean() == pytest.approx(PRIOR.mu, abs=0.05)


def test_fixed_results_are_ranked_by_their_wins():
    beats = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 4), (2, 3), (2, 4), (3, 1), (3, 4), (4, 0)]
    best, *middle, worst = (skill.rating for skill in rate(results(5, beats, [[[1, -1]] * 5] * 10)))
    assert best > max(middle) >= min(middle) > worst


@pytest.mark.parametrize(
    ("bots", "seats", "matches"), [(2, 2, 1), (2, 2, 1000), (5, 5, 1000), (12, 2, 660), (8, 5, 20)]
)
def test_a_strict_order_is_found(rng, bots, seats, matches):
    arrays, _ = simulate(SimulatedField(bots, seats, luck=0), matches, rng)
    arrays = replace(arrays, scores=np.repeat(arrays.tables[:, None], 5, axis=1).astype(float))
    ratings = [skill.rating for skill in rate(arrays)]
    assert min(np.diff(ratings)) > 1


def test_bots_that_always_tie_stay_exactly_equal(rng):
    arrays, _ = simulate(SimulatedField(5), 6, rng)
    by_position = arrays.scores.transpose(0, 2, 1)
    by_position[arrays.tables == 3] = by_position[arrays.tables == 1]
    rated = rate(arrays)
    assert rated[1] == rated[3] != rated[0]


@pytest.mark.parametrize("bots", [5, 7])
def test_a_field_that_always_ties_stays_level(rng, bots):
    assert len(set(rate(simulate(SimulatedField(bots, strength=0, luck=0), 4, rng)[0]))) == 1


def test_house_bots_and_matches_that_nobody_finished_are_left_out():
    alone = results(3, [[0, 1]], [[[1, -1]]])
    arrays = results(
        3,
        [[HOUSE, 0, 1], [2, 1, HOUSE], [2, HOUSE, HOUSE]],
        [[[5, 1, -1]], [[3, 2, 1]], [[3, 2, 1]]],
    )
    arrays.forfeited[1, :2] = True
    assert rate(arrays) == rate(alone)
    assert figures(rate(arrays))[2] == pytest.approx([PRIOR.mu, PRIOR.sigma])
    assert rate(first_matches(arrays, 0)) == [PRIOR] * 3


def test_the_work_is_bounded_by_a_count(rng, monkeypatch):
    calls = []
    monkeypatch.setattr(
        revisit_module, "rate_board", lambda *board: calls.append(board) or rate_board(*board)
    )
    monkeypatch.setattr(revisit_module, "_LEAST_UPDATES", 0)
    rate(simulate(SimulatedField(30, boards=1), 40, rng)[0])
    assert len(calls) == 1 + 3 * 40
    calls.clear()
    rate(results(3, list(permutations(range(3), 2)) * 500, [[[1, 0]] * 5] * 3000))
    assert len(calls) < 30


def test_past_the_limit_the_one_pass_ratings_are_centred(rng, monkeypatch):
    monkeypatch.setattr(revisit_module, "MOST_OUTCOMES", 5)
    arrays, _ = simulate(SimulatedField(5), 4, rng)
    folded = fold(arrays)
    drift = figures(folded)[:, 0].mean() - PRIOR.mu
    assert figures(revisit(arrays, folded)) == pytest.approx(figures(folded) - [drift, 0])
