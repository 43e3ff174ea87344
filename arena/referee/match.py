"""Referees a match: each leg with new processes, each board once a leg."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import ceil

from arena.bots.host import Host
from arena.bots.program import Program
from arena.errors import BotError
from arena.games import State
from arena.games.openings import draw_opening
from arena.games.plain import naming, payoffs_of, tallies_of
from arena.games.stepper import Choice
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.match import LegOutput, MatchResult, MatchSpec, Played, add_tally
from arena.model.move_times import TimeSpent, bucket_counts
from arena.players.channel import largest_batch
from arena.players.in_process import InProcessLeg, InProcessPlayer
from arena.players.leg import LegPlayers
from arena.players.player import TimedPlayer
from arena.referee.game import Fixture, play_games
from arena.referee.refereed import Moment, RefereedPlayer
from arena.sandbox.traces import load_into_cache

MOST_SIDE_BY_SIDE = 50
"""The games that a batched leg has in play at once, so that memory does not grow with boards."""


def play_match(
    spec: MatchSpec, host: Host, game_ended: Callable[[], None] = lambda: None
) -> MatchResult:
    """Play a match, and call `game_ended` after each of its games.

    Whatever the bots do, this returns. An exception is the arena's failure, or the game's.
    """
    match = _MatchInPlay(spec, host, game_ended)
    with naming(match.game):
        for leg in range(spec.legs):
            match.play_leg(leg)
    return match.result()


def _program_or_problem(host: Host, digest: str) -> Program | str:
    """The bot, or why it cannot be built or run here."""
    try:
        return host.program(digest)
    except BotError as error:
        return str(error)


class _MatchInPlay:
    """A match in progress: it gathers the parts of the result, leg by leg."""

    def __init__(self, spec: MatchSpec, host: Host, game_ended: Callable[[], None]) -> None:
        self._spec = spec
        self._host = host
        self._game_ended = game_ended
        by_digest = {
            digest: _program_or_problem(host, digest) for digest in dict.fromkeys(spec.bots)
        }
        if host.sandbox.active and not spec.in_process:
            for program in by_digest.values():
                if isinstance(program, Program):
                    load_into_cache(program.folder)
        self._programs = [by_digest[digest] for digest in spec.bots]
        self.game = spec.game.load()
        self._forfeited: set[int] = set()
        self._openings: dict[int, Sequence[Choice]] = {}
        """By board. One is drawn again only if the next leg has a deal of its own."""

        # The leg in play.
        self._leg = 0
        self._side_by_side = 1
        self._launched: dict[int, TimedPlayer | InProcessPlayer] = {}
        """By position: the players that were launched for it, even if they have since forfeited."""

        # The parts of the result.
        self._games: list[Played] = []
        self._faults: list[FaultRecord] = []
        self._logs: list[LegOutput] = []
        self._move_times: list[Counter[int]] = [Counter() for _ in spec.bots]
        self._tallies: list[dict[str, float]] = [{} for _ in spec.bots]
        self._time_spent = [TimeSpent()] * len(spec.bots)
        self._starting = 0.0

    def play_leg(self, leg: int) -> None:
        """Start the bots anew, play each board once, and stop them."""
        self._leg = leg
        self._side_by_side = 1  # For the record of a fault that comes before the games.
        fixtures = [self._fixture(number, leg) for number in range(len(self._spec.boards))]
        with self._launcher() as launcher:
            began = time.monotonic()
            players = self._start_players(launcher)
            self._starting += time.monotonic() - began
            self._side_by_side = self._games_at_once(len(fixtures))
            ends = play_games(self.game, fixtures, players, self._side_by_side, self._game_ended)
            for fixture, (state, choices) in zip(fixtures, ends, strict=True):
                self._record_game(fixture, state, choices, players)
        self._record_times_and_output()

    def result(self) -> MatchResult:
        return MatchResult(
            games=tuple(self._games),
            faults=tuple(self._faults),
            logs=tuple(self._logs),
            move_times=tuple(self._move_times),
            tallies=tuple(self._tallies),
            time_spent=tuple(self._time_spent),
            starting=self._starting,
        )

    def _fixture(self, number: int, leg: int) -> Fixture:
        """The game of that board in that leg."""
        board = self._spec.boards[number]
        chance = board.chance_in(leg)
        if leg == 0 or board.deals == "fresh":
            self._openings[number] = draw_opening(self.game, chance, self._spec.opening)
        return Fixture(number, chance, board.positions(leg), self._openings[number])

    def _launcher(self) -> LegPlayers | InProcessLeg:
        if self._spec.in_process:
            return InProcessLeg(self._spec.limits, self.game.answer_bytes)
        return LegPlayers(self._spec.limits, self._host, self.game.answer_bytes)

    def _start_players(self, launcher: LegPlayers | InProcessLeg) -> list[RefereedPlayer]:
        """Launch each bot that is still in the match. One that does not say hello forfeits."""
        self._launched = {
            position: launcher.launch(program)
            for position, program in enumerate(self._programs)
            if position not in self._forfeited and isinstance(program, Program)
        }
        params = dict(enumerate(self._spec.params))
        players = []
        for position, program in enumerate(self._programs):
            launched = self._launched.get(position)
            report = partial(self._record_fault, position)
            player = RefereedPlayer(launched, report, params.get(position))
            players.append(player)
            if launched is not None:
                try:
                    launched.greet()
                except FaultError as fault:
                    player.forfeit(fault)
            elif isinstance(program, str) and position not in self._forfeited:
                player.forfeit(FaultError(FaultKind.START, program))
        return players

    def _games_at_once(self, games: int) -> int:
        """How many of the leg's games to play side by side: 1, unless every bot takes batches."""
        for position, player in self._launched.items():
            if position not in self._forfeited and not player.takes_batches():
                return 1
        most = min(MOST_SIDE_BY_SIDE, largest_batch(self.game.answer_bytes))
        groups = ceil(games / most)
        return ceil(games / groups)  # So that the groups are of much the same size.

    def _record_game(
        self,
        fixture: Fixture,
        state: State,
        choices: Sequence[Choice],
        players: Sequence[RefereedPlayer],
    ) -> None:
        self._games.append(
            Played(
                leg=self._leg,
                board=fixture.board,
                positions=tuple(fixture.positions),
                payoffs=payoffs_of(self.game, state),
                choices=tuple(choices),
                opening=len(fixture.opening),
            )
        )
        for position, tally in zip(fixture.positions, tallies_of(self.game, state), strict=True):
            # Every game that a bot began counts, even if it forfeited there. Otherwise it could
            # hide a loss by quitting.
            if fixture.board < players[position].games_started:
                add_tally(self._tallies[position], tally)

    def _record_times_and_output(self) -> None:
        for position, player in self._launched.items():
            self._move_times[position].update(bucket_counts(player.move_times))
            self._time_spent[position] += player.time_spent()
            if output := player.output():
                self._logs.append(LegOutput(position, self._leg, output))

    def _record_fault(
        self, position: int, refereed: RefereedPlayer, fault: FaultError, moment: Moment
    ) -> None:
        forfeit = refereed.player is None
        if forfeit:
            self._forfeited.add(position)
        launched = self._launched.get(position)
        self._faults.append(
            FaultRecord(
                position=position,
                leg=self._leg,
                board=moment.board,
                kind=fault.kind,
                detail=fault.detail,
                place=moment.place,
                forfeit=forfeit,
                message=moment.message,
                banks=tuple(launched.banks) if launched else (),
                timing=fault.timing,
                move=moment.move,
                answer=fault.answer,
                side_by_side=self._side_by_side,
                quotes_output=fault.quotes_output,
            )
        )
