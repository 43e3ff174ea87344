"""The arrays that rate many boards at once agree with the `trueskill` package on each."""

from collections import Counter

import numpy as np
import pytest

from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.skill.many_boards import rate_boards
from arena.ratings.skill.outcomes import count_outcomes
from arena.ratings.skill.updates import Skill, ranks_on_board, rate_board

pytestmark = pytest.mark.filterwarnings("error")
BOARDS = 120


@pytest.mark.parametrize("seats", [2, 3, 5, 8])
@pytest.mark.parametrize("spread", [3, 12])
def test_each_board_is_rated_as_the_package_rates_it(rng, seats, spread):
    """With ties, equal skills, upsets, and boards that have fewer bots than seats."""
    mus = rng.normal(25, spread, (BOARDS, seats))
    sigmas = rng.uniform(0.1, 8, (BOARDS, seats))
    mus[:30], sigmas[:20] = 25, 8
    sizes = rng.integers(2, seats + 1, BOARDS)
    used = np.arange(seats) < sizes[:, None]
    ranks = np.cumsum(rng.random((BOARDS, seats)) < 0.7, axis=1)
    ranks = (ranks - ranks[:, :1]) * used
    whole_field = rng.random(BOARDS) < 0.5
    new_mus, new_sigmas = rate_boards(mus, sigmas, ranks, used, whole_field)
    for board, size in enumerate(sizes):
        skills = list(map(Skill, mus[board, :size], sigmas[board, :size]))
        expected = rate_board(skills, ranks[board, :size].tolist(), whole_field[board])
        assert new_mus[board, :size] == pytest.approx([new.mu for new in expected], abs=1e-3)
        assert new_sigmas[board, :size] == pytest.approx([new.sigma for new in expected], abs=1e-3)


@pytest.mark.parametrize("ranks", [(0, 1), (0, 0)])
def test_an_upset_or_a_tie_across_a_huge_gap_draws_the_two_together(ranks):
    mus, sigmas = np.array([[-500.0, 500.0]]), np.ones((1, 2))
    new_mus, new_sigmas = rate_boards(
        mus, sigmas, np.array([ranks]), np.ones((1, 2), bool), np.ones(1, bool)
    )
    assert -500 < new_mus[0, 0] < new_mus[0, 1] < 500
    assert np.all((new_sigmas > 0) & (new_sigmas < 1))


def test_outcomes_have_the_ranks_of_each_board(rng):
    """With ties, forfeits, house bots and a disqualified entrant."""
    tables = np.array([rng.permutation([0, 1, 2, 3, 4, HOUSE, HOUSE])[:4] for _ in range(200)])
    scores = rng.integers(0, 3, (200, 3, 4)) + rng.normal(0, 1e-12, (200, 3, 4))
    arrays = ScoreArrays(5, tables, rng.random(tables.shape) < 0.3, scores).disqualify([4])
    expected = Counter()
    for table, forfeited, boards in zip(tables, arrays.forfeited, scores, strict=True):
        ranked = (table != HOUSE) & (table != 4)
        if ranked.sum() > 1 and not forfeited[ranked].all():
            for board in boards:
                ranks = ranks_on_board(board[ranked].tolist(), forfeited[ranked].tolist())
                expected[tuple(sorted(zip(ranks, table[ranked].tolist(), strict=True)))] += 1
    outcomes = count_outcomes(arrays)
    counted = {
        tuple(zip(ranks[used].tolist(), entrants[used].tolist(), strict=True)): count
        for ranks, entrants, used, (count,) in zip(
            outcomes.ranks, outcomes.entrants, outcomes.used, outcomes.counts, strict=True
        )
    }
    assert counted == expected
