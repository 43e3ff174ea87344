"""The two interfaces that every game implements: a Game makes a State."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

from arena.games.chance import Chance
from arena.games.options import GameError, Option, read_rules
from protocol.codec import MAX_ANSWER_BYTES

Action = Any
"""A string, a number, a boolean, or a list or map of these. Strings read best."""


class OpenActions:
    """Stands for the legal actions where they are too many to list."""

    def __init__(
        self,
        default: Action,
        draw: Callable[[Chance], Action],
        why_illegal: Callable[[Action], str | None],
    ) -> None:
        """`draw` gives a random legal action, using only the Chance that it is passed.

        `why_illegal` gives the reason to refuse an action, and "" or None for a legal one. It is
        passed any plain data that a bot sends; if it raises, the action is refused. Neither
        function may change the state.
        """
        self.default = default
        self.draw = draw
        self.why_illegal = why_illegal


Legal = Sequence[Action] | OpenActions


class State(ABC):
    """One game in progress. Chance is settled inside `apply`, so it is always someone's turn."""

    @abstractmethod
    def current_player(self) -> int:
        """The seat to move."""

    @abstractmethod
    def legal_actions(self) -> Legal:
        """Never empty before the end, and in a fixed order. The first is the default action."""

    @abstractmethod
    def apply(self, action: Action) -> None:
        """Play one of the legal actions for the seat to move."""

    @abstractmethod
    def is_terminal(self) -> bool: ...

    @abstractmethod
    def view(self, seat: int) -> Mapping[str, Any]:
        """All that `seat` may know, and no more, as plain data."""

    @abstractmethod
    def payoffs(self) -> Sequence[float]:
        """The result by seat, once the game is over. More is better."""

    def events(self) -> Sequence[Mapping[str, Any]]:
        """What has been published to every seat so far: maps with a `type`. It only grows."""
        return ()

    def record(self) -> Any:
        """The finished game as plain data, for export. None stands for its list of moves."""
        return None

    def position(self) -> str:
        """Where the game stands, for a fault's message: "hand 7"."""
        return ""

    def why_illegal(self, action: Action) -> str:
        """The rule that `action` breaks, as a sentence."""
        return ""

    def show_position(self, names: Sequence[str]) -> str | None:
        """The position as text, for a spectator of a replay, who may see every secret.

        None stands for the view of the seat to move.
        """
        return None

    def copy(self) -> Self:
        from copy import deepcopy

        return deepcopy(self)


class SimultaneousState(State):
    """A game in progress in which several seats may move at once.

    Its three methods take the place of `current_player`, `legal_actions` and `apply`. It learns
    of no action until all are in, so it has no pending action to keep secret.
    """

    @abstractmethod
    def current_players(self) -> Sequence[int]:
        """The seats to move, in a fixed order: one or more. Leave out any that is out of play."""

    @abstractmethod
    def legal_actions_for(self, seat: int) -> Legal:
        """As `legal_actions`, for one of the seats to move."""

    @abstractmethod
    def apply_together(self, actions: Mapping[int, Action]) -> None:
        """Play one legal action for each seat to move."""

    def current_player(self) -> int:
        raise TypeError("seats move at once in this game: use current_players()")

    def legal_actions(self) -> Legal:
        raise TypeError("seats move at once in this game: use legal_actions_for(seat)")

    def apply(self, action: Action) -> None:
        raise TypeError("seats move at once in this game: use apply_together(actions)")


class Game(ABC):
    """A game with its number of players and its rules chosen."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    description: ClassVar[str] = ""
    """The rules, the view and the actions in plain text, for someone about to write a bot."""
    version: ClassVar[str] = "1"
    """Change it with the rules: a tournament is resumed only under the version that began it."""
    min_players: ClassVar[int] = 2
    max_players: ClassVar[int] = 2
    usual_players: ClassVar[int | None] = None
    """The number of players when none is given. None stands for `min_players`."""
    options: ClassVar[Sequence[Option]] = ()
    unit: ClassVar[str] = "game"
    """What the leaderboard's payoff is counted per."""
    house_bot: ClassVar[str] = "sample:random"
    move_time: ClassVar[float | None] = None
    bank: ClassVar[float | None] = None
    """The usual clocks in seconds, for an organiser who sets none. None stands for the arena's."""
    answer_bytes: int = MAX_ANSWER_BYTES
    """The limit on a bot's answer. A game with large actions may raise it, up to 4 MiB."""

    def __init__(
        self, players: int | None = None, rules: Mapping[str, object] | None = None
    ) -> None:
        self.players = (self.usual_players or self.min_players) if players is None else players
        if not self.min_players <= self.players <= self.max_players:
            low, high = self.min_players, self.max_players
            span = f"{low} to {high}" if low < high else str(low)
            reason = self.why_not(self.players)
            raise GameError(
                f"{self.name} is for {span} players, not {self.players}. {reason}".strip()
            )
        self.rules = read_rules(self.options, rules or {})

    @abstractmethod
    def new_state(self, chance: Chance) -> State:
        """A game at its start. All its randomness must come from `chance`."""

    def units(self) -> int:
        """How many of `unit` one game holds."""
        return 1

    def trial_rules(self) -> Mapping[str, Any]:
        """The rules for the short trial of a submitted bot."""
        return self.rules

    def why_not(self, players: int) -> str:
        """Why that many cannot play, as a sentence."""
        return ""

    def tally(self, state: State) -> Sequence[Mapping[str, float]]:
        """Counts from a finished game, by seat. The arena adds them up for each bot."""
        return [{}] * self.players

    def figures(self, totals: Mapping[str, float]) -> Mapping[str, float | None]:
        """What `arena stats` shows, by label, from the sum of one bot's tallies."""
        return totals

    def show_game(self, state: State, names: Sequence[str]) -> str | None:
        """A finished game as text, for `arena replay`. None stands for its list of moves."""
        return None

    def show_view(self, view: Mapping[str, Any], names: Sequence[str]) -> str:
        """A view as text, for the person in `arena play`."""
        return "\n".join(f"{key}: {value}" for key, value in view.items())

    def show_event(self, event: Mapping[str, Any], names: Sequence[str]) -> str:
        return ", ".join(f"{key}: {value}" for key, value in event.items())

    def read_action(self, typed: str) -> str:
        """What a person typed, spelt as the action is. Case and outer spaces do not matter."""
        return typed
