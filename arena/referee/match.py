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
from arena.referee.seat import Moment, Seat

MOST_SIDE_BY_SIDE = 50
"""The games that a batched leg has in play at once, so that memory does not grow with boards."""


def play_match(
    spec: MatchSpec, host: Host, game_ended: Callable[[], None] = lambda: None
) -> MatchResult:
    """Whatever the bots do, this returns. An exception is the arena's failure, or the game's."""
    match = _Match(spec, host, game_ended)
    with naming(match.game):
        openings = [draw_opening(match.game, board.chance, spec.opening) for board in spec.boards]
        for leg in range(spec.legs):
            match.play_leg(leg, openings)
    return MatchResult(
        tuple(match.games),
        tuple(match.faults),
        tuple(match.logs),
        tuple(match.move_times),
        tuple(match.tallies),
        tuple(match.time_spent),
        match.starting,
    )


def _program(host: Host, digest: str) -> Program | str:
    """The bot, or why it cannot be built or run here."""
    try:
        return host.program(digest)
    except BotError as error:
        return str(error)


class _Match:
    """A match in progress: it gathers the parts of the result, leg by leg."""

    def __init__(self, spec: MatchSpec, host: Host, game_ended: Callable[[], None]) -> None:
        self.games: list[Played] = []
        self.faults: list[FaultRecord] = []
        self.logs: list[LegOutput] = []
        self.move_times: list[Counter[int]] = [Counter() for _ in spec.bots]
        self.tallies: list[dict[str, float]] = [{} for _ in spec.bots]
        self.time_spent = [TimeSpent()] * len(spec.bots)
        self.starting = 0.0
        self._spec, self._host = spec, host
        programs = {digest: _program(host, digest) for digest in dict.fromkeys(spec.bots)}
        self._programs = {position: programs[digest] for position, digest in enumerate(spec.bots)}
        self.game = spec.game.load()
        self._game_ended = game_ended
        self._players: dict[int, TimedPlayer | InProcessPlayer] = {}
        self._forfeited: set[int] = set()
        self._leg, self._side_by_side = 0, 1

    def play_leg(self, leg: int, openings: Sequence[Sequence[Choice]]) -> None:
        spec = self._spec
        self._leg, self._side_by_side = leg, 1
        fixtures = [
            Fixture(number, board.chance, board.positions(leg), openings[number])
            for number, board in enumerate(spec.boards)
        ]
        with self._launcher() as launcher:
            began = time.monotonic()
            seats = self._take_seats(launcher)
            self.starting += time.monotonic() - began
            if all(it.takes_batches() for p, it in self._players.items() if seats[p].player):
                most = min(MOST_SIDE_BY_SIDE, largest_batch(self.game.answer_bytes))
                self._side_by_side = ceil(
                    len(fixtures) / ceil(len(fixtures) / most)
                )  # Even groups.
            ends = play_games(self.game, fixtures, seats, self._side_by_side, self._game_ended)
            for fixture, (state, choices) in zip(fixtures, ends, strict=True):
                self._keep(fixture, state, choices, seats)
        for position, player in self._players.items():
            self.move_times[position].update(bucket_counts(player.move_times))
            self.time_spent[position] += player.time_spent()
            if output := player.output():
                self.logs.append(LegOutput(position, leg, output))

    def _launcher(self) -> LegPlayers | InProcessLeg:
        if self._spec.in_process:
            return InProcessLeg(self._spec.limits, self.game.answer_bytes)
        return LegPlayers(self._spec.limits, self._host, self.game.answer_bytes)

    def _keep(
        self, fixture: Fixture, state: State, choices: Sequence[Choice], seats: Sequence[Seat]
    ) -> None:
        game, positions, opening = self.game, tuple(fixture.positions), len(fixture.opening)
        payoffs = payoffs_of(game, state)
        self.games.append(
            Played(self._leg, fixture.board, positions, payoffs, tuple(choices), opening)
        )
        for position, tally in zip(positions, tallies_of(game, state), strict=True):
            # Even if it forfeited in that game, or quitting would hide a loss.
            if fixture.board < seats[position].games_started:
                add_tally(self.tallies[position], tally)

    def _take_seats(self, launcher: LegPlayers | InProcessLeg) -> list[Seat]:
        programs = self._programs
        self._players = {
            position: launcher.launch(program)
            for position, program in programs.items()
            if position not in self._forfeited and not isinstance(program, str)
        }
        params = dict(enumerate(self._spec.params))
        seats = [
            Seat(self._players.get(p), partial(self._record, p), params.get(p)) for p in programs
        ]
        for position, program in programs.items():
            try:
                if position in self._players:
                    self._players[position].greet()
                elif position not in self._forfeited:
                    raise FaultError(FaultKind.START, str(program))
            except FaultError as fault:
                seats[position].forfeit(fault)
        return seats

    def _record(self, position: int, seat: Seat, fault: FaultError, moment: Moment) -> None:
        forfeit = seat.player is None
        if forfeit:
            self._forfeited.add(position)
        player = self._players.get(position)
        self.faults.append(
            FaultRecord(
                position=position,
                leg=self._leg,
                board=moment.board,
                kind=fault.kind,
                detail=fault.detail,
                place=moment.place,
                forfeit=forfeit,
                message=moment.message,
                banks=tuple(player.banks if player else ()),
                timing=fault.timing,
                move=moment.move,
                answer=fault.answer,
                side_by_side=self._side_by_side,
            )
        )
