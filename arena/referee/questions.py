"""Works out again, from a stored leg, exactly what one bot was sent."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from arena.games import Chance, Game, OpenActions, SimultaneousState, State
from arena.games.stepper import Choice, Stepper
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.limits import Limits
from arena.model.match import Played
from arena.referee.game import Fixture, Role, play_games, roles_of
from arena.referee.judging import judge
from arena.referee.refereed import RefereedPlayer
from arena.referee.rerun import rerun
from arena.referee.seat import Seat
from protocol.codec import BATCH, Message, decode, encode

_ANY_PLAIN_DATA = OpenActions(None, draw=lambda _: None, why_illegal=lambda _: "")


class Question(NamedTuple):
    """A message to a bot, with what it takes to judge the answer."""

    message: Message
    state: Callable[[], State] | None = None
    """For an `act`: returns the game at that moment, which is good until the next such call."""
    seat: int = 0
    parts: Sequence["Question"] = ()
    """For a batch: the messages in it."""

    @classmethod
    def of(cls, message: Message) -> "Question":
        """A question made from the message alone, for when the game is not at hand."""
        inner = message["messages"] if message["type"] == BATCH else ()
        return cls(message, parts=[cls(part) for part in inner])

    def judge(self, answer: Message) -> bool:
        """Raise FaultError if the answer's action is illegal. Return whether it is surely legal.

        It is unsure only of an open action that is not among the examples, with no `state`.
        """
        message = self.message
        if message["type"] != "act":
            return True
        action, legal = answer["action"], message["legal"]
        state = self.state() if self.state else None
        if not message.get("open"):
            judge(action, legal, message["view"], state)
            return True
        if state is None:
            choice = judge(action, _ANY_PLAIN_DATA, message["view"])
            return choice in [judge(example, _ANY_PLAIN_DATA, None) for example in legal]
        if isinstance(state, SimultaneousState):
            judge(action, state.legal_actions_for(self.seat), message["view"])
        else:
            judge(action, state.legal_actions(), message["view"])
        return True


def questions(
    game: Game,
    leg: Sequence[tuple[Chance, Played]],
    limits: Limits,
    fault: FaultRecord,
    params: Mapping[str, Any] | None = None,
) -> list[Question]:
    """What the process at fault was sent, up to the message or batch that it failed on."""
    groups = fault.board // fault.side_by_side + 1  # Up to the group of games with the fault.
    games = leg[fault.first_board : groups * fault.side_by_side]
    for board, played in games:
        rerun(game, board, played)  # Refuses a game that has changed since it was stored.
    listener = _Listener(game, games, limits, dict(fault.banks), fault.message)
    listener.listen_as(Role(fault.position, fault.partner or 0), params, fault.side_by_side)
    return [question for question in listener.heard if question.message["id"] <= fault.message]


def questions_for_seat(
    game: Game,
    games: Sequence[tuple[Chance, Played]],
    limits: Limits,
    seat: int,
    params: Mapping[str, Any] | None = None,
) -> list[Question]:
    """What one process would be sent, if it played `games` and had that seat in the last.

    Only a fault records the batches and the bank. So this has no batches, and the bank stays full.
    The caller must have seen that the last game still plays as it did.
    """
    *earlier, (_, last) = games
    for board, played in earlier:
        rerun(game, board, played)  # Refuses a game that has changed since it was stored.
    listener = _Listener(game, games, limits, banks={}, last_id=sys.maxsize)
    listener.listen_as(roles_of(last.positions)[seat], params, side_by_side=1)
    return listener.heard


def without_batches(script: Sequence[Question], failed_on: int) -> list[Question]:
    """Rewrite a script for a bot that no longer takes batches.

    It gets the games of the last batch, one after another. The game of the message `failed_on`
    comes last.
    """
    if not (script and script[-1].parts):
        return list(script)
    last_batch = [part.message for part in script[-1].parts]
    last_batch.sort(key=lambda message: message["id"] == failed_on)  # True sorts last.
    games: dict[int, list[Question]] = {message["board"]: [] for message in last_batch}
    for batch in script:
        for part in batch.parts:
            message = dict(part.message)
            board = message.pop("board")
            if board in games:
                games[board].append(part._replace(message=message))
    return [question for game in games.values() for question in game]


class _States:
    """A stored game's state at any decision. It is played again, since not all can be copied."""

    def __init__(self, game: Game, board: Chance, played: Played) -> None:
        self._deal = partial(Stepper, game, board)
        self._choices = played.choices
        self._stepper: Stepper | None = None

    def after(self, choices: int) -> State:
        """The state once that many choices have been made. It plays on from the last, if it can."""
        if self._stepper is None or len(self._stepper.choices) > choices:
            self._stepper = self._deal()
        self._stepper.follow(self._choices[len(self._stepper.choices) : choices])
        return self._stepper.state


class _Listener:
    """A player that keeps what it is sent."""

    def __init__(
        self,
        game: Game,
        games: Sequence[tuple[Chance, Played]],
        limits: Limits,
        banks: dict[int, int],
        last_id: int,
    ) -> None:
        """It hears no `act` after the one with `last_id`."""
        self.move_ms = round(limits.move_time * 1000)
        self.bank_ms = round(limits.bank * 1000)
        self.last_id = last_id
        self.heard: list[Question] = []
        self.acting: Sequence[Seat] = ()
        """The seats whose moves it is about to be asked for."""
        self._game = game
        self._games = games
        self._banks = banks
        self._states = {played.board: _States(game, board, played) for board, played in games}

    def listen_as(self, role: Role, params: Mapping[str, Any] | None, side_by_side: int) -> None:
        """Play the games again, and hear what that role is sent."""
        fixtures = []
        choices = {}
        for board, played in self._games:
            opening = played.choices[: played.opening]
            fixtures.append(Fixture(played.board, board, played.positions, opening))
            choices[played.board] = played.choices
        roles = {role for fixture in fixtures for role in roles_of(fixture.positions)}
        players = {role: _RecordedPlayer(choices) for role in roles}
        players[role] = _RecordedPlayer(choices, self, params)
        for _ in play_games(self._game, fixtures, players, side_by_side):
            pass

    def ask(self, message: Message) -> Message:
        message = decode(encode(message))
        messages = message["messages"] if message["type"] == BATCH else [message]
        parts = [Question(part) for part in messages]
        if messages[0]["type"] == "act":
            self.bank_ms = self._banks.get(message["id"], self.bank_ms)
            for index, seat in enumerate(self.acting):
                messages[index]["bank_ms"] = self.bank_ms
                state = partial(self._states[seat.board].after, len(seat.stepper.choices))
                parts[index] = Question(messages[index], state, seat.number)
        self.heard.append(Question(message, parts=parts) if message["type"] == BATCH else parts[0])
        raise FaultError(FaultKind.ERROR, "It only listens.")

    def stop(self) -> None:
        pass


class _RecordedPlayer(RefereedPlayer):
    """It is sent the messages that any player is, but plays what the record says."""

    def __init__(
        self,
        choices: Mapping[int, Sequence[Choice]],
        listener: _Listener | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        """`choices` is by board."""
        super().__init__(listener, lambda *_: None, params)
        self._choices = choices
        self._listener = listener

    def act(self, seat: Seat) -> Choice:
        if self._listener and self.last_id < self._listener.last_id:
            self._listener.acting = [seat]
            super().act(seat)
        return self._recorded_choice(seat)

    def act_batch(self, seats: Sequence[Seat]) -> list[Choice]:
        if self._listener and self.last_id < self._listener.last_id:
            self._listener.acting = seats
            super().act_batch(seats)
        return list(map(self._recorded_choice, seats))

    def _recorded_choice(self, seat: Seat) -> Choice:
        stepper = seat.stepper
        index = len(stepper.choices) + stepper.asked.index(seat.number)
        return self._choices[seat.board][index]

    def _penalise(self, fault: FaultError, seat: Seat, message: Message) -> None:
        """Do nothing: the listener never answers, and that must not end its leg."""
