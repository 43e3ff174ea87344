"""The two interfaces that every game implements: a Game makes a State."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

from arena.games.chance import Chance
from arena.games.options import GameError, Option, read_rules
from protocol.codec import MAX_ANSWER_BYTES

Action = Any
"""A string, a number, a boolean, or a list or map of these. Strings read best."""
Sides = Sequence[Sequence[int]]
"""The seats of each side of a partnership game."""


class OpenActions:
    """The legal actions of a turn in which they are too many to list.

    Return one from `legal_actions` in place of a list. None of its functions may change the
    state.

    Args:
        default: The action that is played for a bot that errs or has forfeited.
        draw: Returns a random legal action, using only the Chance that it is passed. It is used
            for openings, and for the examples that bots are shown.
        why_illegal: Returns the reason to refuse an action, or "" or None if it is legal. It is
            passed any plain data that a bot sends. If it raises, the action is refused.
        why_invalid: For a game that has a penalty of its own for bad moves. It is passed a legal
            action, and returns the reason for that penalty, or "" or None if there is none. Such
            an action is played, and is recorded as a fault that costs no strike.
    """

    def __init__(
        self,
        default: Action,
        draw: Callable[[Chance], Action],
        why_illegal: Callable[[Action], str | None],
        why_invalid: Callable[[Action], str | None] | None = None,
    ) -> None:
        self.default = default
        self.draw = draw
        self.why_illegal = why_illegal
        self.why_invalid = why_invalid


Legal = Sequence[Action] | OpenActions
"""What a seat may play: a list of actions, or an OpenActions."""


class State(ABC):
    """One game in progress. Extend it, and write the six abstract methods.

    Chance has no turns of its own. Deal cards and roll dice when the state is made or inside
    `apply`, so that it is always some seat's turn until the game ends. Seats count from 0.
    """

    @abstractmethod
    def current_player(self) -> int:
        """Return the seat to move."""

    @abstractmethod
    def legal_actions(self) -> Legal:
        """Return what the seat to move may play: a list or tuple of actions, or an OpenActions.

        A list must have a fixed order, and must not be empty before the game ends. Its first
        action is the default, which is played for a bot that errs or has forfeited.
        """

    @abstractmethod
    def apply(self, action: Action) -> None:
        """Play `action` for the seat to move. The arena has already checked that it is legal."""

    @abstractmethod
    def is_terminal(self) -> bool:
        """Return whether the game is over."""

    @abstractmethod
    def view(self, seat: int) -> Mapping[str, Any]:
        """Return all that `seat` may know, and no more, as a dict of plain data."""

    @abstractmethod
    def payoffs(self) -> Sequence[float]:
        """Return each seat's result, once the game is over. More is better."""

    def events(self) -> Sequence[Mapping[str, Any]]:
        """Return all that has been announced to every seat so far, as dicts with a `type`.

        The list may only grow: each bot is sent the events that it has not yet had.
        """
        return ()

    def record(self) -> Any:
        """Return the finished game as plain data, or None to export its list of moves instead."""
        return None

    def position(self) -> str:
        """Return where the game stands, such as "hand 7", for the message about a fault."""
        return ""

    def why_illegal(self, action: Action) -> str:
        """Return the rule that `action` breaks, as a sentence for the bot's author.

        `action` is what a bot sent in place of a legal action, so it may be of any type.
        """
        return ""

    def show_position(self, names: Sequence[str]) -> str | None:
        """Return the state as text for a replay, or None to show the view of the seat to move.

        `names` are the bots' names, by seat. The text is for spectators, and may show secrets.
        """
        return None

    def draw(self, names: Sequence[str]) -> str | None:
        """Return a picture of the state for a replay, as SVG, or None to show it as text.

        `names` are the bots' names, by seat: pass them through `html.escape`. The picture is shown
        as an image, so it runs no script and loads nothing. It may show secrets.
        """
        return None

    def dropped_out(self) -> Sequence[int]:
        """Return the seats that the rules have put out of the game so far, for a replay to tell."""
        return ()

    def copy(self) -> Self:
        """Return a state that can be played on without changing this one."""
        from copy import deepcopy

        return deepcopy(self)


class SimultaneousState(State):
    """A game in progress in which several seats may move at once.

    Write the three methods below instead of `current_player`, `legal_actions` and `apply`. The
    state is given no action until every seat has answered, so no view can give one away.
    """

    @abstractmethod
    def current_players(self) -> Sequence[int]:
        """Return the seats to move: one or more, in a fixed order, and none that is out of play."""

    @abstractmethod
    def legal_actions_for(self, seat: int) -> Legal:
        """Return what `seat`, one of the seats to move, may play. See `State.legal_actions`."""

    @abstractmethod
    def apply_together(self, actions: Mapping[int, Action]) -> None:
        """Play `actions`, which maps each seat to move to one of its legal actions."""

    def current_player(self) -> int:
        raise TypeError("seats move at once in this game: use current_players()")

    def legal_actions(self) -> Legal:
        raise TypeError("seats move at once in this game: use legal_actions_for(seat)")

    def apply(self, action: Action) -> None:
        raise TypeError("seats move at once in this game: use apply_together(actions)")


class Game(ABC):
    """A game with its number of players and its rules chosen. It makes a State for each deal.

    To write a game, extend this class, set `name` and write `new_state`. The rest is optional.

    Args:
        players: The number of seats, kept in `self.players`. None means the usual number.
        rules: Values for some of the game's `options`, by name. `self.rules` then holds the value
            of every option, with defaults for those that were left out.

    Raises:
        GameError: If the number of players or a rule is not allowed.
    """

    name: ClassVar[str]
    """What the game is called in commands, and in the `start` message to bots."""
    summary: ClassVar[str] = ""
    """One line about the game, for `arena games`."""
    description: ClassVar[str] = ""
    """The rules, the view and the actions in plain text, for someone about to write a bot."""
    version: ClassVar[str] = "1"
    """The version of the rules. A tournament is resumed only under the version that began it."""
    min_players: ClassVar[int] = 2
    max_players: ClassVar[int] = 2
    usual_players: ClassVar[int | None] = None
    """The number of players when none is given. None means `min_players`."""
    options: ClassVar[Sequence[Option]] = ()
    """The rules that an organiser may set."""
    unit: ClassVar[str] = "game"
    """The leaderboard shows the payoff for one of these, such as a "hand". See `units`."""
    house_bot: ClassVar[str] = "sample:random"
    """The bot that fills the seats for which there are no entrants."""
    move_time: ClassVar[float | None] = None
    """The seconds for each move, unless the organiser sets them. None means the arena's default."""
    bank: ClassVar[float | None] = None
    """The seconds in reserve for slow moves, likewise."""
    answer_bytes: int = MAX_ANSWER_BYTES
    """The limit on a bot's answer. A game with large actions may raise it, up to 4 MiB."""
    sides: Sides = ()
    """In a partnership game, the seats that win or lose together, such as ((0, 2), (1, 3)).

    Set it in `__init__` if it depends on the players or the rules.
    """

    def __init__(
        self, players: int | None = None, rules: Mapping[str, object] | None = None
    ) -> None:
        self.players = (self.usual_players or self.min_players) if players is None else players
        if not self.min_players <= self.players <= self.max_players:
            span = str(self.min_players)
            if self.min_players < self.max_players:
                span += f" to {self.max_players}"
            reason = self.why_not(self.players)
            raise GameError(
                f"{self.name} is for {span} players, not {self.players}. {reason}".strip()
            )
        self.rules = read_rules(self.options, rules or {})

    @abstractmethod
    def new_state(self, chance: Chance) -> State:
        """Return a game at its start. All its randomness must come from `chance`."""

    def units(self) -> int:
        """Return how many of `unit` one game holds, such as 20 for a game of 20 hands."""
        return 1

    def lowest_payoff(self) -> float | None:
        """Return the least that a seat can get in one game, or None if that is not known.

        Where a forfeit costs only its game, the bot gets no more than this.
        """
        return None

    def trial_rules(self) -> Mapping[str, Any]:
        """Return the rules for the trial of a submitted bot. Override it to make trials shorter."""
        return self.rules

    def why_not(self, players: int) -> str:
        """Return a sentence that says why the game cannot be played with `players` seats."""
        return ""

    def tally(self, state: State) -> Sequence[Mapping[str, float]]:
        """Return counts from the finished game `state`, as a dict for each seat.

        The arena adds them up for each bot, and passes the sums to `figures`.
        """
        return [{}] * self.players

    def figures(self, totals: Mapping[str, float]) -> Mapping[str, float | None]:
        """Return what `arena stats` shows, by label. `totals` is the sum of one bot's tallies."""
        return totals

    def show_game(self, state: State, names: Sequence[str]) -> str | None:
        """Return the finished game `state` as text for `arena replay`, or None to list its moves.

        `names` are the bots' names, by seat.
        """
        return None

    def show_view(self, view: Mapping[str, Any], names: Sequence[str]) -> str:
        """Return a seat's `view` as text for `arena play`. `names` are the players', by seat."""
        return "\n".join(f"{key}: {value}" for key, value in view.items())

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        """Return `event` as text for a person. `names` are the players', by seat."""
        return ", ".join(f"{key}: {value}" for key, value in event.items())

    def read_action(self, typed: str) -> str:
        """Return the action that a person means by `typed`, such as "TH" for "10h".

        The result is compared with the legal actions whatever its case and its outer spaces.
        """
        return typed
