"""A bot that quits gains in no figure, and takes nothing from the others."""

from dataclasses import replace

import numpy as np
import pytest

from arena.ratings.payoff.versus import versus
from arena.ratings.sequential import PairedTest, ScoreWithForfeit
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
@pytest.mark.parametrize("forfeit", ["match", "game"])
def test_quitting_gains_nothing(rng, kind, field, default, forfeit):
    by_figure = quitting_gains(field, 84, QUITTERS[kind], default, 5, rng, forfeit)
    for figure, gains in by_figure.items():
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


@pytest.mark.parametrize("boards", [[0], [0, 1, 2, 3, 4]])
def test_a_vast_loss_by_forfeited_games_raises_the_top_of_no_interval(rng, boards):
    arrays, _ = simulate(SimulatedField(2, seats=2), 40, rng, [-1, 1])
    position = arrays.tables[0].tolist().index(0)
    scores, forfeited_games = arrays.scores.copy(), np.zeros(arrays.scores.shape, bool)
    scores[0, boards] = 999
    scores[0, boards, position] = -999
    forfeited_games[0, boards, position] = True
    thrown = replace(arrays, scores=scores)
    quits = replace(thrown, forfeited_games=forfeited_games)

    def tops(results):
        [row] = [row for row in ranked_rows(results, skills_by_mean(results)) if row.entrant == 0]
        return np.array([row.payoff_high, -row.rank_low, versus(results)[0].high])

    assert (tops(quits) <= tops(arrays)).all()
    assert tops(thrown)[0] > tops(arrays)[0]  # So it takes the marks to prevent that.


@pytest.mark.parametrize("side", [0, 1])
def test_a_forfeited_game_does_not_put_off_a_duels_verdict(rng, side):
    honest, quitting = PairedTest(margin=0.05), PairedTest(margin=0.05)
    for match in range(40):
        scores = [rng.normal(-1, 1, 5).tolist(), rng.normal(0, 1, 5).tolist()]
        honest.add(scores[side], scores[1 - side])
        if match == 1:
            scores[0][0] = ScoreWithForfeit(-999)
        quitting.add(scores[side], scores[1 - side])
    assert honest.verdict == quitting.verdict == ("worse", "better")[side]
    assert quitting.low > honest.low if side else quitting.high < honest.high


def test_bots_that_fail_equally_often_are_seldom_told_apart_though_a_forfeit_is_huge(rng):
    """As in `rps`, where a game is usually won by 30 and a forfeit costs 999."""

    def scores():
        return [
            ScoreWithForfeit(-999) if rng.random() < 0.02 else score
            for score in rng.normal(0, 30, 10).tolist()
        ]

    def is_told_apart():
        test = PairedTest(margin=0.05)
        for _ in range(30):
            test.add(scores(), scores())
            if test.verdict != "undecided":
                return True
        return False

    wrong = sum(is_told_apart() for _ in range(300))
    assert wrong <= 15
