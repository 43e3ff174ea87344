"""Head-to-head records."""

import numpy as np

from arena.ratings.arrays import HOUSE, ScoreArrays
from arena.ratings.versus import HeadToHead, versus


def test_boards_are_won_tied_lost_and_forfeited():
    arrays = ScoreArrays(
        bots=4,
        tables=np.array([[0, 1, HOUSE], [1, 0, 2]]),
        forfeited=np.array([[False, False, False], [False, True, True]]),
        scores=np.array([[[2, 1, 9], [0.1 + 0.2, 0.3, 9]], [[-5, 5, 1], [-5, 5, 1]]]),
    )
    assert versus(arrays) == [
        HeadToHead(0, 1, boards=4, wins=1, ties=1, losses=2, difference=0.5),
        HeadToHead(0, 2, boards=2, wins=0, ties=2, losses=0, difference=None),
        HeadToHead(1, 0, boards=4, wins=2, ties=1, losses=1, difference=-0.5),
        HeadToHead(1, 2, boards=2, wins=2, ties=0, losses=0, difference=None),
        HeadToHead(2, 0, boards=2, wins=0, ties=2, losses=0, difference=None),
        HeadToHead(2, 1, boards=2, wins=0, ties=0, losses=2, difference=None),
    ]


def test_nobody_has_met_before_the_first_match():
    assert (
        versus(ScoreArrays(3, np.zeros((0, 2), int), np.zeros((0, 2), bool), np.zeros((0, 5, 2))))
        == []
    )
