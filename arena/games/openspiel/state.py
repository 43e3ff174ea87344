"""One OpenSpiel game in progress, with named actions and with chance drawn from the board."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import pyspiel

from arena.games.base import Action, SimultaneousState, State
from arena.games.chance import Chance
from arena.games.openspiel.pictures import PICTURES


class OpenSpielState(State):
    """Wraps a pyspiel.State, kept as `self.spiel`, and plays its chance nodes from the board.

    Args:
        spiel: The pyspiel.Game to start.
        chance: The source of every chance outcome.
        texts: Which of OpenSpiel's strings a view holds, from `loading.safe_texts`.
        perfect: Whether nothing is hidden, so that every move can be an event.
    """

    def __init__(self, spiel: Any, chance: Chance, texts: Sequence[str], perfect: bool) -> None:
        self.spiel = spiel.new_initial_state()
        self.moves: list[tuple[int | None, str]] = []
        """Each action and the seat that took it, which is None for chance."""
        self._chance = chance
        self._texts = texts
        self._perfect = perfect
        self._events: list[dict[str, Any]] = []
        self._draws: Counter[str] = Counter()
        """How many draws have been made from each set of outcomes."""
        self._ids: dict[int, dict[str, int]] = {}
        """The results of `_legal_ids` in this turn, by seat."""
        self._behind: Any = None
        """A second pyspiel.State, which `draw` keeps one move behind. Not every game can undo."""
        self._settle_chance()

    def current_player(self) -> int:
        return int(self.spiel.current_player())

    def legal_actions(self) -> Sequence[str]:
        return list(self._legal_ids(self.current_player()))

    def apply(self, action: Action) -> None:
        seat = self.current_player()
        self.spiel.apply_action(self._legal_ids(seat)[action])
        self._note(seat, action)
        self._settle_chance()

    def is_terminal(self) -> bool:
        return bool(self.spiel.is_terminal())

    def view(self, seat: int) -> Mapping[str, Any]:
        view: dict[str, Any] = {"seat": seat}
        for text in self._texts:
            view[text] = getattr(self.spiel, f"{text}_string")(seat)
        if self._perfect:
            view["history"] = self.spiel.history()
        if self._is_to_move(seat):
            view["legal_ids"] = list(self._legal_ids(seat).values())
        return view

    def payoffs(self) -> Sequence[float]:
        return list(self.spiel.returns())

    def events(self) -> Sequence[Mapping[str, Any]]:
        return self._events

    def record(self) -> dict[str, Any]:
        return {"moves": self.moves, "history": self.spiel.history()}

    def position(self) -> str:
        played = sum(1 for seat, _ in self.moves if seat is not None)
        return f"move {played + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        return str(self.spiel).rstrip()

    def draw(self, names: Sequence[str]) -> str | None:
        draw = PICTURES.get(self.spiel.get_game().get_type().short_name)
        if draw is None:
            return None
        if self._behind is None:
            self._behind = self.spiel.get_game().new_initial_state()
        for number in self.spiel.history()[len(self._behind.history()) : -1]:
            self._behind.apply_action(number)
        return draw(str(self.spiel), str(self._behind), names)

    def copy(self) -> Self:
        twin = copy(self)
        twin.spiel = self.spiel.clone()
        twin.moves = self.moves.copy()
        twin._events = self._events.copy()
        twin._draws = self._draws.copy()
        twin._ids = {}
        twin._behind = None
        return twin

    def _is_to_move(self, seat: int) -> bool:
        return seat == self.current_player()

    def _legal_ids(self, seat: int) -> dict[str, int]:
        """Return OpenSpiel's number for each legal action, by a name that no other has."""
        if seat not in self._ids:
            ids = self.spiel.legal_actions(seat)
            names = [self._name(seat, number) for number in ids]
            if len(set(names)) < len(names):
                uses = Counter(names)
                names = [
                    f"{name} #{number}" if uses[name] > 1 else name
                    for name, number in zip(names, ids, strict=True)
                ]
            self._ids[seat] = dict(zip(names, ids, strict=True))
        return self._ids[seat]

    def _name(self, player: int, number: int) -> str:
        """Return OpenSpiel's name for an action, on one line and never empty."""
        name = " ".join(self.spiel.action_to_string(player, number).lstrip(",").split())
        return name or f"#{number}"

    def _note(self, seat: int | None, name: str) -> None:
        """Record an action that has just been applied."""
        self._ids = {}
        self.moves.append((seat, name))
        if self._perfect:
            self._events.append({"type": "move", "seat": seat, "action": name})

    def _settle_chance(self) -> None:
        """Play chance's turns, until a seat is to move or the game is over."""
        while self.spiel.is_chance_node():
            number = self._draw(self.spiel.chance_outcomes())
            name = self._name(pyspiel.PlayerId.CHANCE, number)
            self.spiel.apply_action(number)
            self._note(None, name)

    def _draw(self, outcomes: Sequence[tuple[int, float]]) -> int:
        """Draw the number of one of `outcomes`, which are (number, probability) pairs."""
        # Each set of outcomes has its own count of draws, so draws from other sets do not shift
        # this one. The second hand of a game is then the same in every rotation, however early
        # the first was folded.
        pool = str([number for number, _ in outcomes])
        self._draws[pool] += 1
        left = self._chance.fork(pool, self._draws[pool]).random()
        possible = [(number, probability) for number, probability in outcomes if probability > 0]
        for number, probability in possible:
            left -= probability
            if left < 0:
                return number
        return possible[-1][0]  # Rounding left the probabilities' sum just short of 1.


class OpenSpielSimultaneousState(OpenSpielState, SimultaneousState):
    """An OpenSpiel game in progress in which seats move at once, in some turns or in all."""

    def current_players(self) -> Sequence[int]:
        return [seat for seat in range(self.spiel.num_players()) if self._is_to_move(seat)]

    def legal_actions_for(self, seat: int) -> Sequence[str]:
        return list(self._legal_ids(seat))

    def apply_together(self, actions: Mapping[int, Action]) -> None:
        if not self.spiel.is_simultaneous_node():
            self.apply(actions[self.current_player()])
            return
        # OpenSpiel wants a number for every seat, and ignores that of a seat with no action.
        seats = range(self.spiel.num_players())
        self.spiel.apply_actions(
            [self._legal_ids(seat)[actions[seat]] if seat in actions else 0 for seat in seats]
        )
        for seat, action in actions.items():
            self._note(seat, action)
        self._settle_chance()

    def _is_to_move(self, seat: int) -> bool:
        if self.spiel.is_simultaneous_node():
            return bool(self._legal_ids(seat))
        return super()._is_to_move(seat)
