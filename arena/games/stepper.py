"""Plays a game one step at a time: says which seats must answer, and applies their answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgpack

from arena.games.base import Action, Game, Legal, OpenActions, SimultaneousState, State
from arena.games.chance import Chance
from arena.games.plain import FlawError, payoffs_of, plain, wrong

MAX_ACTIONS = 1_000_000
"""A game that has not ended after this many actions is taken to be endless."""
_RANDOM_EXAMPLES = 3
_LISTS = (list, tuple)

Choice = int | bytes
"""A decision as it is stored: an index into the list of legal actions, or a packed open action."""
Move = tuple[int, Action]
"""A seat, and what it played."""
DEFAULT: Choice = 0
"""The choice of the default action, whether actions are listed or open."""


class MismatchError(FlawError):
    """Raised when stored choices do not fit the game that they are played in."""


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
    """The seats in `legal` that have a choice. A seat with one legal action is not asked."""

    def __init__(self, game: Game, board: Chance, most_actions: int = MAX_ACTIONS) -> None:
        """Deal a new game of `game` from `board`. It must end within `most_actions` actions."""
        self._most_actions = most_actions
        self.game = game
        self.board = board
        self.state = deal(game, board)
        self.moves = 0
        """How many actions have been applied, forced ones included."""
        self.choices: list[Choice] = []
        """Every choice made so far. With the board, they are enough to replay the game."""
        self._simultaneous = self.state if isinstance(self.state, SimultaneousState) else None
        self._listed: Sequence[Action] = ()
        """The legal actions when one seat moves and picks from a list, and otherwise empty.

        That is the usual case, and `step` is quicker for not building a dict of actions in it.
        """
        self._read_turn()

    def step(self, choices: Sequence[Choice]) -> None:
        """Apply one choice for each asked seat, and the only action of each other seat to move."""
        if self._listed:
            self.state.apply(self._listed[choices[0] if choices else 0])  # type: ignore[index]
        elif self._simultaneous is not None:
            self._simultaneous.apply_together(self.actions(choices))
        else:
            self.state.apply(*self.actions(choices).values())
        self.moves += len(self.legal)
        self.choices += choices
        self._read_turn()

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
        """Yield stored choices, grouped by step. The caller must take each step as it is yielded.

        It stops when the game ends, or at the first decision for which no choice is left. It
        raises MismatchError if a choice is not legal, or if choices are left after the end.
        """
        pending = iter(choices)
        while self.legal:
            taken: list[Choice] = []
            for seat in self.asked:
                choice = next(pending, None)
                if choice is None and not taken:
                    return
                if choice is None or not _is_legal(choice, self.legal[seat]):
                    raise MismatchError(f"move {self.moves + 1} is not legal")
                taken.append(choice)
            yield taken
        if left_over := len(list(pending)):
            raise MismatchError(f"it ends with {left_over} of the stored moves left over")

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
        """Draw a legal choice from `chance` for each asked seat."""
        choices: list[Choice] = []
        for seat in self.asked:
            legal = self.legal[seat]
            if isinstance(legal, OpenActions):
                choices.append(pack(legal.draw(chance), "draw()"))
            else:
                choices.append(chance.below(len(legal)))
        return choices

    def examples(self, seat: int, legal: OpenActions) -> list[Action]:
        """Return the default action and a few random ones, without repeats, to show to a bot.

        Each seat's are drawn from a stream of their own, so they tell nothing of another seat's.
        """
        chance = self.board.fork("examples", self.moves, seat)
        drawn = [legal.default, *(legal.draw(chance) for _ in range(_RANDOM_EXAMPLES))]
        return list({pack(action, "draw()"): action for action in drawn}.values())

    def payoffs(self) -> tuple[float, ...]:
        """Return the finished game's payoffs by seat, or raise FlawError if they are not valid."""
        return payoffs_of(self.game, self.state)

    def _read_turn(self) -> None:
        """Ask the state who moves next and what they may play, and set `legal` and `asked`."""
        state = self.state
        if state.is_terminal():
            self.legal = {}
            self.asked = ()
            self._listed = ()
        elif self.moves >= self._most_actions:
            raise FlawError(
                f"it has not ended after {self._most_actions:,} actions. It must end whatever is"
                " played: limit its turns"
            )
        elif self._simultaneous is None:
            seat = state.current_player()
            legal = state.legal_actions()
            self.legal = {seat: legal}
            if isinstance(legal, _LISTS) and legal:
                self._listed = legal
                self.asked = (seat,) if len(legal) > 1 else ()
            else:
                self._listed = ()
                self.asked = (seat,) if _has_choice(legal) else ()
        else:
            seats = self._simultaneous.current_players()
            self.legal = {seat: self._simultaneous.legal_actions_for(seat) for seat in seats}
            if not self.legal:
                raise FlawError("current_players() is empty, but is_terminal() is false")
            self.asked = [seat for seat, legal in self.legal.items() if _has_choice(legal)]


def deal(game: Game, board: Chance) -> State:
    """Return the state in which a game on `board` starts."""
    state = game.new_state(board.fork("deal"))
    if not isinstance(state, State):
        raise wrong("new_state()", state, "an instance of a class that extends arena.games.State")
    return state


def pack(action: Action, source: str) -> bytes:
    """Turn an open action into a choice. Unless it is plain data, a FlawError names `source`."""
    packed: bytes = msgpack.packb(plain(action, source))
    return packed


def unpack(choice: bytes) -> Action:
    """Turn a choice made by `pack` back into its action."""
    return msgpack.unpackb(choice)


def _action(legal: Any, choice: Choice) -> Action:
    """Return the action that `choice` stands for."""
    if isinstance(legal, OpenActions):
        return unpack(choice) if isinstance(choice, bytes) else legal.default
    return legal[choice]


def _is_legal(choice: Choice, legal: Legal) -> bool:
    if not isinstance(legal, OpenActions):
        return isinstance(choice, int) and 0 <= choice < len(legal)
    if not isinstance(choice, bytes):
        return choice == DEFAULT
    try:
        return not legal.why_illegal(unpack(choice))
    except Exception:
        return False


def _has_choice(legal: object) -> bool:
    """Whether a seat with these legal actions must be asked. Raises FlawError for bad ones."""
    if isinstance(legal, _LISTS):
        if not legal:
            raise FlawError("legal_actions() is empty, but is_terminal() is false")
        return len(legal) > 1
    if isinstance(legal, OpenActions):
        return True
    raise wrong("legal_actions()", legal, "a list or a tuple, or an OpenActions")
