"""The replay of a game that is stored as its choices, which the stepper plays again."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from arena.api.reading.replay_interface import Replay
from arena.games import Game, State
from arena.games.kaggle import KaggleGame
from arena.model.match import Played, Scoreline
from arena.model.steps import Asked, Step
from arena.referee import spectator
from arena.referee.asked import asked_in
from arena.referee.rerun import record_of, rerun
from arena.store.tournament import StoredTournament
from protocol.codec import as_sent


class SteppedReplay(Replay):
    """A game that is played again. Its methods raise ArenaError if it no longer plays as it did."""

    def __init__(
        self, stored: StoredTournament, game: Game, line: Scoreline, played: Played
    ) -> None:
        super().__init__(stored, line, played)
        self._game = game
        self._chance = stored.plan.chance_in(line.match, played)
        self._final_state: State | None = None
        """Kept from the last time that the game was played through, which may take seconds."""
        self.moves_belong_to_step_before = isinstance(game, KaggleGame)

    def opening_moves(self) -> int:
        if not self.played.opening:
            return 0
        return sum(len(step.seats) for step in self.outline if step.opening)

    def record(self) -> Any:
        self._final_state, moves = rerun(self._game, self._chance, self.played)
        return as_sent(record_of(self._final_state, moves))

    def first_step(self) -> Step:
        return spectator.first_step(self._game, self._chance, self.names)

    def walk(self, take: Callable[[Step], None], wants: Callable[[int, bool], bool]) -> None:
        self._final_state = spectator.spectate(
            self._game, self._chance, self.played, self.names, take, wants
        )

    def find_asked(self) -> Sequence[Asked]:
        return asked_in(self._game, self._chance, self.played)

    @cached_property
    def outline(self) -> Sequence[Step]:
        self._final_state, steps = spectator.outline(self._game, self._chance, self.played)
        return steps

    def own_text(self, names: Sequence[str]) -> str | None:
        return self._game.show_game(self._finished(), names)

    def episode(self) -> Any:
        if isinstance(self._game, KaggleGame) and self._game.viewer_file():
            return self._game.episode_to_show(self._finished())
        return None

    def _finished(self) -> State:
        if self._final_state is None:
            self._final_state, _ = rerun(self._game, self._chance, self.played)
        return self._final_state
