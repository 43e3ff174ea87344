"""A gauntlet's verdicts."""

import numpy as np

from arena.ratings.race import BestRace
from tests.races import MARGIN, best, grade, runner_up


def test_the_best_is_seldom_missed_by_more_than_the_margin(rng):
    picks = [best([0, 0, 1.01 * MARGIN, 0], rng, noise=0.1)[0] for _ in range(60)]
    assert picks.count(2) >= 57


def test_dropping_candidates_saves_most_of_the_boards(rng):
    _, played, equal_shares = np.sum([best(np.linspace(0, 1, 20), rng) for _ in range(5)], axis=0)
    assert played < equal_shares / 3


def test_equal_candidates_end_within_the_margin():
    race = BestRace(3, MARGIN)
    while not race.is_decided():
        race.add(dict.fromkeys(range(3), (0.1, -0.1)))
    assert [race.gap(candidate).verdict for candidate in range(3)] == ["best", "equal", "equal"]


def test_a_gap_is_from_the_leader_whichever_comes_first():
    race = BestRace(3, MARGIN, dropping=False)
    race.add({0: [0.0] * 100, 1: [2.0] * 100, 2: [1.0] * 100})
    assert [race.gap(candidate).difference for candidate in range(3)] == [-2, 0, -1]
    assert race.gap(0).low < -2 < race.gap(0).high < 0
    assert race.running == {0, 1, 2} and not race.is_decided()


def test_a_class_is_graded_with_few_wrong_passes_and_fewer_boards_than_duels(rng):
    verdicts, played, in_duels = grade([0] * 40 + [0.5] * 10 + [-0.5] * 10, rng, noise=0.1)
    assert verdicts[:40].count("better") <= 2
    assert verdicts[40:] == ["better"] * 10 + ["worse"] * 10
    assert played < 0.6 * in_duels


def test_a_survivor_is_equal_only_if_its_whole_interval_is_within_the_margin(rng):
    verdicts = [runner_up(2 * MARGIN, rng).verdict for _ in range(40)]
    assert "equal" not in verdicts and "undecided" in verdicts


def test_nobody_is_dropped_before_the_least_boards():
    race = BestRace(2, MARGIN, min_boards=300)
    for _ in range(3):
        assert race.running == {0, 1} and not race.is_decided()
        race.add({0: [0.0] * 100, 1: [2.0] * 100})
    assert race.running == {1} and race.is_decided()


def test_twins_are_equal_after_one_round_whatever_they_score():
    race = BestRace(2, MARGIN, twins={(0, 1)})
    assert not race.is_decided()
    race.add({0: [0.0] * 100, 1: [2.0] * 100})
    assert race.is_decided() and race.gap(0)[:4] == (0, 0, 0, "equal")
