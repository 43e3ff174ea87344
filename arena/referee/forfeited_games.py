"""What a forfeited game pays, where a forfeit costs only its game.

Default actions finish the game, and may do better than the bot would have. So that quitting gains
nothing, the game counts as the worst that is known to be possible.
"""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose

from arena.model.match import Played

_BELOW_THE_REST = 1
"""How far a forfeit is put below a seat with which it would otherwise tie for last."""


def count_forfeits(games: Sequence[Played], lowest_possible: float | None) -> list[Played]:
    """A match's games, with the payoffs that count. `lowest_possible` is the game's, if it says.

    A seat that forfeited gets the lowest payoff of any seat in any of these games, and is last in
    its own. If every game pays the same sum, the other seats share what it loses by that. If not,
    its quitting may have cost them too, so it trails the winner by the match's widest gap or more.
    """
    if not any(game.forfeited for game in games):
        return list(games)
    lowest = min(min(game.payoffs) for game in games)
    if lowest_possible is not None:
        lowest = min(lowest, lowest_possible)
    total = sum(games[0].payoffs)
    is_constant_sum = all(isclose(sum(game.payoffs), total, abs_tol=1e-9) for game in games)
    widest_gap = max(max(game.payoffs) - min(game.payoffs) for game in games)

    counted = []
    for game in games:
        if game.forfeited:
            if is_constant_sum:
                payoffs = _with_losses_shared(game, lowest)
            else:
                payoffs = _with_gap(game, lowest, widest_gap)
            game = replace(game, payoffs=payoffs, played_out=game.payoffs)
        counted.append(game)
    return counted


def _with_losses_shared(game: Played, lowest: float) -> tuple[float, ...]:
    others = _payoffs_of_the_others(game)
    if not others:
        return _payoffs(game, forfeit=lowest)
    forfeited_total = sum(game.payoffs[seat] for seat in game.forfeited)

    def share(forfeit: float) -> float:
        return (forfeited_total - forfeit * len(game.forfeited)) / len(others)

    if min(others) + share(lowest) <= lowest:
        lowest -= _BELOW_THE_REST
    return _payoffs(game, forfeit=lowest, bonus=share(lowest))


def _with_gap(game: Played, lowest: float, gap: float) -> tuple[float, ...]:
    if others := _payoffs_of_the_others(game):
        lowest = min(lowest, max(others) - gap)
        if min(others) <= lowest:
            lowest -= _BELOW_THE_REST
    return _payoffs(game, forfeit=lowest)


def _payoffs_of_the_others(game: Played) -> list[float]:
    return [payoff for seat, payoff in enumerate(game.payoffs) if seat not in game.forfeited]


def _payoffs(game: Played, forfeit: float, bonus: float = 0) -> tuple[float, ...]:
    """By seat: `forfeit` for each that forfeited, and its own payoff plus `bonus` for the rest."""
    return tuple(
        forfeit if seat in game.forfeited else payoff + bonus
        for seat, payoff in enumerate(game.payoffs)
    )
