"""The payoffs where the field has changed: by new versions, or by disqualification."""

from dataclasses import replace
from math import isfinite

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.model.entrants import HOUSE
from arena.ratings.arrays import ScoreArrays
from arena.ratings.payoff.versus import versus
from arena.ratings.skill.revisit import revisit
from arena.ratings.skill.updates import PRIOR
from arena.ratings.skill.versions import Versions
from tests.ratings.contest import SimulatedContest, payoffs_covered
from tests.ratings.trials import QUITTERS, quitting
from tests.simulation import SimulatedField, figures, ranked_rows, simulate

pytestmark = pytest.mark.filterwarnings("error")


def payoffs(rows):
    return {row.entrant: row.payoff for row in rows}


@pytest.mark.parametrize(
    "field",
    [
        SimulatedField(1),
        SimulatedField(3),
        SimulatedField(5),
        SimulatedField(9),
        SimulatedField(2, seats=2),
        SimulatedField(6, seats=2),
        SimulatedField(9, zero_sum=False),
    ],
)
def test_without_luck_every_version_has_its_true_payoff_against_the_current_field(rng, field):
    contest = SimulatedContest(replace(field, luck=0), rng)
    contest.play(20)
    contest.improve(8, range(field.bots))
    truth = {version: contest.truth(version) for version in range(field.bots + 8)}
    assert payoffs(contest.rows_by_payoff(all_versions=True)) == pytest.approx(truth, abs=1e-6)
    assert payoffs(contest.rows_by_payoff()) == pytest.approx(
        {version: truth[version] for version in contest.current}, abs=1e-6
    )


def test_two_bots_in_a_game_that_is_not_constant_sum_have_their_payoffs(rng):
    contest = SimulatedContest(SimulatedField(2, seats=2, luck=0, zero_sum=False), rng)
    contest.play(5)
    contest.submit_and_play(0, 1)
    truth = {version: contest.truth(version) for version in (1, 2)}
    assert payoffs(contest.rows_by_payoff()) == pytest.approx(truth)


@pytest.mark.parametrize("zero_sum", [True, False])
@pytest.mark.parametrize("matches", [0, 1, 2])
def test_arrivals_that_have_hardly_played_take_nobodys_figures_away(rng, zero_sum, matches):
    contest = SimulatedContest(SimulatedField(12, zero_sum=zero_sum), rng)
    contest.play(40)
    for author in range(5):
        contest.submit(author, 0)
    contest.play(matches)
    for row in contest.rows_by_payoff():
        assert (row.payoff_low is None) == (row.entrant >= 12)
        assert matches or row.entrant < 12 or row.no_interval == "no matches"


def test_before_any_match_and_with_nobody_current_there_are_no_figures(rng):
    contest = SimulatedContest(SimulatedField(3), rng)
    assert payoffs(contest.rows_by_payoff()) == {0: None, 1: None, 2: None}
    contest.play(3)
    nobody = contest.arrays(), [PRIOR] * 3, "rating", Versions([None] * 3, [])
    assert ranked_rows(*nobody) == []
    assert len(ranked_rows(*nobody, all_versions=True)) == 3


@pytest.mark.parametrize(
    "field", [SimulatedField(12, pair=0.03, table=0.05), SimulatedField(8, seats=2, zero_sum=False)]
)
def test_intervals_cover_the_truth_as_the_field_changes(rng, field):
    covered = payoffs_covered(field, 20, 20, rng)
    assert 0.93 <= covered["current"] <= 0.98
    assert 0.93 <= covered["replaced"] <= 0.98


def test_versus_keeps_to_the_current_versions(rng):
    contest = SimulatedContest(SimulatedField(3, luck=0.05), rng, [0, 1, 1])
    contest.play(5)
    contest.submit_and_play(2, 2)
    contest.play(10)
    arrays = contest.arrays()
    assert versus(arrays, contest.current) == [
        row for row in versus(arrays) if 2 not in (row.bot, row.opponent)
    ]


@pytest.mark.parametrize("zero_sum", [True, False])
def test_forfeits_count_as_in_any_tournament(rng, zero_sum):
    arrays, _ = simulate(SimulatedField(10, zero_sum=zero_sum), 60, rng)
    arrays = quitting(arrays, QUITTERS["on a bad deal"], 0.2, rng)
    rolling = ranked_rows(arrays, [PRIOR] * 10, "rating", Versions([None] * 10, range(10)))
    assert payoffs(rolling) == pytest.approx(payoffs(ranked_rows(arrays, [PRIOR] * 10)), abs=1e-6)


def test_a_missing_interval_is_put_down_to_forfeits_only_if_they_caused_it(rng):
    contest = SimulatedContest(SimulatedField(4, seats=2), rng)
    contest.play(24)
    quitter = contest.submit(0, 0)
    contest.play(1)
    contest.crashing.add(quitter)
    contest.play(9)
    newcomer = contest.submit(1, 0)
    contest.play(1)
    reasons = {row.entrant: row.no_interval for row in contest.rows_by_payoff()}
    assert reasons == {2: None, 3: None, quitter: "forfeits", newcomer: "too few matches"}


@pytest.mark.parametrize(("bots", "seats"), [(8, 5), (5, 2)])
def test_a_disqualified_bot_counts_as_if_it_had_never_entered(rng, bots, seats):
    """Those who met it more often are not the worse for it, even in an unfinished round."""
    strengths = np.append([9, -7], rng.normal(0, 1, bots - 2))
    arrays, _ = simulate(SimulatedField(bots, seats, luck=0), 13, rng, strengths)
    arrays = arrays.disqualify([0, 1])
    _, truth = simulate(SimulatedField(bots - 2, seats, luck=0), 1, rng, strengths[2:])
    skills = revisit(arrays, [PRIOR] * bots)
    rows = ranked_rows(arrays, skills)
    assert payoffs(rows) == pytest.approx(dict(enumerate(truth, 2)), abs=1e-6)
    assert [row.rank for row in rows] == list(range(1, bots - 1))
    assert skills[:2] == [PRIOR] * 2
    assert skills == revisit(replace(arrays, tables=arrays.ranked_tables()), skills)
    assert {row.bot for row in versus(arrays)} == set(range(2, bots))


@pytest.mark.parametrize(("bots", "seats", "matches"), [(6, 5, 60), (8, 5, 112), (12, 2, 132)])
def test_a_disqualification_leaves_the_others_intervals_about_as_wide(rng, bots, seats, matches):
    """The schedule has evened out the effects of pairs and tables, whoever is ranked."""
    arrays, _ = simulate(SimulatedField(bots, seats, pair=0.15, table=0.3), matches, rng)
    before, after = (
        {row.entrant: row.payoff_high - row.payoff_low for row in ranked_rows(each, [PRIOR] * bots)}
        for each in (arrays, arrays.disqualify([0]))
    )
    assert after == pytest.approx({entrant: before[entrant] for entrant in after}, rel=0.15)


@pytest.mark.parametrize("zero_sum", [True, False])
def test_at_the_only_table_a_disqualification_leaves_the_others_in_order(rng, zero_sum):
    arrays, truth = simulate(SimulatedField(5, luck=0, zero_sum=zero_sum), 4, rng)
    rows = ranked_rows(arrays.disqualify([4]), [PRIOR] * 5, "payoff")
    assert [row.entrant for row in rows] == np.argsort(-truth[:4]).tolist()
    assert None not in payoffs(rows).values()


@given(
    bots=st.integers(1, 9),
    seats=st.integers(1, 5),
    matches=st.integers(0, 20),
    luck=st.sampled_from([0, 0.3, 1e6]),
    zero_sum=st.booleans(),
    forfeits=st.sampled_from([0, 0.2, 1]),
)
def test_every_figure_is_finite_and_in_order(bots, seats, matches, luck, zero_sum, forfeits):
    rng = np.random.default_rng([bots, matches])
    players = list(range(bots)) + [HOUSE] * (seats - 1)
    seated = [rng.permutation(players)[:seats] for _ in range(matches)]
    tables = np.array(seated, int).reshape(-1, seats)
    scores = rng.normal(0, luck, (matches, 2, seats))
    if zero_sum:
        scores -= scores.mean(axis=2, keepdims=True)
    arrays = ScoreArrays(bots, tables, rng.random(tables.shape) < forfeits, scores)
    predecessors = [bot - 3 if bot >= 3 else None for bot in range(bots)]
    versions = Versions(predecessors, range(max(0, bots - 3), bots))
    rows = ranked_rows(arrays, [PRIOR] * bots, "payoff", versions, all_versions=True)
    assert sorted(row.entrant for row in rows) == list(range(bots))
    for row in rows:
        assert all(figure is None or isfinite(figure) for figure in figures(row))
        assert (row.payoff_low is None) == bool(row.no_interval)
        if row.payoff_low is not None:
            assert row.payoff_low <= row.payoff <= row.payoff_high
            assert 1 <= row.rank_low <= row.rank <= row.rank_high <= bots
