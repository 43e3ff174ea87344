"""A bot that quits gains in no figure, and takes nothing from the others."""

from dataclasses import replace

import numpy as np
import pytest

from arena.ratings.payoff.versus import versus
from arena.ratings.standings import settled
from tests.ratings.trials import QUITTERS, quitting, quitting_gains
from tests.simulation import SimulatedField, ranked_rows, simulate, skills_by_mean

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("kind", QUITTERS)
@pytest.mark.parametrize(
    "field",
    [SimulatedField(2, seats=2), SimulatedField(7), SimulatedField(4, seats=2, zero_sum=False)],
)
@pytest.mark.parametrize("default", [-0.5, 0])
def test_quitting_gains_nothing(rng, kind, field, default):
    for figure, gains in quitting_gains(field, 84, QUITTERS[kind], default, 5, rng).items():
        assert np.nanmean(gains) <= 0.01, figure


def test_quitting_gains_nothing_even_when_default_actions_play_better_than_the_bot(rng):
    gains = quitting_gains(SimulatedField(2, seats=2), 84, QUITTERS["on a bad deal"], 1, 5, rng)
    assert max(gains["payoff"].max(), gains["lead"].max(), gains["the others' payoff"].max()) < 0


def test_a_bot_that_quits_whenever_it_loses_shows_what_it_would_have(rng):
    arrays, _ = simulate(SimulatedField(2, seats=2, boards=1), 100, rng)
    arrays = replace(arrays, scores=np.sign(arrays.scores))
    quits = replace(arrays, forfeited=(arrays.tables == 0) & (arrays.scores[:, 0] < 0))
    skills = skills_by_mean(arrays)
    for honest, shown in zip(ranked_rows(arrays, skills), ranked_rows(quits, skills), strict=True):
        assert shown.payoff == pytest.approx(honest.payoff)
        if shown.entrant == 0:
            assert shown.payoff_low == pytest.approx(honest.payoff_low, abs=0.01)
            assert shown.payoff_high <= honest.payoff_high
    assert versus(quits)[0].difference == pytest.approx(versus(arrays)[0].difference)


def test_what_an_empty_seat_gives_away_lifts_all_the_others_alike(rng):
    """So a friend who forfeits at the right tables helps nobody."""
    arrays, truth = simulate(SimulatedField(10, luck=0, forfeits=0.4), 30, rng)
    rows = sorted(ranked_rows(arrays, skills_by_mean(arrays)), key=lambda row: row.entrant)
    mine, *others = (row.payoff - truth[row.entrant] for row in rows)
    assert mine < 0 < others[0]
    assert others == pytest.approx([others[0]] * 9)


def test_a_quitter_cannot_have_the_table_settled_with_itself_on_top(rng):
    arrays, _ = simulate(SimulatedField(2, seats=2), 300, rng, [0, 0])
    quits = quitting(arrays, QUITTERS["as a bad match ends"], 0, rng)
    assert settled(quits, skills_by_mean(quits), 0.05, "payoff")
    rows = ranked_rows(quits, skills_by_mean(quits), "payoff")
    assert [(row.entrant, row.rank_low) for row in rows] == [(1, 1), (0, 2)]
