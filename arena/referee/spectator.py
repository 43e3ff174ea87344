"""Shows a stored game step by step, as text and in pictures."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from arena.games import Action, Chance, Game, State
from arena.games.stepper import Stepper
from arena.model.match import Played
from arena.model.steps import Step
from arena.referee.rerun import Applied, rerun
from protocol.codec import as_sent


def first_step(game: Game, board: Chance, names: Sequence[str]) -> Step:
    """The position before any move."""
    stepper = Stepper(game, board)
    return Step(
        move=0,
        seats=(),
        actions=(),
        opening=False,
        position=show_position(stepper, names),
        picture=_picture(stepper.state, names),
    )


def spectate(
    game: Game,
    board: Chance,
    played: Played,
    names: Sequence[str],
    take: Callable[[Step], None],
    wants: Callable[[int, bool], bool],
) -> None:
    """Play a stored game again, and pass `take` each step for which `wants(move, is_last)`."""
    events_seen = 0

    def watch(applied: Applied, stepper: Stepper) -> None:
        nonlocal events_seen
        events = stepper.state.events()
        news = events[events_seen:]
        events_seen = len(events)
        if wants(applied.move, not stepper.legal):
            take(
                Step(
                    move=applied.move,
                    seats=tuple(map(int, applied.actions)),
                    actions=tuple(map(show_action, applied.actions.values())),
                    opening=applied.opening,
                    position=show_position(stepper, names, news),
                    picture=_picture(stepper.state, names),
                )
            )

    rerun(game, board, played, watch)


def show_position(
    stepper: Stepper, names: Sequence[str], news: Sequence[Mapping[str, Any]] = ()
) -> str:
    """Show the game as it stands, in text.

    If the game has no text of its own, this shows the events in `news`, and then either the
    views of those who are to move or the payoffs.
    """
    game, state = stepper.game, stepper.state
    text = state.show_position(names)
    if text is None:
        parts = [game.show_event(event, names) for event in as_sent(news)]
        for seat in stepper.legal:
            view = game.show_view(as_sent(state.view(seat)), names)
            parts.append(f"{names[seat]} is to move, and sees:\n{view}")
        if not stepper.legal:
            payoffs = zip(names, stepper.payoffs(), strict=False)
            parts.append("Payoffs: " + ", ".join(f"{name} {payoff:+g}" for name, payoff in payoffs))
        text = "\n\n".join(parts)
    return text


def show_action(action: Action) -> str:
    return action if isinstance(action, str) else json.dumps(as_sent(action), ensure_ascii=False)


def _picture(state: State, names: Sequence[str]) -> str | None:
    """The game's picture of the state. A fault in the drawing costs only that picture."""
    try:
        picture = state.draw(names)
    except Exception:
        return None
    return picture if isinstance(picture, str) else None
