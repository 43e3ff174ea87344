"""One of TextArena's games in progress."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple, Self

from arena.games.base import Action, OpenActions, Sides, State
from arena.games.chance import Chance
from arena.games.textarena.snapshot import GAME, Snapshot

EMPTY_TEXT = ""
"""The default action. In most games it is an invalid move."""
WIN, DRAW, LOSS = 1, 0, -1
_IN_BRACKETS = re.compile(r"\[[^\[\]\n]{1,60}\]")
_MESSAGES_SEARCHED = 2
_TRIES_FOR_A_MESSAGE = 6
_LONG_GAP = re.compile(r"([\s.]{8})[\s.]+([\s.]{8})")
"""A long run of spaces or dots, with its two ends as groups.

Some games search a move with a pattern that would take many seconds over such a run.
"""
_LONGEST_TURN = 200
"""The most moves that a seat may make in a row. A move that makes the game send a rival several
messages counts once for each."""


class PlayedMove(NamedTuple):
    """A move that has been played, and what came of it."""

    seat: int
    text: str
    why_invalid: str
    game_messages: Sequence[str]


class TextArenaState(State):
    """A TextArena game in progress. Any text is legal, and the game says whether it is valid.

    Attributes:
        moves: Every move so far.
        cut_off: Why the arena has ended the game. Empty unless it has.
    """

    def __init__(
        self, snapshot: Snapshot, sides: Sides, most_moves: int, longest_move: int
    ) -> None:
        self.snapshot = snapshot
        self._sides = sides
        self.moves: tuple[PlayedMove, ...] = ()
        self.cut_off = ""
        self._most_moves = most_moves
        self._moves_counted = 0
        """The moves that count toward `most_moves`. Invalid moves that the game forgave do not,
        since a seat could use them to force a draw."""
        self._turn_length = 0
        """How much of _LONGEST_TURN the seat to move has used."""
        self._longest_move = longest_move
        self._seats_out: tuple[int, ...] = ()
        """The seats that lose if the game is cut off, as for too many invalid moves. They are in
        the order in which they were put out."""
        self._tried: dict[str, Snapshot] = {}
        """What follows each text that has been tried in this turn, so that none is played twice."""

    def current_player(self) -> int:
        return self.snapshot.seat

    def legal_actions(self) -> OpenActions:
        return OpenActions(
            EMPTY_TEXT,
            draw=self._draw,
            why_illegal=self._why_illegal,
            why_invalid=self._why_invalid,
        )

    def apply(self, action: Action) -> None:
        seat = self.snapshot.seat
        try:
            self.snapshot = self._after(action)
        except Exception as error:
            # This is the default action, since `_why_illegal` has tried any other. Raising here
            # would let a bot void the match, so the seat loses instead.
            self.moves += (PlayedMove(seat, action, why_invalid="", game_messages=()),)
            self._put_out(seat)
            self.cut_off = f"The game failed at Player {seat}'s move ({type(error).__name__})."
            return
        self._tried = {}
        snapshot = self.snapshot
        self.moves += (PlayedMove(seat, action, snapshot.why_invalid, snapshot.game_messages),)
        if snapshot.is_unforgiven:
            self._put_out(seat)
        if snapshot.is_unforgiven or not snapshot.why_invalid:
            self._moves_counted += 1
        if snapshot.done:
            return
        self._turn_length += max(1, snapshot.messages_to_a_rival)
        if self._turn_length > _LONGEST_TURN:
            self._put_out(seat)
        self.cut_off = self._why_cut_off(mover=seat)
        if snapshot.seat != seat:
            self._turn_length = 0

    def is_terminal(self) -> bool:
        return self.snapshot.done or bool(self.cut_off)

    def view(self, seat: int) -> Mapping[str, Any]:
        return {"observation": self.snapshot.observations[seat]}

    def payoffs(self) -> Sequence[float]:
        """Return TextArena's rewards. If it gave none, the seats that are out lose."""
        seats = range(len(self.snapshot.observations))
        rewards = self.snapshot.env.state.rewards or {}
        if self.snapshot.done and all(seat in rewards for seat in seats):
            return [rewards[seat] for seat in seats]
        if not self._seats_out:
            return [DRAW for _ in seats]
        last_out = self._seats_out[-1]
        losers = next((side for side in self._sides if last_out in side), self._seats_out)
        return [LOSS if seat in losers else WIN for seat in seats]

    def ending(self) -> str:
        """Return why the game is over, in TextArena's words or the arena's."""
        return self.cut_off or str(self.snapshot.env.state.game_info[0].get("reason", ""))

    def record(self) -> Mapping[str, Any]:
        return {"moves": [[move.seat, move.text] for move in self.moves], "ending": self.ending()}

    def position(self) -> str:
        return f"move {len(self.moves) + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        parts = self.snapshot.game_messages
        with suppress(Exception):
            parts = [self.snapshot.drawing()]
        if self.is_terminal():
            parts = [*parts, self.ending()]
        return "\n\n".join([*parts, show_players(names)])

    def copy(self) -> Self:
        return copy(self)

    def _after(self, text: str) -> Snapshot:
        """Return what would follow if the seat to move said `text`."""
        if text not in self._tried:
            # Keep the end: a model gives its reasons first, and its move last.
            shortened = _LONG_GAP.sub(r"\1\2", text[-self._longest_move :])
            self._tried[text] = self.snapshot.after(shortened)
        return self._tried[text]

    def _why_illegal(self, action: Action) -> str:
        if not isinstance(action, str):
            return "A move in TextArena's games is text."
        if action == EMPTY_TEXT:
            return ""
        try:
            self._after(action)
        except Exception as error:
            return f"TextArena's game fails on it ({type(error).__name__})."
        return ""

    def _why_invalid(self, action: Action) -> str:
        try:
            return self._after(action).why_invalid
        except Exception:  # It is the default action, and `apply` deals with that.
            return ""

    def _draw(self, chance: Chance) -> str:
        """Return a valid move from among those that the game has shown in brackets, if any is.

        TextArena has no list of moves, but most games name some in their latest messages, or give
        examples in their first.
        """
        with_brackets = [
            message.text
            for message in self.snapshot.messages[self.snapshot.seat]
            if message.sender == GAME and "[" in message.text
        ]
        first, later = with_brackets[:1], with_brackets[1:]
        for searched in [*reversed(later[-_MESSAGES_SEARCHED:]), *first]:
            texts = list(dict.fromkeys(_IN_BRACKETS.findall(searched)))
            for _ in range(min(len(texts), _TRIES_FOR_A_MESSAGE)):
                text: str = texts.pop(chance.below(len(texts)))
                if not self._why_illegal(text) and not self._why_invalid(text):
                    return text
        return EMPTY_TEXT

    def _put_out(self, seat: int) -> None:
        self._seats_out = (*(other for other in self._seats_out if other != seat), seat)

    def _why_cut_off(self, mover: int) -> str:
        """Return why the game must end though TextArena would go on, or "" if it need not."""
        if self._turn_length > _LONGEST_TURN:
            return f"Player {mover} is out for dragging its turn out."
        if len(self._seats_out) >= len(self.snapshot.observations) - 1:
            return "All players but one are out for their invalid moves."
        if self.snapshot.is_unforgiven and self.snapshot.seat == mover:
            return f"Player {mover} is out for its invalid moves, and the game goes no further."
        if self._moves_counted >= self._most_moves:
            return f"The game has not ended after {self._most_moves:,} moves."
        return ""


def show_players(names: Sequence[str]) -> str:
    """Return a line that says which bot TextArena means by each "Player N"."""
    return ", ".join(f"Player {seat}: {name}" for seat, name in enumerate(names))
