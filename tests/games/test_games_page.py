"""The game that docs/games.md builds is sound, and plays as the page says."""

import re

import pytest

from arena.games import Chance, Game, State, catalog
from arena.games.conformance import check_game
from arena.referee.in_process import play_local
from protocol import Bot
from sample_bots.random import Random
from tests.pages import DOCS, blocks

PAGE = (DOCS / "games.md").read_text(encoding="utf-8")
Standoff = catalog.from_source(blocks("games.md", "python")[0], "mygame.py")


@pytest.mark.parametrize("players", [None, 2, 20])
def test_it_conforms(players):
    check_game(Standoff(players))


def test_the_highest_card_that_stayed_takes_the_stakes():
    state = Standoff(3, {"rounds": "1"}).new_state(Chance(0))
    cards = [state.view(seat)["card"] for seat in range(3)]
    low, middle, high = sorted(range(3), key=cards.__getitem__)
    for seat in range(3):
        state.apply("fold" if seat == high else "stay")
    assert state.is_terminal()
    assert [state.payoffs()[seat] for seat in (low, middle, high)] == [-3, 4, -1]


def test_a_bot_that_reads_its_view_beats_random():
    class Choosy(Bot):
        def act(self, turn):
            return "stay" if turn.view["card"] > 10 else "fold"

    payoffs = play_local(Standoff(3, {"rounds": 300}), [Random, Choosy, Random]).payoffs()
    assert sum(payoffs) == 0
    assert payoffs[1] > 100


@pytest.mark.parametrize("interface", [Game, State])
def test_the_page_names_every_part_of_the_interface(interface):
    parts = [name for name in vars(interface) if not name.startswith("_")]
    assert [name for name in parts if not re.search(rf"(`|def ){name}\b", PAGE)] == []
