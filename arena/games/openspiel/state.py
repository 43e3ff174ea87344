"""One OpenSpiel game in progress, with named actions and with chance drawn from the board."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any, Self

import pyspiel

from arena.games.base import Action, SimultaneousState, State
from arena.games.chance import Chance


class OpenSpielState(State):
    """Wraps `spiel`, a pyspiel.State, and settles its chance nodes."""

    def __init__(self, spiel: Any, chance: Chance, texts: Sequence[str], perfect: bool) -> None:
        self.spiel = spiel.new_initial_state()
        self.moves: list[tuple[int | None, str]] = []
        """Each action and the seat that took it, which is None for chance."""
        self._chance = chance
        self._texts = texts
        self._perfect = perfect
        self._events: list[dict[str, Any]] = []
        self._draws: Counter[str] = Counter()
        self._ids: dict[int, dict[str, int]] = {}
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
        return f"move {sum(seat is not None for seat, _ in self.moves) + 1}"

    def show_position(self, names: Sequence[str]) -> str:
        return str(self.spiel).rstrip()

    def copy(self) -> Self:
        twin = copy(self)
        twin.spiel = self.spiel.clone()
        twin.moves, twin._events = self.moves.copy(), self._events.copy()
        twin._draws, twin._ids = self._draws.copy(), {}
        return twin

    def _is_to_move(self, seat: int) -> bool:
        return seat == self.current_player()

    def _legal_ids(self, seat: int) -> dict[str, int]:
        """OpenSpiel's number for each legal action, by name."""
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
        name = " ".join(self.spiel.action_to_string(player, number).lstrip(",").split())
        return name or f"#{number}"

    def _note(self, seat: int | None, name: str) -> None:
        """Record an action that has just been applied."""
        self._ids = {}
        self.moves.append((seat, name))
        if self._perfect:
            self._events.append({"type": "move", "seat": seat, "action": name})

    def _settle_chance(self) -> None:
        while self.spiel.is_chance_node():
            number = self._draw(self.spiel.chance_outcomes())
            name = self._name(pyspiel.PlayerId.CHANCE, number)
            self.spiel.apply_action(number)
            self._note(None, name)

    def _draw(self, outcomes: Sequence[tuple[int, float]]) -> int:
        # Keyed by what is drawn from, not by how many draws came before: the second hand of a
        # game is then the same in every rotation, however early the first was folded.
        pool = str([number for number, _ in outcomes])
        self._draws[pool] += 1
        left = self._chance.fork(pool, self._draws[pool]).random()
        possible = [(number, odds) for number, odds in outcomes if odds > 0]
        for number, odds in possible:
            left -= odds
            if left < 0:
                return number
        return possible[-1][0]


class OpenSpielSimultaneousState(OpenSpielState, SimultaneousState):
    """For a game in which seats move at once, in some turns or in all."""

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
