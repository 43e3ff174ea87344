"""Shows a stored game step by step, drawn as text."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.games import Action, Chance, Game
from arena.games.stepper import Stepper
from arena.model.match import Played
from arena.referee.rerun import Applied, rerun
from arena.text import printable
from protocol.codec import as_sent

MAX_STEPS = 2000
MAX_TEXT = 1_000_000
_MAX_DRAWING = 20_000
_MAX_ACTION = 300


@dataclass(frozen=True)
class Step:
    """One seat's move, or the moves that several made at once. All its text is printable."""

    move: int
    """How many actions came before it, as `FaultRecord.move` counts them."""
    seats: tuple[int, ...]
    actions: tuple[str, ...]
    """In the order of `seats`."""
    opening: bool
    position: str
    """A drawing of the game after the step."""


def spectate(
    game: Game, board: Chance, played: Played, names: Sequence[str], keep: Collection[int] = ()
) -> list[Step]:
    """Every step of a stored game, up to MAX_STEPS or MAX_TEXT characters.

    Past that come only the last step and those whose `move` is in `keep`, such as a fault's.
    Steps were left out wherever a `move` is more than the previous step's `move + len(seats)`.
    """
    steps: list[Step] = []
    size = events_seen = 0

    def watch(applied: Applied, stepper: Stepper) -> None:
        nonlocal size, events_seen
        events = stepper.state.events()
        news = events[events_seen:]
        events_seen = len(events)
        full = len(steps) >= MAX_STEPS or size >= MAX_TEXT
        if full and stepper.legal and applied.move not in keep:
            return
        actions = tuple(map(_show_action, applied.actions.values()))
        drawing = show_position(stepper, names, news)
        steps.append(
            Step(
                move=applied.move,
                seats=tuple(map(int, applied.actions)),
                actions=actions,
                opening=applied.opening,
                position=drawing,
            )
        )
        size += len(drawing) + sum(map(len, actions))

    rerun(game, board, played, watch)
    return steps


def show_position(
    stepper: Stepper, names: Sequence[str], news: Sequence[Mapping[str, Any]] = ()
) -> str:
    """Draw the game as it stands, in text.

    If the game has no drawing of its own, this shows the events in `news`, and then either the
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
    return _clip(text, _MAX_DRAWING)


def _show_action(action: Action) -> str:
    text = action if isinstance(action, str) else json.dumps(as_sent(action), ensure_ascii=False)
    return _clip(text, _MAX_ACTION)


def _clip(text: str, size: int) -> str:
    text = printable(text[: size + 1])
    return text if len(text) <= size else text[: size - len("...")] + "..."
