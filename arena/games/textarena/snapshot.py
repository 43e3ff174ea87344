"""One moment of a TextArena game, from which a move leads to another without changing it."""

import random
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy, deepcopy
from typing import Any, NamedTuple, Self

from arena.games.global_random import seeded_globally
from arena.games.textarena.environment import Environment

GAME = -1
"""The sender of the game's own messages."""
_TAG_OF_GAME_MESSAGES = "[GAME]"
"""An observation has this before each of the game's own messages."""
_DEATH_BY_INVALID_MOVE = {
    "textarena.envs.Snake.env": re.compile(r"Snake \d+ died due to invalid move\."),
    "textarena.envs.Surround.env": re.compile(r"Player \d+ died due to invalid move\."),
}
"""How these games announce an invalid move. The others call `set_invalid_move`."""


class Message(NamedTuple):
    """What TextArena tells a seat. `kind` is one of its ObservationTypes."""

    sender: int
    text: str
    kind: Any


class _Ruling(NamedTuple):
    """A game's finding that a move is invalid. If it is unforgiven, the seat is out."""

    reason: str
    is_unforgiven: bool


class Snapshot:
    """A TextArena game as it stands. Whatever the game's own code raises passes through.

    Attributes:
        env: TextArena's object. The messages are kept outside it, so that it is quick to copy.
        done: Whether the game says that it is over.
        seat: The seat to move.
        messages: By seat, all that it had been told by its latest turn.
        observations: By seat, the text that it was shown at its latest turn.
        game_messages: What the game itself sent to anyone since the last move, or the start.
            A text that went to several seats is there once.
        messages_to_a_rival: The most messages that the last move caused for any one other seat.
        why_invalid: The game's reason for calling the last move invalid. Empty if it was valid.
        is_unforgiven: Whether the last move was one invalid move more than the game forgives.
    """

    def __init__(
        self, environment: Environment, arguments: Mapping[str, Any], players: int, seed: int
    ) -> None:
        self._environment = environment
        self.done = False
        self.seat = 0
        self.why_invalid = ""
        self.is_unforgiven = False
        self.messages_to_a_rival = 0
        self.messages: list[tuple[Message, ...]] = [()] * players
        self.observations = [""] * players
        self._generator = random.Random(seed).getstate()
        self._seed = seed
        with self._own_randomness():
            self.env = environment.make(deepcopy(arguments))
            self.env.reset(num_players=players, seed=seed)
            self._collect_messages()

    def after(self, text: str) -> Self:
        """Return the snapshot that follows once the seat to move has said `text`."""
        following = copy(self)
        following.env = deepcopy(self.env)
        following.messages = self.messages.copy()
        following.observations = self.observations.copy()
        # NumPy is seeded anew for each move. The module `random` goes on from `_generator`.
        following._seed = self._seed + 1
        following._play(text)
        return following

    def drawing(self) -> str:
        """Return the game's own picture of itself, in text. Not every game has one that works."""
        with seeded_globally(0, self._environment.module):
            return str(deepcopy(self.env).get_board_str())

    def _play(self, text: str) -> None:
        unread_before = self._unread_by_rival()
        with self._own_randomness(), _invalid_moves(self.env.state) as rulings:
            self.done = self._environment.step(self.env, text)
            self.messages_to_a_rival = max(
                unread - unread_before[seat] for seat, unread in self._unread_by_rival().items()
            )
            self._collect_messages()
        if death := _DEATH_BY_INVALID_MOVE.get(self._environment.module.__name__):
            deaths = filter(death.fullmatch, self.game_messages)
            rulings += [_Ruling(message, is_unforgiven=True) for message in deaths]
        self.why_invalid = rulings[0].reason if rulings else ""
        self.is_unforgiven = any(ruling.is_unforgiven for ruling in rulings)

    def _unread_by_rival(self) -> dict[int, int]:
        """For each seat but the one to move: how many messages wait in the game for its turn."""
        unread = self.env.state.observations
        return {seat: len(messages) for seat, messages in unread.items() if seat != self.seat}

    def _collect_messages(self) -> None:
        """Take the new messages out of the game, and make the observation of the seat to move."""
        state = self.env.state
        from_game = (str(text) for sender, text in state.logs if sender == GAME)
        self.game_messages = list(dict.fromkeys(from_game))
        state.logs.clear()
        if not self.done:
            self.seat, news = self.env.get_observation()
            self.messages[self.seat] += tuple(_without_forgery(Message(*item)) for item in news)
            so_far = list(self.messages[self.seat])
            self.observations[self.seat] = self._environment.observation(
                self.env, self.seat, so_far
            )

    @contextmanager
    def _own_randomness(self) -> Iterator[None]:
        """In the block, have the module `random` go on from where this game last left it.

        So a game's third shuffle is the same however many moves came before it.
        """
        with seeded_globally(self._seed, self._environment.module):
            random.setstate(self._generator)
            yield
            self._generator = random.getstate()


def _without_forgery(message: Message) -> Message:
    """The message, changed so that no part of it can pass for another one from the game.

    TextArena removes the tag from a move, but in a single pass. So a bot that writes "[GA[GAME]ME]"
    would have its rival shown "[GAME]".
    """
    return message._replace(text=str(message.text).replace(_TAG_OF_GAME_MESSAGES, "(GAME)"))


@contextmanager
def _invalid_moves(state: Any) -> Iterator[list[_Ruling]]:
    """Yield a list that gains a ruling for each invalid move that TextArena's state hears of."""
    rulings: list[_Ruling] = []
    apply_the_rule = state.set_invalid_move

    def note(reason: object) -> Any:
        is_unforgiven = apply_the_rule(reason)
        rulings.append(_Ruling(str(reason or "The game gives no reason."), bool(is_unforgiven)))
        return is_unforgiven

    state.set_invalid_move = note
    try:
        yield rulings
    finally:
        del state.set_invalid_move
