"""Says how a stored game ended, in the same words for the browser and for `arena replay`."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from arena.api.reading.replay_interface import Replay
from arena.model.match import Played, Scoreline
from arena.reports.layouts import signed


class _Finisher(NamedTuple):
    """One bot in one game. If it filled a side, its payoff is the mean of its seats'."""

    name: str
    seats: tuple[int, ...]
    payoff: float
    forfeited: bool
    """Whether it is last for a forfeit, of this game or of its whole match."""


def result_text(replay: Replay) -> str:
    """A few lines: who won, the payoffs in order with their unit, and who forfeited."""
    game = replay.stored.plan.game
    finishers = _finishers(replay)
    payoffs = ", ".join(
        f"{each.name} {show_payoff(each.payoff)}{' (forfeit)' if each.forfeited else ''}"
        for each in finishers
    )
    lines = [_who_won(finishers, game.sides)]
    if game.units == 1:
        lines.append(f"Result: {payoffs}, per {game.unit}.")
    else:
        means = ", ".join(f"{each.name} {signed(each.payoff / game.units)}" for each in finishers)
        lines += [f"Result: {payoffs}, in all.", f"That is {means}, per {game.unit}."]
    for each in finishers:
        if each.seats[0] in replay.played.forfeited:
            lines.append(f"{each.name} forfeited this game, and so is last in it.")
            lines += _replaced_payoff(replay.played, each)
        elif each.forfeited:
            lines.append(f"{each.name} forfeited this match, and so is last in all its games.")
    return "\n".join(lines)


def _replaced_payoff(played: Played, forfeiter: _Finisher) -> list[str]:
    """Lines that say why the payoff of a forfeited game is not the one that was played out."""
    played_out = played.played_out or played.payoffs
    own = fmean(played_out[seat] for seat in forfeiter.seats)
    if own == forfeiter.payoff:
        return []
    lines = [
        f"So that quitting gains nothing, its {show_payoff(own)} is replaced by"
        f" {show_payoff(forfeiter.payoff)}, the worst that is known to be possible."
    ]
    others = [seat for seat in range(len(played_out)) if seat not in played.forfeited]
    if any(played_out[seat] != played.payoffs[seat] for seat in others):
        lines.append("The other seats' payoffs change to match.")
    return lines


def is_placed_last(line: Scoreline, played: Played, seat: int) -> bool:
    """Whether the seat is last for a forfeit, of this game or of its whole match."""
    return line.forfeited[played.positions[seat]] or seat in played.forfeited


def show_payoff(payoff: float) -> str:
    """A whole game's payoff with its sign, and with decimals only if it has any."""
    text = f"{payoff:+z.4f}".rstrip("0").rstrip(".")
    return "0" if text == "+0" else text


def _finishers(replay: Replay) -> list[_Finisher]:
    """The game's bots, best first. Those that forfeited come after the others."""
    played = replay.played
    finishers = []
    for position in dict.fromkeys(played.positions):
        seats = tuple(seat for seat, sitter in enumerate(played.positions) if sitter == position)
        finishers.append(
            _Finisher(
                name=replay.names[seats[0]],
                seats=seats,
                payoff=fmean(played.payoffs[seat] for seat in seats),
                forfeited=is_placed_last(replay.line, played, seats[0]),
            )
        )
    return sorted(finishers, key=lambda each: (each.forfeited, -each.payoff))


def _who_won(finishers: Sequence[_Finisher], sides: Sequence[Sequence[int]]) -> str:
    standing = [each for each in finishers if not each.forfeited]
    if not standing:
        return "Nobody wins: every bot forfeited."
    winners = [each for each in standing if each.payoff == standing[0].payoff]
    names = _listed([each.name for each in winners])
    seats = sorted(seat for each in winners for seat in each.seats)
    was_outscored = any(each.payoff >= winners[0].payoff for each in finishers[len(standing) :])
    how = " by forfeit" if was_outscored else ""
    if len(winners) == 1:
        if len(seats) > 1:
            return f"{names} wins{how}, with the side of seats {_listed(list(map(str, seats)))}."
        return f"{names} wins{how}."
    if seats in [sorted(side) for side in sides]:
        return f"{names} win{how}, as partners."
    if len(winners) == len(finishers):
        return "It is a draw."
    return f"{names} share the win{how}."


def _listed(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
