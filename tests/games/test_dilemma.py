"""The prisoner's dilemma: its payoffs, its noise and its length."""

import statistics

import pytest

from arena import play_local
from arena.games import Chance
from arena.games.conformance import check_game
from arena.games.dilemma import Dilemma
from protocol import Bot
from sample_bots.passive import Passive
from sample_bots.tit_for_tat import TitForTat


def strategy(defects):
    """A Bot class that defects whenever `defects`, given the keys of its view, is true."""

    class Strategy(Bot):
        def act(self, turn):
            return "D" if defects(**turn.view) else "C"

    return Strategy


Defector = strategy(lambda **_: True)
Grudger = strategy(lambda theirs, **_: "D" in theirs)
Alternator = strategy(lambda mine, **_: len(mine) % 2)
WinStayLoseShift = strategy(lambda mine, theirs, **_: mine[-1:] != theirs[-1:])

# Each one's score against each, from axelrod 4.14.0: Match((row(), column()), 200).final_score().
# Passive is its Cooperator.
AXELROD = {
    Passive: [600, 0, 600, 600, 300, 600],
    Defector: [1000, 200, 204, 204, 600, 600],
    TitForTat: [600, 199, 600, 600, 498, 600],
    Grudger: [600, 199, 600, 600, 597, 600],
    Alternator: [800, 100, 503, 107, 400, 450],
    WinStayLoseShift: [600, 100, 600, 600, 450, 600],
}


def test_classic_strategies_score_as_in_the_axelrod_package():
    ours = {
        row: [play_local(Dilemma(), [row, column]).payoffs()[0] for column in AXELROD]
        for row in AXELROD
    }
    assert ours == AXELROD


@pytest.mark.parametrize("rules", [{}, {"noise": 0.1, "unknown_length": True}])
def test_it_conforms(rules):
    check_game(Dilemma(rules=rules))


def test_noise_belongs_to_the_seat_whatever_is_played():
    game = Dilemma(rules={"noise": 0.1, "rounds": 2000})
    cooperating = play_local(game, [Passive, Passive]).record()
    defecting = play_local(game, [Defector, Defector]).record()
    assert [moves.translate(str.maketrans("CD", "DC")) for moves in defecting] == cooperating
    assert cooperating[0] != cooperating[1] and all(
        160 < moves.count("D") < 240 for moves in cooperating
    )


def test_an_unknown_length_has_its_mean_and_is_in_no_view():
    game = Dilemma(rules={"unknown_length": True, "rounds": 10})
    states = [game.new_state(Chance(seed)) for seed in range(2000)]
    lengths = [state.rounds for state in states]
    assert statistics.mean(lengths) == pytest.approx(10, abs=0.6)
    assert lengths.count(1) == pytest.approx(200, abs=40)
    assert all(state.view(0) == states[0].view(0) for state in states)


def test_texts_and_figures():
    game = Dilemma(rules={"rounds": 4})
    names = ["ada", "bo"]
    state = play_local(game, [TitForTat, Alternator])
    assert state.show_position(names) == "Rounds 1 to 4\nada     8  CCDC\nbo     13  CDCD"
    assert game.show_game(state, names) == "From round 1\n  ada  CCDC\n  bo   CDCD"
    assert game.figures(game.tally(state)[0]) == {"rounds": 4, "cooperates, %": 75}
