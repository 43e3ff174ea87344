"""A game in progress: it says which seats must answer, and takes their answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgpack

from arena.games.base import Action, Game, Legal, OpenActions, SimultaneousState, State
from arena.games.chance import Chance
from arena.games.plain import FlawError, payoffs_of, plain, wrong

MAX_ACTIONS = 1_000_000
_EXAMPLES = 3
_LISTS = (list, tuple)

Choice = int | bytes
"""A decision as it is stored: a place in the list of legal actions, or a packed open action."""
Move = tuple[int, Action]
"""A seat, and what it played."""
DEFAULT: Choice = 0
"""The choice of the default action, whether actions are listed or open."""


class MismatchError(FlawError):
    """Stored choices that do not fit the game."""


class Stepper:
    """The one way to play a game through, for refereeing, replays, openings and checks.

    It never waits for anyone, so a caller may step many games side by side:

        while stepper.legal:
            stepper.step([choose(seat) for seat in stepper.asked])

    Nothing is applied until every asked seat has answered, so no view can show another's answer.
    """

    legal: dict[int, Legal]
    """What each seat that moves in this step may play. Empty once the game is over."""
    asked: Sequence[int]
    """Those of them that have a choice. A seat with one legal action is not asked."""

    def __init__(self, game: Game, board: Chance, most_actions: int = MAX_ACTIONS) -> None:
        self._most_actions = most_actions
        self.game = game
        self.board = board
        self.state = deal(game, board)
        self.moves = 0
        """How many actions have been applied, forced ones included."""
        self.choices: list[Choice] = []
        self._together = self.state if isinstance(self.state, SimultaneousState) else None
        # The legal actions of a lone mover, if they are listed: the common case, kept quick.
        self._listed: Sequence[Action] = ()
        self._look()

    def step(self, choices: Sequence[Choice]) -> None:
        """Apply one choice for each asked seat, and the only action of each other mover."""
        if self._listed:
            self.state.apply(self._listed[choices[0] if choices else 0])  # type: ignore[index]
        elif self._together is not None:
            self._together.apply_together(self.actions(choices))
        else:
            self.state.apply(*self.actions(choices).values())
        self.moves += len(self.legal)
        self.choices += choices
        self._look()

    def actions(self, choices: Sequence[Choice]) -> dict[int, Action]:
        """Return the actions that `step(choices)` would apply, by seat."""
        if self._listed:
            [seat] = self.legal
            return {seat: self._listed[choices[0] if choices else 0]}  # type: ignore[index]
        chosen = dict(zip(self.asked, choices, strict=True))
        return {
            seat: _action(legal, chosen.get(seat, DEFAULT)) for seat, legal in self.legal.items()
        }

    def split(self, choices: Iterable[Choice]) -> Iterator[list[Choice]]:
        """Stored choices, one step's at a time. The caller must take each step before the next.

        It ends when the game does, or at the first decision for which no choice is left.
        """
        pending = iter(choices)
        while self.legal:
            taken: list[Choice] = []
            for seat in self.asked:
                choice = next(pending, None)
                if choice is None and not taken:
                    return
                if choice is None or not _fits(choice, self.legal[seat]):
                    raise MismatchError(f"move {self.moves + 1} is not legal")
                taken.append(choice)
            yield taken
        if left := len(list(pending)):
            raise MismatchError(f"it ends with {left} of the stored moves left over")

    def advance(self, choices: Sequence[Choice]) -> None:
        """Take a step, and then the forced ones: up to the next decision, or the end."""
        self.step(choices)
        while self.legal and not self.asked:
            self.step(())

    def follow(self, choices: Iterable[Choice], log: list[Move] | None = None) -> None:
        """Play stored choices, and the forced moves after them. Each action is added to `log`."""
        for taken in self.split(choices):
            if log is not None:
                log += self.actions(taken).items()
            self.step(taken)

    def random_choices(self, chance: Chance) -> list[Choice]:
        """A choice at random for each asked seat."""
        legals = (self.legal[seat] for seat in self.asked)
        return [
            pack(legal.draw(chance), "draw()")
            if isinstance(legal, OpenActions)
            else chance.below(len(legal))
            for legal in legals
        ]

    def examples(self, seat: int, legal: OpenActions) -> list[Action]:
        """The default and a few random actions. One seat's tell nothing of another's."""
        chance = self.board.fork("examples", self.moves, seat)
        drawn = [legal.default, *(legal.draw(chance) for _ in range(_EXAMPLES))]
        return list({pack(action, "draw()"): action for action in drawn}.values())

    def payoffs(self) -> tuple[float, ...]:
        return payoffs_of(self.game, self.state)

    def _look(self) -> None:
        state = self.state
        if state.is_terminal():
            self.legal, self.asked, self._listed = {}, (), ()
        elif self.moves >= self._most_actions:
            raise FlawError(
                f"it has not ended after {self._most_actions:,} actions. It must end whatever is"
                " played: limit its turns"
            )
        elif self._together is None:
            seat, legal = state.current_player(), state.legal_actions()
            self.legal = {seat: legal}
            if isinstance(legal, _LISTS) and legal:
                self._listed = legal
                self.asked = (seat,) if len(legal) > 1 else ()
            else:
                self._listed = ()
                self.asked = (seat,) if _has_choice(legal) else ()
        else:
            seats = self._together.current_players()
            self.legal = {seat: self._together.legal_actions_for(seat) for seat in seats}
            if not self.legal:
                raise FlawError("current_players() is empty, but is_terminal() is false")
            self.asked = [seat for seat, legal in self.legal.items() if _has_choice(legal)]


def deal(game: Game, board: Chance) -> State:
    state = game.new_state(board.fork("deal"))
    if not isinstance(state, State):
        raise wrong("new_state()", state, "an instance of a class that extends arena.games.State")
    return state


def pack(action: Action, source: str) -> bytes:
    """An open action as a choice. Raises FlawError, naming `source`, unless it is plain data."""
    packed: bytes = msgpack.packb(plain(action, source))
    return packed


def unpack(choice: bytes) -> Action:
    return msgpack.unpackb(choice)


def _action(legal: Any, choice: Choice) -> Action:
    if isinstance(legal, OpenActions):
        return unpack(choice) if isinstance(choice, bytes) else legal.default
    return legal[choice]


def _fits(choice: Choice, legal: Legal) -> bool:
    if not isinstance(legal, OpenActions):
        return isinstance(choice, int) and 0 <= choice < len(legal)
    if not isinstance(choice, bytes):
        return choice == DEFAULT
    try:
        return not legal.why_illegal(unpack(choice))
    except Exception:
        return False


def _has_choice(legal: object) -> bool:
    if isinstance(legal, _LISTS):
        if not legal:
            raise FlawError("legal_actions() is empty, but is_terminal() is false")
        return len(legal) > 1
    if isinstance(legal, OpenActions):
        return True
    raise wrong("legal_actions()", legal, "a list or a tuple, or an OpenActions")
