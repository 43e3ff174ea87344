"""The two interfaces that every game implements: a Game makes a State."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from arena.games.chance import Chance
from arena.games.options import GameError, Option, read_rules

Action = Any
"""A string, a number, a boolean, or a list or map of these. Strings read best."""


class State(ABC):
    """One game in progress. Chance is settled inside `apply`, so it is always someone's turn."""

    @abstractmethod
    def current_player(self) -> int:
        """The seat to move."""

    @abstractmethod
    def legal_actions(self) -> Sequence[Action]:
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

    def copy(self) -> Self:
        from copy import deepcopy

        return deepcopy(self)


class Game(ABC):
    """A game with its number of players and its rules chosen."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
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
