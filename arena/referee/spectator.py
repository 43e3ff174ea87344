"""Shows a stored game step by step, as text and in pictures."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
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
) -> State:
    """Play a stored game again, and return its final state.

    `take` is passed each step for which `wants(move, is_last)`.
    """
    events_seen = 0
    out_so_far: set[int] = set()

    def watch(applied: Applied, stepper: Stepper) -> None:
        nonlocal events_seen
        events = stepper.state.events()
        news = events[events_seen:]
        events_seen = len(events)
        step = _bare_step(applied, stepper.state, out_so_far)
        if wants(applied.move, not stepper.legal):
            position = show_position(stepper, names, news)
            take(replace(step, position=position, picture=_picture(stepper.state, names)))

    state, _ = rerun(game, board, played, watch)
    return state


def outline(game: Game, board: Chance, played: Played) -> tuple[State, list[Step]]:
    """Play a stored game again. Return its final state, and its steps without their positions."""
    steps: list[Step] = []
    out_so_far: set[int] = set()

    def watch(applied: Applied, stepper: Stepper) -> None:
        steps.append(_bare_step(applied, stepper.state, out_so_far))

    state, _ = rerun(game, board, played, watch)
    return state, steps


def _bare_step(applied: Applied, state: State, out_so_far: set[int]) -> Step:
    """The step that led to `state`, with no position. Adds those who drop out to `out_so_far`."""
    dropped_out = tuple(int(seat) for seat in state.dropped_out() if seat not in out_so_far)
    out_so_far.update(dropped_out)
    return Step(
        move=applied.move,
        seats=tuple(map(int, applied.actions)),
        actions=tuple(map(_show_action, applied.actions.values())),
        opening=applied.opening,
        position="",
        dropped_out=dropped_out,
        defaults=tuple(map(int, applied.defaults)),
    )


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


def _show_action(action: Action) -> str:
    return action if isinstance(action, str) else json.dumps(as_sent(action), ensure_ascii=False)


def _picture(state: State, names: Sequence[str]) -> str | None:
    """The game's picture of the state. A fault in the drawing costs only that picture."""
    try:
        picture = state.draw(names)
    except Exception:
        return None
    return picture if isinstance(picture, str) else None
