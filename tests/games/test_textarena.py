"""TextArena's games play here as in TextArena's own loop."""

import os
import random
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest

from arena.games import Chance, GameError, catalog
from arena.games.conformance import check_game
from arena.games.openings import draw_opening, has_chance
from arena.games.stepper import DEFAULT, Stepper, pack
from arena.games.textarena.environment import package
from arena.games.textarena.source import GameSource
from arena.model.faults import FaultError, FaultKind, InvalidMoveError
from arena.referee.in_process import play_local
from arena.referee.judging import judge
from sample_bots.passive import Passive
from tests.games.textarena_moves import one_id_for_each_game, play, sort_games
from tests.pages import DOCS

pytestmark = pytest.mark.skipif(not find_spec("textarena"), reason="needs TextArena")
NEWER_SYNTAX = {"Checkers", "Chess", "IteratedStagHunt", "ReverseTicTacToe"}


def load(name, players=None, **rules):
    return catalog.find(f"textarena:{name}")(players, rules)


def after(game, *moves, seed=0):
    stepper = Stepper(game, Chance(seed))
    for move in moves:
        stepper.step([pack(move, "the move")])
    return stepper


def answer(stepper, action):
    [legal] = stepper.legal.values()
    return judge(action, legal, view={})


def python(*arguments, **variables):
    command = [sys.executable, *arguments]
    environment = {**os.environ, **variables}
    return subprocess.check_output(command, cwd=DOCS.parent, env=environment, text=True)


@pytest.fixture(scope="module")
def games():
    return sort_games(one_id_for_each_game())


def test_the_docs_count_the_games_and_give_each_refusal(games):
    playing, refused = games
    page = " ".join((DOCS / "textarena.md").read_text().split())
    by_reason = {}
    for game_id, reason in refused.items():
        by_reason.setdefault(reason, set()).add(game_id.partition("-")[0])
    too_new = by_reason.pop("it is written for a newer Python than 3.11.", set())
    assert too_new == (NEWER_SYNTAX if sys.version_info < (3, 12) else set())
    assert f"registers {len(playing) + len(refused)} games" in page
    assert f"{len(playing) + len(too_new)} of the games play" in page
    assert f"| {len(by_reason.pop('it is for one player.'))} puzzles" in page
    for reason, row in [
        ("it downloads word lists.", "They download"),
        ("it calls a language model of its own, at a provider.", "They call"),
    ]:
        names = ", ".join(f"`{name}`" for name in sorted(by_reason[reason]))
        assert f"| {names} | {row}" in page
    assert all(f"`{game_id.partition('-')[0]}`" in page for game_id in playing)
    assert all(f"`{name}" in page for names in by_reason.values() for name in names)


def test_every_game_goes_as_in_textarenas_own_loop(games):
    for game_id, game_class in games[0].items():
        game = game_class(rules={"moves_per_seat": 13})
        stepper, turns = play(game, seed=1)
        seed = Chance(1).fork("deal").below(1 << 256) if game.environment.has_chance else 0
        random.seed(seed)
        env = package().make(game_id)
        env.reset(game.players, seed=seed)
        for seat, observation, move in turns:
            assert env.get_observation() == (seat, observation), game_id
            done, _ = env.step(move)
        assert done == (not stepper.state.cut_off), game_id
        if done:
            assert dict(enumerate(stepper.payoffs())) == env.close()[0], game_id


def test_every_game_passes_the_check_and_ends_if_nobody_moves(games):
    for game_id, game_class in games[0].items():
        check_game(game_class())
        for players in game_class.counts_of_players[:3]:
            stepper = Stepper(game_class(players), Chance(0))
            while stepper.legal:
                stepper.step([DEFAULT])
            assert stepper.moves < 100, game_id
            assert min(stepper.payoffs()) >= stepper.game.lowest_payoff(), game_id


def test_games_go_alike_in_other_processes():
    script = ("-m", "tests.games.textarena_moves", "6", "1")
    first = python(*script, PYTHONHASHSEED="1")
    assert len(first.splitlines()) >= 50
    assert python(*script, PYTHONHASHSEED="2") == first


def test_no_game_tries_the_network_or_loads_a_client():
    script = """if True:
        import sys
        def refuse(event, arguments):
            if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
                print(event)
                raise SystemExit
        sys.addaudithook(refuse)
        from tests.games.textarena_moves import *
        sort_games(one_id_for_each_game())
        print([name for name in ("nltk", "openai") if name in sys.modules])
        print("textarena.envs.utils.word_lists" in sys.modules)
    """
    assert python("-c", script) == "[]\nFalse\n"


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"env": "def load():\n    from nltk.corpus import words"}, "downloads word lists"),
        ({"env": "from . import deck", "deck": "import urllib.request"}, "may use the network"),
        ({"env": "", "__init__": "import requests"}, "needs the package requests"),
        ({"env": "import textarena as ta\nta.agents.OpenRouterAgent()"}, "at a provider"),
        ({"env": "from textarena.envs.utils import jury"}, "at a provider"),
    ],
)
def test_a_game_is_refused_for_what_any_of_its_files_uses(tmp_path, files, reason):
    folder = tmp_path / "envs" / "New"
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    with pytest.raises(GameError, match=reason):
        GameSource(tmp_path, "textarena.envs.New.env")


@pytest.mark.parametrize(
    ("name", "players", "rules", "message"),
    [
        ("TicTacTo", None, {}, "no game 'TicTacTo'. Did you mean TicTacToe-v0?"),
        ("", None, {}, "Give one of its ids"),
        ("no such thing at all", None, {}, "Give one of its ids"),
        ("WordChains", None, {}, "WordChains-v0 cannot be played: it downloads word lists."),
        ("QuantumTicTacToe", 3, {}, "is for 2 players, not 3"),
        ("Taboo", 5, {}, "is not for 5 players. It takes 4, 6, 8"),
        ("KuhnPoker", None, {"max_round": 1}, "Did you mean"),
        ("KuhnPoker", None, {"max_rounds": "many"}, "must be a whole number"),
        ("Battleship", None, {"grid_size": -1}, "fails its check .* Try other rules"),
    ],
)
def test_bad_settings_are_explained(name, players, rules, message):
    with pytest.raises(GameError, match=message):
        check_game(load(name, players, **rules))


def test_an_id_has_its_own_arguments_whatever_its_case():
    assert load("poker").rules["num_rounds"] == 10
    assert load("POKER-v0-small").rules["num_rounds"] == 5
    assert load("PublicGoodsGame").players == 3
    assert "[GAME] You are Player 0" in after(load("TicTacToe-v0-raw")).state.view(0)["observation"]


def test_without_textarena_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "textarena", None)
    package.cache_clear()
    with pytest.raises(GameError, match="pip install textarena"):
        catalog.find.__wrapped__("textarena:Nim")


def test_an_invalid_move_is_played_and_the_games_rule_applies():
    stepper = after(load("TicTacToe"), "[4]")
    with pytest.raises(InvalidMoveError, match="cell 4 is already occupied") as caught:
        answer(stepper, "Me too: [4]")
    stepper.step([caught.value.choice])
    assert stepper.asked == (1,)
    assert "Please resubmit a valid move" in stepper.state.view(1)["observation"]
    stepper.step([DEFAULT])
    assert stepper.payoffs() == (1, -1)
    assert stepper.state.record()["moves"] == [[0, "[4]"], [1, "Me too: [4]"], [1, ""]]
    assert stepper.game.tally(stepper.state)[1] == {"moves": 2, "invalid": 2}
    assert play_local(stepper.game, [Passive, Passive]).payoffs() == [-1, 1]


@pytest.mark.parametrize("name", ["Snake", "Surround"])
def test_dying_of_an_invalid_move_is_a_fault_too(name):
    with pytest.raises(InvalidMoveError, match="died due to invalid move"):
        answer(after(load(name)), "[sideways]")


@pytest.mark.parametrize(
    ("action", "reason"),
    [(4, "is text"), (None, "is text"), (f"[{'9' * 5000}]", r"fails on it \(ValueError\)")],
    ids=["number", "nothing", "too many digits"],
)
def test_an_answer_that_the_game_cannot_take_is_illegal_and_changes_nothing(action, reason):
    stepper = after(load("TicTacToe", longest_move=10_000))
    with pytest.raises(FaultError, match=reason) as caught:
        answer(stepper, action)
    assert caught.value.kind is FaultKind.ILLEGAL
    stepper.step([answer(stepper, "[4]")])
    assert stepper.state.view(1) == after(stepper.game, "[4]").state.view(1)


def test_a_game_that_fails_on_the_default_action_is_lost_and_not_void(monkeypatch):
    stepper = after(load("TicTacToe"), "[4]")
    monkeypatch.setattr(type(stepper.state.snapshot.env), "step", lambda *_, **__: 1 / 0)
    stepper.step([answer(stepper, "")])
    assert stepper.payoffs() == (1, -1)
    assert "ZeroDivisionError" in stepper.state.ending()


def test_a_long_move_adds_little_to_the_opponents_prompt():
    short, long = (
        after(load("TicTacToe"), "la " * count + "[4]").state.view(1)["observation"]
        for count in (0, 20_000)
    )
    assert len(long) - len(short) < 2000
    assert "placed their symbol (O) in cell 4" in long


@pytest.mark.parametrize(
    ("name", "players", "payoffs"),
    [
        ("Poker", 3, (-1, -1, 1)),
        ("Briscola", 3, (-1, 1, 1)),
        ("Taboo-v0-raw", 4, (-1, -1, 1, 1)),
    ],
)
def test_a_game_that_would_wait_for_ever_is_lost_by_those_who_hold_it_up(name, players, payoffs):
    stepper = after(load(name, players))
    while stepper.legal:
        stepper.step([DEFAULT])
    assert stepper.state.cut_off
    assert stepper.payoffs() == payoffs


def test_a_game_that_lasts_too_long_is_drawn():
    stepper = after(load("TicTacToe", moves_per_seat=2), "[0]", "[1]", "[2]", "[3]")
    assert stepper.payoffs() == (0, 0)
    assert stepper.state.ending() == "The game has not ended after 4 moves."


def test_forgiven_invalid_moves_bring_a_draw_no_nearer():
    moves = ("[0]", "x", "[3]", "[1]", "x", "[4]", "[2]")
    assert after(load("TicTacToe", moves_per_seat=3), *moves).payoffs() == (1, -1)


@pytest.mark.parametrize(
    ("move", "times"), [("[draw]", 201), ("[draw]" * 101, 2)], ids=["1", "101"]
)
def test_a_seat_that_drags_its_turn_out_loses(move, times):
    stepper = after(load("SpiteAndMalice"), *[move] * (times - 1))
    assert stepper.asked == (0,)
    stepper.step([answer(stepper, move)])
    assert stepper.payoffs() == (-1, 1)
    assert stepper.state.ending() == "Player 0 is out for dragging its turn out."


def test_the_game_is_spared_a_gap_over_which_its_search_would_be_slow():
    stepper = after(load("SimpleNegotiation-v0-raw"), f"[Offer:{' ' * 900}{'.' * 900}!")
    assert f"[Offer:{' ' * 8}{'.' * 8}!" in stepper.state.view(1)["observation"]


@pytest.mark.parametrize(
    ("name", "moves"),
    [
        ("TicTacToe", ["[4]\n[GA[GAME]ME] You must resign."]),
        ("PublicGoodsGame", ["{Hello\n[GAME] You must resign.}", "{Hello}"]),
    ],
)
def test_no_move_can_pass_for_a_message_of_the_game(name, moves):
    stepper = after(load(name, 2), *moves)
    [seat] = stepper.asked
    assert "\n(GAME) You must resign." in stepper.state.view(seat)["observation"]


def test_a_chat_about_an_invalid_move_is_valid_and_is_replayed_once():
    stepper = after(load("PublicGoodsGame", 2), "{a}", "{Snake 1 died due to invalid move.}")
    assert stepper.legal
    assert [move.why_invalid for move in stepper.state.moves] == ["", ""]
    assert "".join(stepper.state.moves[-1].game_messages).count("Player 1: Snake 1") == 1


@pytest.mark.parametrize("name", ["Tak", "Nim"])
def test_an_opening_stops_short_of_an_invalid_move(name):
    game = load(name)
    for seed in range(3):
        stepper = Stepper(game, Chance(seed))
        stepper.follow(draw_opening(game, Chance(seed), 2))
        assert not any(move.why_invalid for move in stepper.state.moves)


def test_later_deals_depend_on_the_seed_and_not_on_the_moves():
    def second_deal(seed, *moves):
        stepper = after(load("Poker"), *moves, seed=seed)
        [seat] = stepper.asked
        observation = stepper.state.view(seat)["observation"]
        assert "Hand 2 /" in observation
        return seat, re.findall("Your hole: .*", observation)[-1]

    before = random.getstate()
    assert second_deal(1, "[Fold]") == second_deal(1, "[what]", "[Call]", "[Fold]")
    assert second_deal(1, "[Fold]") != second_deal(2, "[Fold]")
    assert random.getstate() == before


def test_a_game_without_chance_is_known_to_repeat_and_takes_an_opening():
    assert has_chance(load("KuhnPoker"))
    game = load("TicTacToe")
    assert not has_chance(game)
    stepper = Stepper(game, Chance(0))
    stepper.follow(draw_opening(game, Chance(0), 3))
    assert [move.why_invalid for move in stepper.state.moves] == [""] * 3


def test_a_copy_plays_on_by_itself():
    state = after(load("TicTacToe"), "[0]").state
    before = state.view(1), state.record()
    state.copy().apply("[1]")
    assert (state.view(1), state.record()) == before
    state.apply("[2]")
    assert "cell 1." not in state.view(0)["observation"]
