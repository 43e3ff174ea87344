"""Stored games played again: refused when they do not fit, and shown step by step."""

from dataclasses import replace

import pytest

from arena import ArenaError
from arena.api.folder import LeagueFolder
from arena.api.reading.replays import find_replay
from arena.games import Chance
from arena.games.blotto import Blotto
from arena.games.dilemma import Dilemma
from arena.games.racehorse import Racehorse
from arena.games.stepper import Stepper, pack
from arena.model import steps as step_limits
from arena.model.match import Played
from arena.referee import spectator
from arena.referee.rerun import rerun
from tests.games.test_conformance import race

BOARD = Chance(1)
NAMES = ["ada", "bo", "cy", "di", "ed"]


def spectate(game, board, played, names, keep=()):
    page = step_limits.PageOfSteps(keep)
    spectator.spectate(game, board, played, names, take=page.add, wants=page.wants)
    return page.steps


def at_random(game, opening=0):
    stepper, chance = Stepper(game, BOARD), Chance(2)
    while stepper.legal:
        stepper.step(stepper.random_choices(chance))
    return Played(0, 0, (), stepper.payoffs(), tuple(stepper.choices), opening)


@pytest.mark.parametrize("game", [Racehorse(rules={"hands": 1}), Dilemma(), Blotto()])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda choices: (*choices, 0), "with 1 of the stored moves left over"),
        (lambda choices: choices[:2], "goes on after the last stored move"),
        (lambda choices: (99, *choices[1:]), "move 1 is not legal"),
        (lambda choices: (-1, *choices[1:]), "move 1 is not legal"),
        (lambda choices: (pack([1], ""), *choices[1:]), "move 1 is not legal"),
    ],
)
def test_choices_that_do_not_fit_are_refused(game, change, cause):
    played = at_random(game)
    with pytest.raises(ArenaError, match=f"{game.name} no longer plays as it did.*{cause}"):
        rerun(game, BOARD, replace(played, choices=change(played.choices)))


def test_other_payoffs_are_refused():
    with pytest.raises(ArenaError, match=r"not the stored \[7, 7\]"):
        rerun(Dilemma(), BOARD, replace(at_random(Dilemma()), payoffs=(7, 7)))


def test_a_game_that_now_raises_is_refused():
    with pytest.raises(ArenaError, match="it raised ZeroDivisionError"):
        rerun(race(apply=lambda *_: 1 / 0), BOARD, at_random(race()))


def test_another_version_is_refused_but_its_figures_are_read(arena, monkeypatch):
    arena.write("arena.toml", 'game = "dilemma"\nboards = 1\nmove_time = "5s"\n[rules]\nrounds = 3')
    arena.enter("sample:tit_for_tat", "sample:passive")
    arena.league.run(matches=1)
    assert "CCC" in arena.read("replay")
    with LeagueFolder(arena.folder).tournament(None) as stored:
        replay = find_replay(stored, 1, 1, 1)
    assert replay.first_step().position.startswith("No rounds yet")
    assert [step.actions for step in replay.steps()] == [("C", "C")] * 3
    monkeypatch.setattr(Dilemma, "version", "2")
    with pytest.raises(ArenaError, match="under version 1 of dilemma, but version 2"):
        list(arena.league.results().export())
    assert "Cooperates" in arena.read("stats", "passive")


def test_steps_of_simultaneous_moves():
    game = Dilemma(rules={"rounds": 2})
    first, second = spectate(game, BOARD, Played(0, 0, (), (6, 1), (1, 0, 1, 1), 2), NAMES[:2])
    assert (first.move, first.seats, first.actions, first.opening) == (0, (0, 1), ("D", "C"), True)
    assert (second.move, second.actions, second.opening) == (2, ("D", "D"), False)
    assert second.position == "Rounds 1 to 2\nada     6  DD\nbo      1  CD"


def test_steps_count_forced_moves_and_any_game_has_a_position():
    game = Racehorse(rules={"hands": 2})
    played = at_random(game)
    steps = spectate(game, BOARD, played, NAMES)
    assert [step.move for step in steps] == list(range(len(steps)))
    assert [(*step.seats, *step.actions) for step in steps] == rerun(game, BOARD, played)[1]
    assert len(steps) > len(played.choices)
    assert f"{NAMES[steps[1].seats[0]]} is to move, and sees:\nHand 1" in steps[0].position
    assert "Payment:" in steps[-1].position and "Payoffs: ada" in steps[-1].position


def test_a_long_game_keeps_its_start_its_end_and_the_moves_asked_for(monkeypatch):
    monkeypatch.setattr(step_limits, "MAX_STEPS", 3)
    steps = spectate(Dilemma(), BOARD, at_random(Dilemma()), NAMES[:2], keep={100})
    assert [step.move for step in steps] == [0, 2, 4, 100, 398]


def test_large_positions_are_bounded_and_printable():
    game = race(show_position=lambda *_: "\x1b" * 10**6, is_terminal=lambda s: len(s.steps) == 99)
    steps = spectate(game, BOARD, at_random(game), NAMES[:2])
    assert sum(len(step.position) for step in steps) < 1.1 * step_limits.MAX_TEXT
    assert steps[-1].move == 98 and steps[-1].position.startswith(r"\x1b")
