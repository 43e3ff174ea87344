"""OpenSpiel's games in the arena: set-up, secrecy, duplicate deals, refusals and the MCTS bot."""

import random

import pytest

from arena.games import Chance, GameError, catalog
from arena.games.conformance import check_game
from arena.referee.in_process import play_local
from protocol import Start, Turn
from sample_bots.random import Random

pyspiel = pytest.importorskip("pyspiel")

from sample_bots import mcts  # noqa: E402


def game(text, players=None, **rules):
    return catalog.find(f"openspiel:{text}")(players, rules)


def played(game, seed, pick):
    state = game.new_state(Chance(seed))
    while not state.is_terminal():
        state.apply(pick(state.legal_actions()))
    return state


def chance_outcomes(state):
    return [action for seat, action in state.record()["moves"] if seat is None]


@pytest.mark.parametrize(
    "text",
    [
        "backgammon",
        "connect_four",
        "euchre",
        "gin_rummy",
        "goofspiel",
        "hanabi",
        "hearts",
        "kuhn_poker",
        "matrix_rps",
        "misere(game=nim())",
        "negotiation",
        "oh_hell(players=5)",
        "snake(players=4)",
        "tarok",
        "turn_based_simultaneous_game(game=goofspiel(num_cards=4))",
    ],
)
def test_games_conform(text):
    check_game(game(text))


@pytest.mark.parametrize(
    ("text", "players", "rules"),
    [
        ("oh_hell", 4, {"num-tricks-fixed": "3"}),
        ("go(board_size=5, komi=7)", None, {}),
        ("hex", None, {"board_size": 4}),
        ("hex", None, {"board_size": 4, "num_cols": 11}),
        ("hanabi", 3, {}),
        ("universal_poker", None, {}),
    ],
)
def test_a_game_is_rebuilt_from_its_name_players_and_rules(text, players, rules):
    first = game(text, players, **rules)
    second = catalog.find(first.name)(first.players, first.rules)
    assert (second.players, second.rules) == (first.players, first.rules)
    assert played(first, 1, max).record() == played(second, 1, max).record()
    assert pyspiel.__version__ in first.version


def test_players_and_rules_reach_openspiel():
    assert game("kuhn_poker", 3).spiel.num_players() == 3
    assert game("oh_hell(players=5)").players == 5
    assert len(game("connect_four", columns="5").new_state(Chance(0)).legal_actions()) == 5
    assert game("hex", board_size=4).rules["num_rows"] == 4


def test_a_seat_sees_its_own_card_and_no_other():
    seen = {}
    for seed in range(40):
        state = game("kuhn_poker").new_state(Chance(seed))
        mine, theirs = chance_outcomes(state)
        seen.setdefault(mine, {})[theirs] = (state.view(0), state.events())
    assert len(seen) == 3
    for by_their_card in seen.values():
        one, other = by_their_card.values()
        assert one == other
    assert len({str(list(views.values())) for views in seen.values()}) == 3


def test_only_the_seat_to_move_is_told_the_legal_ids():
    state = game("hearts").new_state(Chance(0))
    mover = state.current_player()
    assert set(state.view((mover + 1) % 4)) == {"seat", "information_state"}
    assert len(state.view(mover)["legal_ids"]) == len(state.legal_actions())


def test_dark_hex_hides_how_many_tries_the_opponent_needed():
    texts = set()
    views = []
    for moves in (["b2", "a1", "b1"], ["b2", "a1", "a1", "b1"]):
        state = game("dark_hex").new_state(Chance(0))
        for move in moves:
            state.apply(move)
        texts.add(state.spiel.information_state_string(1))
        views.append(state.view(1))
    assert len(texts) == 2, "OpenSpiel no longer leaks this: give dark_hex its text back"
    assert views[0] == views[1]


def test_go_fish_is_refused_since_it_shows_the_card_that_an_opponent_drew():
    state = pyspiel.load_game("go_fish").new_initial_state()
    picker = random.Random(0)
    while state.is_chance_node():
        state.apply_action(picker.choice(state.legal_actions()))
    while not state.is_chance_node():
        drawer = state.current_player()
        state.apply_action(state.legal_actions()[0])
    draws = [state.child(card) for card in state.legal_actions()[-2:]]
    assert len({after.observation_string(1 - drawer) for after in draws}) == 2
    assert len({after.information_state_string(1 - drawer) for after in draws}) == 2
    with pytest.raises(GameError, match="secrets"):
        game("go_fish")


@pytest.mark.parametrize("text", ["hearts", "euchre", "oh_hell(players=5)"])
def test_the_deal_is_the_boards_whatever_is_played(text):
    deals = [
        chance_outcomes(played(game(text), seed, pick))
        for seed, pick in [(1, min), (1, max), (2, min)]
    ]
    assert deals[0] == deals[1] != deals[2]


def test_later_hands_are_the_same_however_early_a_hand_was_folded():
    poker = game("repeated_leduc_poker")

    def fold(legal):
        return "Fold" if "Fold" in legal else legal[-1]

    for seed in range(10):
        folded = chance_outcomes(played(poker, seed, fold))
        called = chance_outcomes(played(poker, seed, lambda legal: legal[0]))
        assert (len(folded), len(called)) == (4, 6)
        assert folded == called[:2] + called[3:5]


def test_a_game_that_deals_for_itself_is_seeded_by_the_board():
    tarok = game("tarok")
    hands = [tarok.new_state(Chance(seed)).view(0) for seed in (1, 1, 2)]
    assert hands[0] == hands[1] != hands[2]
    assert "rng_seed" not in tarok.rules


def test_chance_follows_openspiels_odds():
    # Piglet's die has two outcomes, of which the losing one comes one time in six.
    piglet = game("pig", piglet=True)
    rolls = []
    for seed in range(1200):
        state = piglet.new_state(Chance(seed))
        state.apply("roll")
        rolls += chance_outcomes(state)
    assert 160 < min(map(rolls.count, set(rolls))) < 240


def test_a_copy_plays_on_alone_with_the_same_dice():
    state = game("pig").new_state(Chance(3))
    twin = state.copy()
    for copy_or_original in (twin, state):
        assert not copy_or_original.events()
        for _ in range(5):
            copy_or_original.apply("roll")
    assert twin.record() == state.record()


def test_simultaneous_moves_pay_as_in_openspiel():
    goofspiel = game("goofspiel", 3, num_cards=5)
    state = play_local(goofspiel, [Random] * 3, seed=4)
    theirs = goofspiel.spiel.new_initial_state()
    history = state.record()["history"]
    while history and not theirs.is_terminal():
        if theirs.is_chance_node():
            theirs.apply_action(history.pop(0))
        else:
            theirs.apply_actions([history.pop(0) for _ in range(3)])
    assert theirs.is_terminal() and state.payoffs() == theirs.returns()
    assert [seat for seat, _ in state.record()["moves"][:4]] == [None, 0, 1, 2]


def test_texts_for_people():
    connect_four = game("connect_four")
    names = ["ada", "bob"]
    state = played(connect_four, 0, min)
    replay = connect_four.show_game(state, names)
    assert "bob     o0" in replay
    assert replay.endswith("Payoffs: ada +1, bob -1")
    assert "xxxx..." in connect_four.show_view(state.view(0), names)
    assert state.show_position(names).endswith("xxxx...")
    assert connect_four.show_event(state.events()[0], names) == "ada: x0"


@pytest.mark.parametrize(
    ("text", "players", "rules", "reason"),
    [
        ("mfg_garnet", None, {}, "mean-field"),
        ("blackjack", None, {}, "one player"),
        ("yacht(players=1)", None, {}, "two players"),
        ("misere(game=tarok())", None, {}, "seed cannot reach"),
        ("misere(game=go_fish())", None, {}, "secrets"),
        ("misere", None, {}, "misere(game=NAME())"),
        ("efg_game", None, {}, "reads a file"),
        ("bargaining(instances_file=mine.txt)", None, {}, "reads a file"),
        ("conect_four", None, {}, "Did you mean 'connect_four'?"),
        ("nim(3)", None, {}, "KEY=VALUE"),
        ("nim(", None, {}, "KEY=VALUE"),
        ("oh_hell(player=5)", None, {}, "Did you mean 'players'?"),
        ("oh_hell(players=9)", None, {}, "cannot set up oh_hell"),
        ("oh_hell(players=5)", 4, {}, "for 5 players, not 4"),
        ("tarok(rng_seed=1)", None, {}, "sets rng_seed itself"),
        ("hearts", 3, {}, "for 4 players, not 3"),
        ("connect_four", None, {"rows": "many"}, "whole number"),
        ("connect_four", None, {"rows": -1}, "at least 0"),
        ("universal_poker", 3, {}, "with numPlayers=3"),
    ],
)
def test_refusals_give_the_reason_and_no_noise(text, players, rules, reason, capfd):
    with pytest.raises(GameError) as caught:
        game(text, players, **rules)
    assert reason in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_mcts_tops_random_at_connect_four():
    won = 0
    for seed in range(8):
        bots = [mcts.Mcts, Random] if seed % 2 else [Random, mcts.Mcts]
        state = play_local(game("connect_four"), bots, seed)
        if state.payoffs()[bots.index(mcts.Mcts)] > 0:
            won += 1
    assert won >= 7


def test_mcts_plays_a_game_with_dice():
    assert play_local(game("pig", winscore=10), [mcts.Mcts, Random], move_ms=5).is_terminal()


def test_mcts_moves_even_with_no_time_to_search(monkeypatch):
    monkeypatch.setattr(mcts, "SHARE_OF_MOVE_TIME", 1e-12)
    state = game("nim").new_state(Chance(0))
    bot = mcts.Mcts()
    bot.rng = random.Random(0)
    bot.start(Start("openspiel:nim", rules={}, players=2, seat=0, seed=0))
    turn = Turn(state.view(0), state.legal_actions(), events=[], move_ms=1, bank_ms=0)
    assert bot.act(turn) in state.legal_actions()


@pytest.mark.parametrize(
    "name", ["racehorse", "mygame", "openspiel:kuhn_poker", "openspiel:goofspiel"]
)
def test_mcts_names_a_game_that_it_cannot_play(name):
    with pytest.raises(ValueError, match=f"cannot play {name}"):
        mcts.Mcts().start(Start(name, rules={}, players=2, seat=0, seed=0))


@pytest.mark.parametrize(
    "text",
    [
        "bridge(use_double_dummy_result=false)",
        "cribbage(players=4)",
        "euchre",
        "spades",
        "tiny_bridge_4p",
        "misere(game=euchre())",
    ],
)
def test_partnership_games_have_the_sides_that_they_pay(text):
    partnership = game(text)
    assert partnership.sides == ((0, 2), (1, 3))
    pick = random.Random(1).choice
    payoffs = [played(partnership, seed, pick).payoffs() for seed in range(4)]
    assert all(north == south and east == west for north, east, south, west in payoffs)
    assert any(north != east for north, east, _, _ in payoffs)


@pytest.mark.parametrize("text", ["cribbage", "hearts", "oh_hell(players=4)", "tiny_bridge_2p"])
def test_other_games_have_no_sides(text):
    assert game(text).sides == ()
