"""The payoff, its interval, the rank range, and when a table is settled."""

import subprocess
import sys
from dataclasses import replace
from math import isfinite

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.ratings.arrays import ScoreArrays
from arena.ratings.order import RankedEntrant
from arena.ratings.skill.updates import PRIOR, Skill
from arena.ratings.standings import rank_entrants, settled
from tests.ratings.trials import MIXED, copies_separated, coverage_rates, settling_runs
from tests.simulation import (
    SimulatedField,
    figures,
    first_matches,
    fold,
    ranked_rows,
    simulate,
    skills_by_mean,
)

pytestmark = pytest.mark.filterwarnings("error")


def by_bot(arrays):
    return sorted(ranked_rows(arrays, skills_by_mean(arrays)), key=lambda row: row.entrant)


def payoffs(arrays):
    return [row.payoff for row in by_bot(arrays)]


def test_before_any_match_all_share_first_rank_with_no_figures():
    arrays = ScoreArrays(2, np.zeros((0, 5), int), np.zeros((0, 5), bool), np.zeros((0, 5, 5)))
    assert ranked_rows(arrays, [PRIOR] * 2) == [
        RankedEntrant(PRIOR, entrant=bot, rank=1, no_interval="no matches") for bot in (0, 1)
    ]
    assert not settled(arrays, [PRIOR] * 2, 0.05)


def test_rank_is_by_rating_and_equal_ratings_share_it(rng):
    arrays, _ = simulate(SimulatedField(4), 3, rng)
    rows = ranked_rows(arrays, [Skill(30, 5), Skill(20, 1), Skill(28, 1), Skill(23, 2)])
    assert [(row.entrant, row.rank) for row in rows] == [(2, 1), (1, 2), (3, 2), (0, 4)]


def test_at_one_table_the_interval_is_students_over_the_boards():
    mine = np.array([1.0, 2, 3, 4, 5])
    arrays = ScoreArrays(
        2, np.array([[1, 0]]), np.zeros((1, 2), bool), np.stack([-mine, mine], 1)[None]
    )
    radius = 2.776445 * np.sqrt(2.5 / 5)
    assert figures(by_bot(arrays)[0]) == pytest.approx((1, 3, 3 - radius, 3 + radius, 1, 1))


@pytest.mark.parametrize(("boards", "luck"), [(1, 0.3), (2, 0.3), (5, 0)])
def test_too_few_boards_give_a_payoff_but_no_interval(rng, boards, luck):
    arrays, _ = simulate(SimulatedField(5, boards=boards, luck=luck), 1, rng)
    for row in by_bot(arrays):
        assert row.payoff == pytest.approx(
            arrays.scores[0][:, arrays.tables[0] == row.entrant].mean()
        )
        assert row.payoff_low is row.payoff_high is row.rank_low is row.rank_high is None
        assert row.no_interval == ("too few boards" if luck else "no variation")


def test_bots_that_no_match_links_have_no_payoff(rng):
    rows = by_bot(simulate(SimulatedField(10), 2, rng)[0])
    assert {(row.payoff, row.no_interval) for row in rows} == {(None, "too few matches")}


def test_too_few_tables_are_not_taken_for_a_lack_of_variation(rng):
    assert {row.no_interval for row in by_bot(simulate(SimulatedField(4, seats=2), 3, rng)[0])} == {
        "too few matches"
    }


def test_an_interval_that_forfeits_took_away_says_so(rng):
    arrays, _ = simulate(SimulatedField(5, boards=1), 10, rng)
    arrays.forfeited[1:] = arrays.tables[1:] == 0
    assert [row.no_interval for row in by_bot(arrays)] == ["forfeits"] + [None] * 4


def test_ranked_by_payoff_those_without_one_come_last(rng):
    arrays, _ = simulate(SimulatedField(5, luck=0, forfeits=1), 5, rng, [9, 1, 2, 2, 3])
    skills = [Skill(mu, 1) for mu in (5, 4, 2, 3, 1)]
    rows = ranked_rows(arrays, skills, "payoff")
    assert [(row.entrant, row.rank) for row in rows] == [(4, 1), (3, 2), (2, 2), (1, 4), (0, 5)]
    with pytest.raises(ValueError, match="rank_by"):
        ranked_rows(arrays, skills, "money")


def test_settled_compares_neighbours_in_the_order_asked_for(rng):
    arrays, _ = simulate(SimulatedField(3), 30, rng, [0, 5, 0])
    skills = [Skill(mu, 1) for mu in (1, 2, 3)]
    assert settled(arrays, skills, 0.05)
    assert not settled(arrays, skills, 0.05, "payoff")


@pytest.mark.parametrize("rank_by", ["rating", "payoff"])
def test_a_bot_that_wins_often_and_loses_much_shows_the_orders_disagree(rng, rank_by):
    arrays, _ = simulate(SimulatedField(2, seats=2), 100, rng)
    mine = np.where(rng.random((100, 5, 1)) < 0.8, 1, -10)
    arrays = replace(arrays, scores=np.where(arrays.tables[:, None] == 1, mine, -mine))
    assert rank_entrants(arrays, fold(arrays), rank_by).disagreement == (1, 0)


def test_luck_alone_seldom_makes_the_orders_disagree(rng):
    tournaments = [
        simulate(SimulatedField(5, strength=0.05, boards=3), 6, rng)[0] for _ in range(30)
    ]
    assert (
        sum(rank_entrants(arrays, fold(arrays)).disagreement is not None for arrays in tournaments)
        <= 1
    )


@pytest.mark.parametrize(
    ("field", "matches"),
    [
        (SimulatedField(2, luck=0), 1),
        (SimulatedField(8, luck=0), 3),
        (SimulatedField(30, luck=0), 20),
        (SimulatedField(30, luck=0, zero_sum=False), 45),
        (SimulatedField(9, seats=2, luck=0), 20),
        (SimulatedField(7, luck=0, table=0.5), 30),
    ],
)
def test_without_luck_an_unfinished_round_gives_the_true_payoff(rng, field, matches):
    arrays, truth = simulate(field, matches, rng)
    assert payoffs(arrays) == pytest.approx(truth)


def test_once_all_tables_are_played_their_differences_are_not_noise(rng):
    for row in by_bot(simulate(SimulatedField(7, luck=0, table=0.5), 21, rng)[0]):
        assert row.payoff_high - row.payoff_low == pytest.approx(0, abs=1e-9)
        assert row.rank_low <= row.rank <= row.rank_high


def test_a_forfeited_seats_score_helps_neither_the_bot_nor_its_table(rng):
    arrays, _ = simulate(SimulatedField(8, forfeits=0.4), 40, rng)
    windfall = arrays.forfeited[:, None] * rng.normal(100, 10, arrays.scores.shape)
    mine, *others = payoffs(replace(arrays, scores=arrays.scores + windfall))
    assert np.diff(others) == pytest.approx(np.diff(payoffs(arrays)[1:]))
    assert mine < payoffs(arrays.select(~arrays.forfeited.any(axis=1)))[0]


@pytest.mark.parametrize("bots", [2, 5, 7])
def test_a_bot_that_always_forfeits_is_last_and_holds_nothing_up(rng, bots):
    arrays, _ = simulate(SimulatedField(bots, luck=0.05, forfeits=1), 42, rng, np.arange(bots))
    skills = fold(arrays)
    *rest, last = ranked_rows(arrays, skills)
    assert last == RankedEntrant(last.skill, entrant=0, rank=bots, no_interval="forfeits")
    assert [(row.rank_low, row.rank_high) for row in rest] == [
        (rank, rank) for rank in range(1, bots)
    ]
    assert settled(arrays, skills, 0.05)
    assert not settled(first_matches(arrays, 9), skills, 0.05)


def test_a_bot_that_finished_a_single_match_holds_nothing_up(rng):
    arrays, _ = simulate(SimulatedField(5, luck=0.05), 40, rng, np.arange(5))
    arrays.forfeited[1:] = arrays.tables[1:] == 0
    assert settled(arrays, skills_by_mean(arrays), 0.05)


def test_bots_that_always_tie_are_not_separated(rng):
    arrays, _ = simulate(SimulatedField(5, strength=0, luck=0), 40, rng)
    assert {figures(row) for row in ranked_rows(arrays, [PRIOR] * 5)} == {(1, 0, 0, 0, 1, 5)}
    assert not settled(first_matches(arrays, 5), [PRIOR] * 5, 0.05)
    assert settled(arrays, [PRIOR] * 5, 0.05)


def test_two_copies_are_not_separated(rng):
    assert copies_separated(SimulatedField(5), 10, 100, rng) <= 0.05


@pytest.mark.parametrize(
    ("field", "matches", "trials"),
    [
        (SimulatedField(5), 10, 250),
        (SimulatedField(8, **MIXED), 56, 150),
        (SimulatedField(10, table=0.3), 21, 150),
        (SimulatedField(30, **MIXED), 57, 60),
        (SimulatedField(30, pair=0.15), 600, 40),
    ],
)
def test_intervals_cover_the_truth(rng, field, matches, trials):
    intervals, ranks, shown = coverage_rates(field, matches, trials, rng)
    assert 0.93 <= intervals <= 0.97
    assert ranks >= 0.95
    assert shown == 1


def test_a_round_robin_does_not_pay_for_importing_the_sparse_solver():
    code = """
import sys
import numpy as np
from arena.ratings.arrays import ScoreArrays
from arena.ratings.skill.updates import PRIOR
from arena.ratings.standings import rank_entrants
arrays = ScoreArrays(2, np.array([[0, 1]]), np.zeros((1, 2), bool), np.eye(2)[None])
rank_entrants(arrays, [PRIOR] * 2)
assert "arena.ratings.payoff.sparse_solver" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_close_bots_settle_only_with_enough_matches(rng):
    arrays, _ = simulate(SimulatedField(5), 1500, rng, [0, 0, 0.5, 1, 1.5])
    assert not settled(first_matches(arrays, 50), skills_by_mean(arrays), 0.05)
    assert settled(first_matches(arrays, 50), skills_by_mean(arrays), 0.5)
    assert settled(arrays, skills_by_mean(arrays), 0.05)
    assert not settled(arrays, skills_by_mean(arrays), 0)


def test_repeated_looks_seldom_settle_on_something_false(rng):
    done, wrong, _ = settling_runs(SimulatedField(2), 0.05, 20, rng)
    assert (done, wrong) == (1, 0)


@given(
    bots=st.integers(2, 9),
    seats=st.integers(2, 6),
    boards=st.integers(1, 3),
    matches=st.integers(1, 30),
    luck=st.sampled_from([0, 0.3, 1e6]),
    zero_sum=st.booleans(),
    forfeits=st.sampled_from([0, 0.2, 0.9, 1]),
)
def test_every_figure_is_finite_and_in_order(
    bots, seats, boards, matches, luck, zero_sum, forfeits
):
    rng = np.random.default_rng(matches)
    arrays, _ = simulate(
        SimulatedField(bots, seats, boards, luck=luck, zero_sum=zero_sum), matches, rng
    )
    arrays = replace(arrays, forfeited=rng.random(arrays.tables.shape) < forfeits)
    skills = [Skill(mu, 1) for mu in rng.integers(4, size=bots)]
    rows = ranked_rows(arrays, skills)
    for row in rows:
        assert (row.payoff_low is None) == bool(row.no_interval)
        assert all(figure is None or isfinite(figure) for figure in figures(row))
        if row.payoff_low is not None:
            assert row.payoff_low <= row.payoff <= row.payoff_high
            assert 1 <= row.rank_low <= row.rank <= row.rank_high <= bots
    # A table is settled only if every bot, but one that mostly forfeits, has an interval.
    if settled(arrays, skills, 0.05):
        waited_for = [
            row
            for row in rows
            if 4 * arrays.forfeited[arrays.tables == row.entrant].sum()
            <= 3 * (arrays.tables == row.entrant).sum()
        ]
        assert len(waited_for) < 2 or all(row.payoff_low is not None for row in waited_for)
    # And with no margin, only if the payoffs separate every two neighbours.
    if settled(arrays, skills, 0, "payoff") and not arrays.forfeited.any():
        for row in ranked_rows(arrays, skills, "payoff"):
            assert row.rank_low == row.rank == row.rank_high
