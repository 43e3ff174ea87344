"""Tells a stored game as text, for `arena replay`."""

from arena.api.reading.replay_interface import Replay
from arena.model.steps import Step
from arena.text import printable


def replay_text(replay: Replay) -> str:
    """The whole game as text: who sat where, what was played, and the result."""
    names, played = replay.names, replay.played
    steps: list[Step] = []
    replay.walk(take=steps.append, wants=lambda move, is_last: True)
    moves = [
        f"{names[seat]}: {action}"
        for step in steps
        for seat, action in zip(step.seats, step.actions, strict=True)
    ]
    body = replay.own_text() or "\n".join(
        f"{number:>3}. {move}{'  (opening)' if number <= replay.opening else ''}"
        for number, move in enumerate(moves, 1)
    )
    heading = f"Match {replay.line.match + 1}, leg {played.leg + 1}, board {played.board + 1}"
    heading += "\nSeats: " + ", ".join(f"{seat} {name}" for seat, name in enumerate(names))
    if replay.opening:
        drawn = ", ".join(moves[: replay.opening])
        heading += f"\nOpening, played at random and not by the bots: {drawn}"
    result = ", ".join(
        f"{name} {payoff:+g}" for name, payoff in zip(names, played.payoffs, strict=True)
    )
    for seat in played.forfeited:
        result += f"\n{names[seat]} forfeited this game, and so is last in it."
    return printable(f"{heading}\n\n{body}\n\nResult: {result}")
