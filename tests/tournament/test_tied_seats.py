"""When seats that tie are taken for partners."""

import random

from arena.tournament.tied_seats import groups_that_tie


def test_partners_are_noticed_after_a_few_games():
    games = [(lead, -lead, lead, -lead) for lead in range(16)]
    assert groups_that_tie(games, 4) == ((0, 2), (1, 3))
    assert groups_that_tie(games[:15], 4) == ()
    assert groups_that_tie([*games, (1, 0, 0, 0), (0, 1, 0, 0)], 4) == ()


def test_seats_that_never_win_are_not_partners():
    games = [(1, 0, 0, 0), (0, 1, 0, 0)] * 100
    assert groups_that_tie(games, 4) == ()


def test_games_with_one_winner_at_random_are_never_taken_for_partnerships():
    chance = random.Random(1)
    for players in (2, 3, 4, 8):
        for _ in range(200):
            winners = [chance.randrange(players) for _ in range(100)]
            games = [[int(seat == winner) for seat in range(players)] for winner in winners]
            assert groups_that_tie(games[:16], players) == groups_that_tie(games, players) == ()
