"""With forfeit = "game", a bot loses only the game in which it fails, and gains nothing by it."""

from dataclasses import replace
from importlib.util import find_spec

import pytest

from arena import League
from arena.model.faults import FaultKind
from arena.model.match import Played
from arena.referee.forfeited_games import count_forfeits
from arena.referee.match import play_match
from arena.referee.questions import questions
from tests.matches import kinds, output, set_up, take_turns

# It fails in the second game that each of its processes plays.
FLAKY = """
import os, sys, time
from protocol import Bot, run
games = 0
class Flaky(Bot):
    def start(self, start):
        global games
        games += 1
        self.seed = start.seed
    def act(self, turn):
        print(games, self.seed, turn.bank_ms)
        if games == 2:
            FAILURE
        return 1
run(Flaky, batch=True)
"""


def play(folder, failure, boards=5, in_process=False, **options):
    bot = FLAKY.replace("FAILURE", failure)
    spec, host = set_up(folder, bot, take_turns(3), boards=boards, **options)
    spec = replace(spec, forfeit="game", in_process=in_process)
    return spec, play_match(spec, host)


def lost(result):
    return [(game.leg, game.board) for game in result.games if game.forfeited]


@pytest.mark.parametrize(
    ("failure", "in_process"),
    [("os._exit(1)", False), ("raise ValueError", False), ("sys.exit()", True)],
)
def test_it_loses_that_game_and_starts_afresh(tmp_path, failure, in_process):
    _, result = play(tmp_path, failure, legs=2, in_process=in_process)
    assert lost(result) == [(0, 1), (0, 3), (1, 1), (1, 3)]
    assert [game.payoffs for game in result.games[:3]] == [(3, 0), (-3, 0), (3, 0)]
    assert result.forfeited() == (False, False)
    assert result.time_spent[0].legs == 2
    assert [log.leg for log in result.logs] == [0, 1]
    first_leg = [line.split() for line in result.logs[0].output.decode().splitlines()]
    games = dict.fromkeys((words[0], words[1]) for words in first_leg if words[0].isdigit())
    assert [number for number, _ in games] == list("12121")
    assert len({seed for _, seed in games}) == 5


def test_a_new_process_has_only_the_bank_that_was_left(tmp_path):
    spec, result = play(tmp_path, "time.sleep(60)", boards=4, move_time=0.2, bank=0.3)
    assert kinds(result) == [FaultKind.TIMEOUT] * 2
    assert [line.split()[2] for line in output(result).splitlines()[-4:]] == ["0"] * 4
    # To reproduce the second fault takes only what its own process was sent.
    leg = [(board.chance, game) for board, game in zip(spec.boards, result.games, strict=True)]
    script = [q.message for q in questions(spec.game.load(), leg, spec.limits, result.faults[1])]
    assert [message["id"] for message in script] == [1, 2, 3, 4, 5, 6, 7]
    assert str(script[0]["seed"]) == output(result).splitlines()[-2].split()[1]
    assert script[-1]["bank_ms"] == 0


def test_time_spent_before_a_crash_stays_spent(tmp_path):
    _, result = play(tmp_path, "time.sleep(1); os._exit(1)", boards=3, move_time=0.1, bank=9)
    assert int(output(result).split()[-1]) < 8800


def test_a_bot_that_never_says_hello_costs_one_start_time_a_leg(tmp_path):
    spec, host = set_up(tmp_path, FLAKY.replace("games = 0", "time.sleep(99)"), take_turns(1))
    limits = replace(spec.limits, start_time=1.5)
    spec = replace(spec, forfeit="game", boards=spec.boards * 30, limits=limits)
    result = play_match(spec, host)
    assert [fault.timing is not None for fault in result.faults] == [True] + [False] * 29
    assert result.forfeited() == (True, False)


@pytest.mark.parametrize(
    ("others", "played_out", "forfeited", "lowest", "counted"),
    [
        ([(1, -1)], (1, -1), (0,), None, (-1, 1)),
        ([(0, 0)], (0, 0), (1,), None, (1, -1)),
        ([(9, -9)], (-2, 2), (0,), None, (-9, 9)),
        ([(9, -9)], (-2, 2), (0,), -29, (-29, 29)),
        ([(1, -1)], (1, -1), (0, 1), None, (-1, -1)),
        ([(2, -1, -1)], (-1, -1, 2), (0,), None, (-2, -0.5, 2.5)),
        ([(10, 50)], (12, 11), (0,), 0, (-29, 11)),
        ([(5, 5)], (3, 3), (0,), None, (2, 3)),
    ],
)
def test_what_a_forfeited_game_pays(others, played_out, forfeited, lowest, counted):
    games = [Played(0, 0, (), payoffs, ()) for payoffs in others]
    games.append(Played(0, 1, (), played_out, (), forfeited=forfeited))
    *rest, last = count_forfeits(games, lowest)
    assert (rest, last.payoffs, last.played_out) == (games[:-1], counted, played_out)


@pytest.mark.skipif(not find_spec("kaggle_environments"), reason="needs kaggle-environments")
def test_it_is_the_default_for_kaggles_games_and_is_stored(tmp_path):
    (tmp_path / "arena.toml").write_text(
        'game = "kaggle:rps"\nworkers = 1\nboards = 2\n[rules]\nepisodeSteps = 30\n'
    )
    (tmp_path / "rock.py").write_text("def agent(obs):\n    return 0\n")
    (tmp_path / "flaky.py").write_text(
        "import os\nsecond = os.path.exists('seen')\nopen('seen', 'w').close()\n"
        "def agent(obs):\n    return 1 // (not second)\n"
    )
    league = League(tmp_path)
    for name in ("flaky.py", "rock.py"):
        league.submit(tmp_path / name, check=False)
    results = league.run(matches=1)
    assert results.status().forfeit == "game"
    stats = results.stats("flaky")
    assert (stats.forfeits, stats.forfeited_games) == (0, 2)
    seats = [(seat.payoff, seat.forfeited) for seat in results.seats() if seat.bot == "flaky"]
    assert seats == [(29, False), (-29, True)] * 2
    assert [len(game.forfeited) for game in results.export()] == [0, 1, 0, 1]
    text = results.replay(board=2)
    assert "flaky forfeited this game" in text and "its 0 is replaced by -29" in text
    assert "(step 0, move 1)" in text and "move 1 (step 0 to 1)" in text
    assert results.report(tmp_path / "report").is_file()
    assert league.run(matches=1, forfeit="match").stats("flaky").forfeits == 1
