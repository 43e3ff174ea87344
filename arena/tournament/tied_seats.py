"""Notices seats that always tie, which are likely to be partners that the game does not declare."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import ceil

from arena.store.tournament import StoredTournament

_MOST_MATCHES = 50
"""How many matches are looked at. They are spread over the tournament, whose bots may change."""
_GAMES_IF_ALL_TIE = 16
"""The fewest games to go by, if every seat ties with another."""
_GAMES_IF_SOME_TIE = 100
"""The fewest if only some do, which is likelier to be luck."""

Groups = tuple[tuple[int, ...], ...]


def tied_seats(stored: StoredTournament) -> Groups:
    """The seats in groups that tie in the tournament's games. Empty if the game has sides."""
    game = stored.plan.game
    if game.sides:
        return ()
    return groups_that_tie(_payoffs(stored), game.players)


def _payoffs(stored: StoredTournament) -> Iterator[Sequence[float]]:
    matches = stored.match_numbers()
    step = max(1, ceil(len(matches) / _MOST_MATCHES))
    for match in matches[::-step]:
        for played in stored.games(match):
            yield played.played_out or played.payoffs


def groups_that_tie(games: Iterable[Sequence[float]], players: int) -> Groups:
    """All the seats, grouped so that those of a group have the same payoff in each of the games.

    It is empty if no seats tie, or if it is too early to say. Seats whose payoff never varies, such
    as two that never win, are no sign of a partnership.
    """
    groups = [list(range(players))]
    seen = []
    for payoffs in games:
        seen.append(payoffs)
        parts = defaultdict(list)
        for number, group in enumerate(groups):
            for seat in group:
                parts[number, payoffs[seat]].append(seat)
        groups = list(parts.values())
        if len(groups) == players:
            return ()
    tying = [
        group
        for group in groups
        if len(group) > 1 and len({payoffs[group[0]] for payoffs in seen}) > 1
    ]
    needed = _GAMES_IF_ALL_TIE if tying == groups else _GAMES_IF_SOME_TIE
    return tuple(sorted(map(tuple, groups))) if tying and len(seen) >= needed else ()
