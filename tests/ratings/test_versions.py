"""Ratings in a rolling tournament: submitting neither costs nor gains rank."""

import numpy as np
import pytest

from arena.model.entrants import HOUSE
from arena.ratings.skill import revisit as revisit_module
from arena.ratings.skill.revisit import revisit, revisit_rolling
from arena.ratings.skill.updates import PRIOR, Skill, rate_board, rate_match
from arena.ratings.skill.versions import (
    LOWEST_START,
    WINDOW,
    is_due,
    rate_rolling_match,
    shown_skills,
)
from tests.ratings.contest import SimulatedContest
from tests.simulation import SimulatedField, fold, simulate

pytestmark = pytest.mark.filterwarnings("error")


def latest(*skills):
    """As shown: the last of one bot's versions, none of them provisional."""
    return shown_skills(skills, [None, *range(len(skills) - 1)], [10] * len(skills))[-1]


@pytest.mark.parametrize(("before", "start"), [(40, 40), (-30, LOWEST_START)])
def test_a_version_starts_from_the_last_one_rated(before, start):
    match = [3, 0, HOUSE], [False] * 3, [[1, 0, 5]]
    skills = [Skill(20, 1), Skill(before, 1), PRIOR, PRIOR]
    rated = rate_rolling_match(skills, [None, None, 1, 2], *match)
    assert rated == rate_match([*skills[:3], Skill(start, PRIOR.sigma)], *match)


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
    assert contest.rank(author, ended=False) == contest.rank(author) == 6 - author


def test_a_version_that_always_crashed_does_not_hold_back_the_next(rng):
    contest = SimulatedContest(SimulatedField(4, seats=2, luck=0.1), rng, [0, 1, 2, 3])
    contest.play(20)
    contest.crashing.add(len(contest.strengths))
    contest.submit_and_play(3, 3)
    assert contest.rank(3) == 4
    contest.submit_and_play(3, 3)
    assert contest.rank(3, ended=False) == contest.rank(3) == 1


def test_a_field_that_has_not_changed_is_rated_as_in_any_tournament(rng):
    arrays, _ = simulate(SimulatedField(4, seats=2), 30, rng)
    rolling = revisit_rolling(arrays, fold(arrays), [None] * 4)
    for ours, theirs in zip(rolling, revisit(arrays, fold(arrays)), strict=True):
        assert ours.rating == pytest.approx(theirs.rating, abs=0.02)


def test_a_revisit_rates_only_the_boards_of_recent_versions(rng, monkeypatch):
    contest = SimulatedContest(SimulatedField(3, seats=2, boards=1), rng)
    contest.play(2 * WINDOW)
    calls = []
    monkeypatch.setattr(
        revisit_module, "rate_board", lambda *board: calls.append(board) or rate_board(*board)
    )
    skills = [Skill(mu, 0.2) for mu in (24, 25, 26)]
    assert (revisit_rolling(contest.arrays(), skills, [None] * 3), calls) == (skills, [])
    contest.submit_and_play(0, 5)
    *old, new = revisit_rolling(contest.arrays(), [*skills, Skill(25, 2)], contest.predecessors)
    assert old == skills
    assert new.mu > 30
    assert len(calls) < 50


def test_every_match_falls_in_some_revisit():
    due = [matches for matches in range(5000) if is_due(matches)]
    assert due[0] == 10
    assert max(np.diff(due)) == WINDOW // 2
