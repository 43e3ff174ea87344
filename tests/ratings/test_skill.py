"""TrueSkill, with ties, forfeits and house bots."""

import subprocess
import sys
from itertools import permutations

import pytest
import trueskill

from arena.games import Chance
from arena.model.entrants import HOUSE
from arena.ratings.skill.updates import PRIOR, Skill, rate_match
from arena.scheduling.schedule import Schedule

NOBODY = [False] * 5


def test_a_match_is_one_trueskill_update_a_board():
    reference = trueskill.TrueSkill(tau=0, draw_probability=0.01)
    teams = [(reference.create_rating(),)] * 3
    for ranks in [1, 0, 2], [0, 2, 1]:
        teams = reference.rate(teams, ranks)
    rated = rate_match([PRIOR] * 4, [3, 0, 1], NOBODY[:3], [[0.5, 2, -2.5], [9, -5, -4]])
    assert list(rated) == [3, 0, 1]
    for skill, (expected,) in zip(rated.values(), teams, strict=True):
        assert (skill.mu, skill.sigma) == pytest.approx((expected.mu, expected.sigma), abs=1e-4)
    assert Skill(30, 2).rating == 24


def test_house_bots_are_not_ranked():
    alone = rate_match([PRIOR] * 2, [0, 1], NOBODY[:2], [[1, -1]])
    assert rate_match([PRIOR] * 2, [HOUSE, 0, HOUSE, 1], NOBODY[:4], [[5, 1, 0, -1]]) == alone


def test_forfeiters_rank_last_and_tied_whatever_their_scores():
    rated = rate_match([PRIOR] * 4, range(4), [True, False, True, False], [[9, -1, 3, -2]])
    assert rated == rate_match([PRIOR] * 4, range(4), NOBODY[:4], [[0, 2, 0, 1]])


def test_a_match_that_every_entrant_forfeits_changes_nothing():
    skills = [Skill(30, 2), PRIOR]
    rated = rate_match(skills, [0, 1, HOUSE], [True, True, False], [[1, 2, 3]])
    assert rated == dict(enumerate(skills))


def test_bots_that_always_tie_stay_exactly_equal():
    boards = [[0.1 + 0.2, 1, 0.3, -1, 0.3], [2, 1, 2, 0, 2], [0, 0, 0, 0, 0]] * 5
    rated = rate_match([PRIOR] * 5, range(5), NOBODY, boards)
    assert rated[0] == rated[2] == rated[4] != rated[1]


def test_a_tie_of_the_whole_field_shrinks_sigma():
    (skill,) = set(rate_match([PRIOR] * 5, range(5), NOBODY, [[0] * 5] * 10).values())
    assert skill.mu == pytest.approx(25)
    assert skill.sigma < 2


def test_a_field_that_always_ties_stays_level_though_some_sit_out():
    schedule, skills = Schedule(7, 5, Chance(1)), [PRIOR] * 7
    for match in range(4):
        for bot, skill in rate_match(skills, schedule.table(match), NOBODY, [[0] * 5]).items():
            skills[bot] = skill
    assert len(set(skills)) == 1


def test_the_order_of_the_table_does_not_matter():
    skills, scores = [Skill(20, 3), Skill(28, 5), Skill(25, 1), PRIOR], [1, 1, 1, 0]
    results = [
        rate_match(skills, table, NOBODY[:4], [[scores[bot] for bot in table]])
        for table in permutations(range(4))
    ]
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("gap", [50, 220, 230, 1000])
@pytest.mark.parametrize(("board", "sign"), [([0, 1, -1], 1), ([1, 1, 0], 1), ([2, 0, 1], -1)])
def test_any_result_across_a_huge_gap_is_rated(gap, board, sign):
    skills = [Skill(25, 1), Skill(25 - gap, 1), Skill(24, 1)]
    rated = rate_match(skills, range(3), NOBODY[:3], [board])
    assert 0 <= sign * (rated[1].mu - skills[1].mu) < gap / 4
    assert all(0.9 < skill.sigma <= 1 + 1e-9 for skill in rated.values())


@pytest.mark.parametrize(
    ("skills", "board"),
    [
        ([Skill(251, 0.1), Skill(25, 0.1), Skill(309, 0.1)], [1, 1, 0]),
        ([Skill(251, 0.1), Skill(33, 8), Skill(32, 1)], [0, 0, 0]),
        ([Skill(265, 0.1), Skill(35, 1)], [0, 0]),
    ],
)
def test_an_extreme_tie_draws_the_two_together(skills, board):
    rated = rate_match(skills, range(len(board)), NOBODY, [board])
    assert 0 < rated[0].mu - rated[1].mu < skills[0].mu - skills[1].mu
    assert all(rated[bot].sigma < 1.001 * skill.sigma for bot, skill in enumerate(skills))


def test_the_import_is_light_and_silent(tmp_path):
    code = """
import sys, arena.ratings.skill.updates, arena.ratings.skill.versions
assert not {'numpy', 'scipy'} & set(sys.modules)
"""
    fresh = ["-W", "error", "-X", f"pycache_prefix={tmp_path}"]
    done = subprocess.run([sys.executable, *fresh, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
