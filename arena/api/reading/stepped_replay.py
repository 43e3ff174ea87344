"""The replay of a game that is stored as its choices, which the stepper plays again."""

from collections.abc import Callable
from typing import Any

from arena.api.reading.replay_interface import Replay
from arena.games import Game
from arena.games.stepper import Stepper
from arena.model.match import Played, Scoreline
from arena.model.steps import Step
from arena.referee import spectator
from arena.referee.rerun import Applied, record_of, rerun
from arena.store.tournament import StoredTournament
from protocol.codec import as_sent


class SteppedReplay(Replay):
    """A game that is played again. Raises ArenaError if it no longer plays as it did."""

    def __init__(
        self, stored: StoredTournament, game: Game, line: Scoreline, played: Played
    ) -> None:
        super().__init__(stored, line, played)
        self._game = game
        self._chance = stored.plan.chance_in(line.match, played)
        watch = self._count_opening if played.opening else None
        self._state, self._moves = rerun(game, self._chance, played, watch)

    def _count_opening(self, applied: Applied, stepper: Stepper) -> None:
        if applied.opening:
            self.opening = stepper.moves

    def record(self) -> Any:
        return as_sent(record_of(self._state, self._moves))

    def first_step(self) -> Step:
        return spectator.first_step(self._game, self._chance, self.names)

    def walk(self, take: Callable[[Step], None], wants: Callable[[int, bool], bool]) -> None:
        spectator.spectate(self._game, self._chance, self.played, self.names, take, wants)

    def own_text(self) -> str | None:
        return self._game.show_game(self._state, self.names)
