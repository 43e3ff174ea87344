"""Works out again, from a stored leg, exactly what one bot was sent."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.games import Chance, Game, OpenActions, SimultaneousState, State
from arena.games.stepper import Choice
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.limits import Limits
from arena.model.match import Played
from arena.referee.game import Fixture, play_games
from arena.referee.judging import judge
from arena.referee.rerun import rerun
from arena.referee.seat import Seat
from arena.referee.sitting import Sitting
from protocol.codec import BATCH, Message, decode, encode

_ANY_PLAIN_DATA = OpenActions(None, draw=lambda _: None, why_illegal=lambda _: "")


class Question(NamedTuple):
    """A message to a bot, with what it takes to judge the answer."""

    message: Message
    state: State | None = None
    """For an `act`: the game at that moment."""
    seat: int = 0
    parts: Sequence["Question"] = ()
    """For a batch: the messages in it."""

    @classmethod
    def of(cls, message: Message) -> "Question":
        """Where there is no game to ask."""
        inner = message["messages"] if message["type"] == BATCH else ()
        return cls(message, parts=[cls(each) for each in inner])

    def judge(self, answer: Message) -> bool:
        """Raise FaultError if the answer's action is illegal. Return whether it is surely legal.

        It is unsure only of an open action that is not among the examples, with no `state`.
        """
        message, state = self.message, self.state
        if message["type"] != "act":
            return True
        action, legal = answer["action"], message["legal"]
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
    """What the bot at fault was sent in the leg, up to the message or batch that it failed on."""
    played_so_far = leg[: (fault.board // fault.side_by_side + 1) * fault.side_by_side]
    fixtures, choices = [], {}
    for board, played in played_so_far:
        rerun(game, board, played)  # Refuses a game that has changed since it was stored.
        opening = played.choices[: played.opening]
        fixtures.append(Fixture(played.board, board, played.positions, opening))
        choices[played.board] = played.choices
    listener = _Listener(limits, dict(fault.banks))
    seats = [_RecordedSeat(choices) for _ in range(game.players)]
    seats[fault.position] = _RecordedSeat(choices, listener, fault.message, params)
    for _ in play_games(game, fixtures, seats, fault.side_by_side):
        pass
    return [question for question in listener.heard if question.message["id"] <= fault.message]


def without_batches(script: Sequence[Question], failed_on: int) -> list[Question]:
    """For a bot that no longer takes batches: the games of the last batch, one after another.

    The game of the message `failed_on` comes last.
    """
    if not (script and script[-1].parts):
        return list(script)
    last_batch = sorted((it.message for it in script[-1].parts), key=lambda m: m["id"] == failed_on)
    games: dict[int, list[Question]] = {message["board"]: [] for message in last_batch}
    for part in (part for batch in script for part in batch.parts):
        message = dict(part.message)
        games.get(message.pop("board"), []).append(part._replace(message=message))
    return [question for game in games.values() for question in game]


class _Listener:
    """A player that keeps what it is sent."""

    def __init__(self, limits: Limits, banks: dict[int, int]) -> None:
        self.move_ms = round(limits.move_time * 1000)
        self.bank_ms = round(limits.bank * 1000)
        self.heard: list[Question] = []
        self.acting: Sequence[Sitting] = ()
        """Those whose moves it is about to be asked for."""
        self._banks = banks

    def ask(self, message: Message) -> Message:
        message = decode(encode(message))
        messages = message["messages"] if message["type"] == BATCH else [message]
        parts = [Question(each) for each in messages]
        if messages[0]["type"] == "act":
            self.bank_ms = self._banks.get(message["id"], self.bank_ms)
            for place, sitting in enumerate(self.acting):
                messages[place]["bank_ms"] = self.bank_ms
                state = sitting.stepper.state.copy()
                parts[place] = Question(messages[place], state, sitting.number)
        self.heard.append(Question(message, parts=parts) if message["type"] == BATCH else parts[0])
        raise FaultError(FaultKind.ERROR, "It only listens.")

    def stop(self) -> None:
        pass


class _RecordedSeat(Seat):
    """Builds its messages as any seat does, but plays what the record says."""

    def __init__(
        self,
        choices: Mapping[int, Sequence[Choice]],
        listener: _Listener | None = None,
        last: int = 0,
        params: Mapping[str, Any] | None = None,
    ) -> None:
        """`choices` is by board. The listener hears no `act` after the id `last`."""
        super().__init__(listener, lambda *_: None, params)
        self._choices, self._listener, self._last = choices, listener, last

    def act(self, sitting: Sitting) -> Choice:
        if self._listener and self.sent < self._last:
            self._listener.acting = [sitting]
            super().act(sitting)
        return self._recorded(sitting)

    def act_batch(self, sittings: Sequence[Sitting]) -> list[Choice]:
        if self._listener and self.sent < self._last:
            self._listener.acting = sittings
            super().act_batch(sittings)
        return list(map(self._recorded, sittings))

    def _recorded(self, sitting: Sitting) -> Choice:
        stepper = sitting.stepper
        place = len(stepper.choices) + stepper.asked.index(sitting.number)
        return self._choices[sitting.board][place]

    def _penalise(self, fault: FaultError, sitting: Sitting, message: Message) -> None:
        """The listener's failure to answer costs nothing."""
