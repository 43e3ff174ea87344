"""Ratings in a rolling tournament: submitting neither costs nor gains rank."""

import numpy as np
import pytest

from arena.ratings.skill.revisit import revisit
from arena.ratings.skill.updates import PRIOR, Skill
from arena.ratings.skill.versions import LOWEST_START, shown_skills, starting_skill
from arena.ratings.skill.window import rate_window
from tests.ratings.contest import SimulatedContest
from tests.simulation import SimulatedField, fold, simulate

pytestmark = pytest.mark.filterwarnings("error")


def latest(*skills):
    """As shown: the last of one bot's versions, none of them provisional."""
    return shown_skills(skills, [None, *range(len(skills) - 1)], [10] * len(skills))[-1]


@pytest.mark.parametrize(("before", "start"), [(40, 40), (-30, LOWEST_START)])
def test_a_version_starts_from_the_last_one_rated(before, start):
    skills = [Skill(20, 1), Skill(before, 1), PRIOR, PRIOR]
    assert starting_skill(3, skills, [None, None, 1, 2]) == Skill(start, PRIOR.sigma)


def test_playing_more_does_not_by_itself_raise_a_rating():
    skills = [Skill(30, 0.05), Skill(30, 0.8), Skill(30, 4), Skill(30, 4)]
    *established, new = shown_skills(skills, [None] * 4, [2000, 10, 10, 9])
    assert {skill.rating for skill in established} == {27}
    assert new.rating == 18


def test_a_version_that_has_not_played_stands_where_the_last_one_did():
    old, new = shown_skills([Skill(30, 0.2), PRIOR], [None, 0], [50, 0])
    assert new == old


def test_a_small_difference_is_taken_for_luck_and_a_large_one_for_a_change():
    veteran = Skill(30, 0.2)
    assert latest(veteran, Skill(30.75, 0.75)).mu == pytest.approx(30, abs=0.25)
    for mu in -40, 25, 35, 500:
        assert latest(veteran, Skill(mu, 0.75)).mu == pytest.approx(mu, abs=0.3, rel=0.02)
    assert latest(veteran, Skill(30.75, 0.1)).mu == pytest.approx(30.75, abs=0.15)


def test_trying_again_for_luck_gains_a_small_part_of_it(rng):
    """The author has five tries, and keeps the first that is a standard error up."""
    shown, own = [], []
    for _ in range(200):
        skills = [Skill(25, 0.2)]
        while len(skills) < 6 and skills[-1].mu < 25.75:
            skills.append(Skill(rng.normal(25, 0.75), 0.75))
        shown.append(latest(*skills).mu - 25)
        own.append(skills[-1].mu - 25)
    assert np.mean(shown) < 0.5 * np.mean(own)


@pytest.mark.parametrize("author", [0, 2, 5])
def test_in_a_strict_order_a_copy_takes_its_predecessors_rank(rng, author):
    contest = SimulatedContest(SimulatedField(6, seats=2, luck=0), rng, np.arange(6))
    contest.play(150)
    contest.submit_and_play(author, author)
    assert contest.rank(author) == 6 - author


def test_a_version_that_always_crashed_does_not_hold_back_the_next(rng):
    contest = SimulatedContest(SimulatedField(4, seats=2, luck=0.1), rng, [0, 1, 2, 3])
    contest.play(20)
    contest.crashing.add(len(contest.strengths))
    contest.submit_and_play(3, 3)
    assert contest.rank(3) == 4
    contest.submit_and_play(3, 3)
    assert contest.rank(3) == 1


def test_a_field_that_has_not_changed_is_rated_as_in_any_tournament(rng):
    arrays, _ = simulate(SimulatedField(4, seats=2), 30, rng)
    rolling = rate_window(arrays, [None] * 4)
    for ours, theirs in zip(rolling, revisit(arrays, fold(arrays)), strict=True):
        assert ours.rating == pytest.approx(theirs.rating, abs=0.02)


def test_a_bad_version_in_between_does_not_give_a_copy_a_fresh_start():
    veteran, bad, lucky_copy = Skill(30, 0.2), Skill(18, 0.75), Skill(30.75, 0.75)
    assert latest(veteran, bad, lucky_copy).mu == pytest.approx(30, abs=0.25)


def test_going_back_continues_that_versions_record(rng):
    contest = SimulatedContest(SimulatedField(8), rng)
    contest.play(100)
    before = contest.standings()[0].figures
    contest.submit_and_play(0, -3)
    assert contest.rank(0) == 8
    contest.go_back(0, 0)
    after = contest.standings()[0]
    assert not after.provisional
    assert after.figures.skill.rating == pytest.approx(before.skill.rating, abs=0.2)
    assert after.figures.payoff == pytest.approx(before.payoff, abs=0.02)


def test_going_back_to_the_luckiest_of_several_copies_keeps_only_part_of_its_luck(rng):
    contest = SimulatedContest(SimulatedField(10, strength=0.1), rng)
    contest.play(200)
    copies = []
    for _ in range(8):
        contest.submit_and_play(0, contest.strength(0))
        copies.append(contest.current[0])
    own = rate_window(contest.arrays(), contest.predecessors)
    luckiest = max(copies, key=lambda version: own[version].mu)
    contest.go_back(0, luckiest)
    luck = own[luckiest].mu - own[0].mu
    assert luck > 0.5
    assert contest.standings()[0].figures.skill.mu - own[0].mu < 0.75 * luck


@pytest.mark.parametrize("author", [0, 9, 19])
def test_in_a_long_strict_order_a_copy_keeps_its_rank_though_it_meets_few(rng, author):
    contest = SimulatedContest(SimulatedField(20, seats=2, luck=0), rng, np.arange(20))
    contest.play(600)
    assert contest.ratings() == sorted(contest.ratings())
    contest.submit_and_play(author, author)
    assert contest.rank(author) == 20 - author


def test_the_order_of_the_matches_plays_no_part(rng):
    contest = SimulatedContest(SimulatedField(8), rng)
    contest.improve(10, range(8))
    arrays = contest.arrays()
    shuffled = arrays.select(rng.permutation(len(arrays.tables)))
    assert rate_window(shuffled, contest.predecessors) == rate_window(arrays, contest.predecessors)
