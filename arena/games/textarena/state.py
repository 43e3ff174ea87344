"""One of TextArena's games in progress."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple, Self

from arena.games.base import Action, OpenActions, Sides, State
from arena.games.chance import Chance
from arena.games.textarena.episode import GAME, Episode

SILENCE = ""
"""The default action. In most games it is an invalid move."""
WIN, DRAW, LOSS = 1, 0, -1
_IN_BRACKETS = re.compile(r"\[[^\[\]\n]{1,60}\]")
_MESSAGES_SEARCHED = 2
_TRIES_FOR_A_MESSAGE = 6


class Said(NamedTuple):
    """A move that has been played, and what came of it."""

    seat: int
    text: str
    why_invalid: str
    told: Sequence[str]


class TextArenaState(State):
    """A TextArena game in progress. Any text is legal, and the game says whether it is valid.

    Attributes:
        moves: Every move so far.
        cut_off: Why the arena has ended the game. Empty unless it has.
    """

    def __init__(self, episode: Episode, sides: Sides, most_moves: int, longest_move: int) -> None:
        self.episode = episode
        self._sides = sides
        self.moves: tuple[Said, ...] = ()
        self.cut_off = ""
        self._most_moves = most_moves
        self._longest_move = longest_move
        self._thrown_out: tuple[int, ...] = ()
        """The seats that have made too many invalid moves, with the latest to do so last."""
        self._tried: dict[str, Episode] = {}
        """What follows each text that has been tried in this turn, so that none is played twice."""

    def current_player(self) -> int:
        return self.episode.seat

    def legal_actions(self) -> OpenActions:
        return OpenActions(
            SILENCE, draw=self._draw, why_illegal=self._why_illegal, why_invalid=self._why_invalid
        )

    def apply(self, action: Action) -> None:
        seat = self.episode.seat
        try:
            self.episode = self._after(action)
        except Exception as error:
            # Only the default action gets here untried. An error would let a bot void the match.
            self.moves += (Said(seat, action, why_invalid="", told=()),)
            self._throw_out(seat)
            self.cut_off = f"The game failed at Player {seat}'s move ({type(error).__name__})."
            return
        self._tried = {}
        episode = self.episode
        self.moves += (Said(seat, action, episode.why_invalid, episode.told),)
        if episode.is_one_too_many:
            self._throw_out(seat)
        if not episode.done:
            self.cut_off = self._why_cut_off(mover=seat)

    def is_terminal(self) -> bool:
        return self.episode.done or bool(self.cut_off)

    def view(self, seat: int) -> Mapping[str, Any]:
        return {"observation": self.episode.observations[seat]}

    def payoffs(self) -> Sequence[float]:
        """Return TextArena's rewards. If it gave none, the seats that it has thrown out lose."""
        seats = range(len(self.episode.observations))
        rewards = self.episode.env.state.rewards or {}
        if self.episode.done and all(seat in rewards for seat in seats):
            return [rewards[seat] for seat in seats]
        if not self._thrown_out:
            return [DRAW for _ in seats]
        last_out = self._thrown_out[-1]
        losers = next((side for side in self._sides if last_out in side), self._thrown_out)
        return [LOSS if seat in losers else WIN for seat in seats]

    def ending(self) -> str:
        """Return why the game is over, in TextArena's words or the arena's."""
        return self.cut_off or str(self.episode.env.state.game_info[0].get("reason", ""))

    def record(self) -> Mapping[str, Any]:
        return {"moves": [[said.seat, said.text] for said in self.moves], "ending": self.ending()}

    def position(self) -> str:
        return f"move {len(self.moves) + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        parts = self.episode.told
        with suppress(Exception):
            parts = [self.episode.drawing()]
        if self.is_terminal():
            parts = [*parts, self.ending()]
        return "\n\n".join([*parts, show_players(names)])

    def copy(self) -> Self:
        return copy(self)

    def _after(self, text: str) -> Episode:
        """Return what would follow if the seat to move said `text`."""
        if text not in self._tried:
            # Keep the end, as TextArena's own limit does, since a move follows its reasons.
            self._tried[text] = self.episode.after(text[-self._longest_move :])
        return self._tried[text]

    def _why_illegal(self, action: Action) -> str:
        if not isinstance(action, str):
            return "A move in TextArena's games is text."
        if action == SILENCE:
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
            for message in self.episode.messages[self.episode.seat]
            if message.sender == GAME and "[" in message.text
        ]
        first, later = with_brackets[:1], with_brackets[1:]
        for searched in [*reversed(later[-_MESSAGES_SEARCHED:]), *first]:
            texts = list(dict.fromkeys(_IN_BRACKETS.findall(searched)))
            for _ in range(min(len(texts), _TRIES_FOR_A_MESSAGE)):
                text: str = texts.pop(chance.below(len(texts)))
                if not self._why_illegal(text) and not self._why_invalid(text):
                    return text
        return SILENCE

    def _throw_out(self, seat: int) -> None:
        self._thrown_out = (*(other for other in self._thrown_out if other != seat), seat)

    def _why_cut_off(self, mover: int) -> str:
        """Return why the game must end though TextArena would go on, or "" if it need not."""
        if len(self._thrown_out) >= len(self.episode.observations) - 1:
            return "All players but one are out for their invalid moves."
        if self.episode.is_one_too_many and self.episode.seat == mover:
            return f"Player {mover} is out for its invalid moves, and the game goes no further."
        if len(self.moves) >= self._most_moves:
            return f"The game has not ended after {self._most_moves:,} moves."
        return ""


def show_players(names: Sequence[str]) -> str:
    """Return a line that says which bot TextArena means by each "Player N"."""
    return ", ".join(f"Player {seat}: {name}" for seat, name in enumerate(names))
