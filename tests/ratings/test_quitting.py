"""A bot that quits gains in no figure, and takes nothing from the others."""

from dataclasses import replace

import numpy as np
import pytest

from arena.ratings.payoff.versus import versus
from arena.ratings.standings import settled, standings
from tests.ratings.trials import QUITTERS, quitting, quitting_gains
from tests.simulation import Field, by_mean, simulate

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("kind", QUITTERS)
@pytest.mark.parametrize("field", [Field(2, 2), Field(7), Field(4, 2, zero_sum=False)])
@pytest.mark.parametrize("default", [-0.5, 0])
def test_quitting_gains_nothing(rng, kind, field, default):
    for figure, gains in quitting_gains(field, 84, QUITTERS[kind], default, 5, rng).items():
        assert np.nanmean(gains) <= 0.01, figure


def test_nor_does_it_when_default_actions_play_better_than_the_bot(rng):
    gains = quitting_gains(Field(2, 2), 84, QUITTERS["on a bad deal"], 1, 5, rng)
    assert max(gains["payoff"].max(), gains["lead"].max(), gains["the others' payoff"].max()) < 0


def test_a_bot_that_quits_whenever_it_loses_shows_what_it_would_have(rng):
    arrays, _ = simulate(Field(2, 2, boards=1), 100, rng)
    arrays = replace(arrays, scores=np.sign(arrays.scores))
    quits = replace(arrays, forfeited=(arrays.tables == 0) & (arrays.scores[:, 0] < 0))
    for honest, shown in zip(
        *(standings(a, by_mean(arrays)) for a in (arrays, quits)), strict=True
    ):
        assert shown.payoff == pytest.approx(honest.payoff)
        if shown.bot == 0:
            assert shown.payoff_low == pytest.approx(honest.payoff_low, abs=0.01)
            assert shown.payoff_high <= honest.payoff_high
    assert versus(quits)[0].difference == pytest.approx(versus(arrays)[0].difference)


def test_what_an_empty_seat_gives_away_lifts_all_the_others_alike(rng):
    """So a friend who forfeits at the right tables helps nobody."""
    arrays, truth = simulate(Field(10, luck=0, forfeits=0.4), 30, rng)
    mine, *others = (
        r.payoff - truth[r.bot]
        for r in sorted(standings(arrays, by_mean(arrays)), key=lambda r: r.bot)
    )
    assert mine < 0 < others[0]
    assert others == pytest.approx([others[0]] * 9)


def test_a_quitter_cannot_have_the_table_settled_with_itself_on_top(rng):
    arrays, _ = simulate(Field(2, 2), 300, rng, [0, 0])
    quits = quitting(arrays, QUITTERS["as a bad match ends"], 0, rng)
    assert settled(quits, by_mean(quits), 0.05, "payoff")
    assert [(r.bot, r.rank_low) for r in standings(quits, by_mean(quits), "payoff")] == [
        (1, 1),
        (0, 2),
    ]
