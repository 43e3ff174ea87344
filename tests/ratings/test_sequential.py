"""The duel's test: its verdicts, and its errors under constant looking."""

from itertools import pairwise

import numpy as np
import pytest

from arena.ratings.sequential import PairedTest
from tests.ratings.trials import DIFFERENCES, MARGIN, duels, head_to_head
from tests.simulation import duel


def test_nothing_is_known_at_first():
    test = PairedTest(0.05)
    assert (test.verdict, test.boards) == ("undecided", 0)
    assert test.difference is test.low is test.high is None
    test.add([3.0], [1.0])
    assert (test.verdict, test.difference, test.low, test.high) == ("undecided", 2, None, None)


def test_the_difference_is_a_minus_b_over_all_boards():
    test = PairedTest(0.05)
    test.add([1, 2, 3], [0, 0, 0])
    test.add([0], [2])
    assert (test.boards, test.difference) == (4, 1)
    assert test.high - 1 == pytest.approx(1 - test.low)


@pytest.mark.parametrize("margin", [-0.1, float("nan"), float("inf")])
def test_a_senseless_margin_is_refused(margin):
    with pytest.raises(ValueError, match="margin"):
        PairedTest(margin)


def test_identical_bots_are_equal_but_not_at_once():
    scores = np.zeros((100, 5))
    test = duel(scores, scores, 0.05)
    assert (test.verdict, test.difference, test.boards) == ("equal", 0, 90)
    assert -0.05 < test.low < 0 < test.high < 0.05
    assert duel(scores, scores, 0).verdict == "undecided"


def test_a_crushing_gap_in_a_game_without_luck_takes_two_matches():
    wins = np.ones((10, 5))
    better, worse = duel(wins, -wins, 0.05), duel(-wins, wins, 0.05)
    assert (better.verdict, better.boards, worse.verdict) == ("better", 10, "worse")
    assert (better.low, better.high) == (-worse.high, -worse.low)


@pytest.mark.parametrize(
    "name", ["normal, deviation 0.15", "0, or 1 on 5%", "steady loss, gain of 1 on 4%"]
)
def test_wrong_verdicts_are_rare(name):
    rng = np.random.default_rng(1)
    level, _ = duels(DIFFERENCES[name], 0, 100, rng, matches=300)
    apart, _ = duels(DIFFERENCES[name], MARGIN, 100, rng, matches=300)
    assert level["equal"] >= 0.95
    assert apart["better"] >= 0.95


def test_wrong_verdicts_are_rare_head_to_head():
    rng = np.random.default_rng(1)
    level, _ = head_to_head(0.95, 0, 100, rng, matches=300)
    apart, _ = head_to_head(0.95, MARGIN, 100, rng, matches=300)
    assert level["better"] + level["worse"] <= 0.05
    assert apart["equal"] <= 0.05 < 0.5 < apart["better"]


def test_a_smaller_risk_widens_the_interval():
    usual, careful = PairedTest(0.05), PairedTest(0.05, alpha=0.001)
    for test in usual, careful:
        test.add([1, 2, 3], [0, 0, 0])
    assert careful.low < usual.low < usual.high < careful.high


def test_wrong_verdicts_stay_rare_when_matches_grow_and_differ():
    rng = np.random.default_rng(1)
    level, _ = duels(DIFFERENCES["alike within a match"], 0, 200, rng, matches=200, growth=10)
    assert level["better"] + level["worse"] <= 0.05


@pytest.mark.parametrize("name", DIFFERENCES)
def test_no_interval_is_over_twice_as_wide_as_the_one_before(name):
    rng = np.random.default_rng(1)
    for _ in range(30):
        test = PairedTest(MARGIN)
        widths = []
        for boards in (5, 25, 25, 30, 1, 30, 5, 35):
            test.add(DIFFERENCES[name](rng, 0.4, (1, boards))[0], [0] * boards)
            widths.append(test.high - test.low)
        assert all(later <= 2 * earlier for earlier, later in pairwise(widths))


def test_one_huge_board_gives_no_verdict():
    test = PairedTest(MARGIN)
    test.add([0] * 50, [0] * 50)
    width = test.high - test.low
    test.add([1000, 0, 0, 0, 0], [0] * 5)
    assert test.high - test.low <= 2 * width and test.verdict == "undecided"
