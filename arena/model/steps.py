"""A stored game as spectators see it: one step at a time, within bounds on size."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from arena.text import printable

MAX_STEPS = 2000
MAX_TEXT = 4_000_000
MAX_PICTURES = 12_000_000
"""The characters of all of a game's pictures. Later steps have only their text."""
MAX_PICTURE = 200_000
_MAX_POSITION = 20_000
_MAX_ACTION = 300


@dataclass(frozen=True)
class Step:
    """One seat's move, or the moves that several made at once, and the position after it.

    A game's first position is a Step too, with no seats and no actions.
    """

    move: int
    """How many actions came before it, as `FaultRecord.move` counts them."""
    seats: tuple[int, ...]
    actions: tuple[str, ...]
    """In the order of `seats`."""
    opening: bool
    position: str
    """The game after the step, as text."""
    picture: str | None = None
    """The same as SVG, if the game draws. It is only ever shown as an image."""
    dropped_out: tuple[int, ...] = ()
    """The seats that this step put out of the game, by its rules."""
    remarks: str = ""
    """What the game says of the step, which anyone may read."""
    defaults: tuple[int, ...] = ()
    """The seats whose action is the default one, whether or not their bot chose it."""
    number: int | None = None
    """Its number in the whole game, from 1. `PageOfSteps` sets it, since it leaves steps out."""

    def tidied(self) -> "Step":
        """The step with its texts printable and of bounded length, and no outsize picture."""
        picture = None
        if self.picture and len(self.picture) <= MAX_PICTURE:
            picture = self.picture.encode(errors="replace").decode()  # Without lone surrogates.
        return replace(
            self,
            actions=tuple(_clip(action, _MAX_ACTION) for action in self.actions),
            position=_clip(self.position, _MAX_POSITION),
            picture=picture,
            remarks=_clip(self.remarks, _MAX_POSITION),
        )


class Asked(NamedTuple):
    """A seat's turn to choose, in a stored game. The fields are described in `Decision`."""

    number: int
    """That of its step in the whole game, from 1."""
    step: Step
    """It may lack its actions, its position and its picture."""
    seat: int
    view: Any
    events: Any
    legal: Any
    open: bool
    action: Any


class PageOfSteps:
    """Gathers as many of a game's steps as a page should carry, and tidies them.

    That is every step up to MAX_STEPS or MAX_TEXT characters. Past that come only the last step
    and those whose `move` is in `keep`, such as a fault's. Steps were left out wherever a `move`
    is more than the previous step's `move + len(seats)`.
    """

    def __init__(self, keep: Collection[int] = ()) -> None:
        self.steps: list[Step] = []
        self._keep = keep
        self._text_size = 0
        self._picture_size = 0
        self._number = 0

    def wants(self, move: int, is_last: bool) -> bool:
        """Whether the step at that move is to be added. Ask once for each, before making it."""
        self._number += 1
        has_room = len(self.steps) < MAX_STEPS and self._text_size < MAX_TEXT
        return has_room or is_last or move in self._keep

    def add(self, step: Step) -> None:
        step = replace(step.tidied(), number=self._number)
        if self._picture_size >= MAX_PICTURES:
            step = replace(step, picture=None)
        self.steps.append(step)
        self._text_size += len(step.position) + len(step.remarks) + sum(map(len, step.actions))
        self._picture_size += len(step.picture or "")


def _clip(text: str, size: int) -> str:
    text = printable(text[: size + 1])
    return text if len(text) <= size else text[: size - len("...")] + "..."
