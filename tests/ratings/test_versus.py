"""Head-to-head records."""

import numpy as np
import pytest

from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.payoff.versus import HeadToHead, versus
from tests.ratings.trials import leads_covered
from tests.simulation import SimulatedField, simulate

pytestmark = pytest.mark.filterwarnings("error")


def test_boards_are_won_tied_lost_and_forfeited():
    arrays = ScoreArrays(
        bots=4,
        tables=np.array([[0, 1, HOUSE], [1, 0, 2]]),
        forfeited=np.array([[False, False, False], [False, True, True]]),
        scores=np.array([[[2, 1, 9], [0.1 + 0.2, 0.3, 9]], [[-5, 5, 1], [-5, 5, 1]]]),
    )
    assert versus(arrays) == [
        HeadToHead(0, 1, boards=4, wins=1, ties=1, losses=2, difference=0.25, forfeits=1),
        HeadToHead(0, 2, boards=2, wins=0, ties=2, losses=0, difference=None, forfeits=1),
        HeadToHead(1, 0, boards=4, wins=2, ties=1, losses=1, difference=-0.25),
        HeadToHead(1, 2, boards=2, wins=2, ties=0, losses=0, difference=None),
        HeadToHead(2, 0, boards=2, wins=0, ties=2, losses=0, difference=None, forfeits=1),
        HeadToHead(2, 1, boards=2, wins=0, ties=0, losses=2, difference=None, forfeits=1),
    ]


def test_nobody_has_met_before_the_first_match():
    assert (
        versus(ScoreArrays(3, np.zeros((0, 2), int), np.zeros((0, 2), bool), np.zeros((0, 5, 2))))
        == []
    )


def test_in_one_match_the_interval_is_students_over_the_boards():
    scores = np.array([[[1.0, 0], [2, 0], [3, 0], [4, 0], [5, 0]]])
    ours, theirs = versus(ScoreArrays(2, np.array([[0, 1]]), np.zeros((1, 2), bool), scores))
    radius = 2.776445 * np.sqrt(2.5 / 5)
    assert (ours.low, ours.high) == pytest.approx((3 - radius, 3 + radius))
    assert (theirs.low, theirs.high) == (-ours.high, -ours.low)


def test_a_lead_that_never_varies_has_no_interval_until_twenty_boards():
    rng = np.random.default_rng(1)
    fifteen_boards, _ = simulate(SimulatedField(2, luck=0), 3, rng, strengths=[1, 0])
    twenty_boards, _ = simulate(SimulatedField(2, luck=0), 4, rng, strengths=[1, 0])
    few = versus(fifteen_boards)[0]
    many = versus(twenty_boards)[0]
    assert few.low is few.high is None
    assert (many.low, many.high) == pytest.approx((1, 1))


def test_a_bot_alone_with_house_bots_has_met_nobody():
    assert (
        versus(ScoreArrays(1, np.array([[0, HOUSE]]), np.zeros((1, 2), bool), np.ones((1, 5, 2))))
        == []
    )


@pytest.mark.parametrize(
    ("field", "matches", "trials"), [(SimulatedField(5), 10, 150), (SimulatedField(30), 57, 10)]
)
def test_intervals_cover_the_true_lead(field, matches, trials):
    assert 0.93 <= leads_covered(field, matches, trials, np.random.default_rng(1)) <= 0.98
