"""Shows a stored game step by step, with each position drawn as text."""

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
_MAX_POSITION = 20_000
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
    """After the step."""


def spectate(
    game: Game, board: Chance, played: Played, names: Sequence[str], keep: Collection[int] = ()
) -> list[Step]:
    """Every step, up to MAX_STEPS or MAX_TEXT characters.

    Past that come only the last step and those whose `move` is in `keep`, such as a fault's.
    A gap shows as a `move` above the step before's `move + len(seats)`.
    """
    steps: list[Step] = []
    size = events_seen = 0

    def watch(applied: Applied, stepper: Stepper) -> None:
        nonlocal size, events_seen
        events = stepper.state.events()
        news, events_seen = events[events_seen:], len(events)
        full = len(steps) >= MAX_STEPS or size >= MAX_TEXT
        if full and stepper.legal and applied.move not in keep:
            return
        actions = tuple(map(_show_action, applied.actions.values()))
        position = show_position(stepper, names, news)
        seats = tuple(map(int, applied.actions))
        steps.append(Step(applied.move, seats, actions, applied.opening, position))
        size += len(position) + sum(map(len, actions))

    rerun(game, board, played, watch)
    return steps


def show_position(
    stepper: Stepper, names: Sequence[str], news: Sequence[Mapping[str, Any]] = ()
) -> str:
    """The game's own drawing. Failing that, the `news`, then the movers' views or the payoffs."""
    game, state = stepper.game, stepper.state
    text = state.show_position(names)
    if text is None:
        parts = [game.show_event(event, names) for event in as_sent(news)]
        for seat in stepper.legal:
            view = game.show_view(as_sent(state.view(seat)), names)
            parts.append(f"{names[seat]} is to move, and sees:\n{view}")
        if not stepper.legal:
            parts.append("Payoffs: " + ", ".join(map("{} {:+g}".format, names, stepper.payoffs())))
        text = "\n\n".join(parts)
    return _clip(text, _MAX_POSITION)


def _show_action(action: Action) -> str:
    text = action if isinstance(action, str) else json.dumps(as_sent(action), ensure_ascii=False)
    return _clip(text, _MAX_ACTION)


def _clip(text: str, size: int) -> str:
    text = printable(text[: size + 1])
    return text if len(text) <= size else text[: size - 3] + "..."
