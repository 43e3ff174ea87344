"""Referees a match: each leg with new processes, each board once a leg."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, isfinite

from arena.bots.host import Host
from arena.games import State
from arena.games.openings import draw_opening
from arena.games.plain import FlawError, naming, payoffs_of, tallies_of
from arena.games.stepper import Choice
from arena.gateway.leg_doors import LegDoors
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.gateway import ProcessCalls
from arena.model.match import LegOutput, MatchResult, MatchSpec, Played, add_tally
from arena.model.move_times import TimeSpent, bucket_counts
from arena.model.printout import Printout
from arena.players.channel import largest_batch
from arena.players.in_process import InProcessLeg, InProcessPlayer
from arena.players.leg import LegPlayers
from arena.players.player import TimedPlayer
from arena.referee.forfeited_games import count_forfeits
from arena.referee.game import Fixture, Role, play_games, roles_of
from arena.referee.lineup import MOST_OUTPUT, line_up
from arena.referee.programs.match import play_relayed_match
from arena.referee.refereed import MOST_WARNINGS, Moment, RefereedPlayer
from arena.units import show_duration

MOST_SIDE_BY_SIDE = 50
"""The games that a batched leg has in play at once, so that memory does not grow with boards."""
_Launcher = LegPlayers | InProcessLeg


def play_match(
    spec: MatchSpec, host: Host, game_ended: Callable[[], None] = lambda: None
) -> MatchResult:
    """Play a match, and call `game_ended` after each of its games.

    Whatever the bots do, this returns. An exception is the arena's failure, or the game's.
    """
    if spec.game.program:
        return play_relayed_match(spec, spec.game.program, host, game_ended)
    match = _MatchInPlay(spec, host, game_ended)
    with naming(match.game):
        for leg in range(spec.legs):
            match.play_leg(leg)
        return match.result()


class _MatchInPlay:
    """A match in progress: it gathers the parts of the result, leg by leg."""

    def __init__(self, spec: MatchSpec, host: Host, game_ended: Callable[[], None]) -> None:
        self._spec = spec
        self._host = host
        self._game_ended = game_ended
        self._programs = line_up(spec, host)
        self.game = spec.game.load()
        self._has_partners = any(board.sides for board in spec.boards)
        self._forfeited: set[int] = set()
        """The positions that are out of the match."""
        self._openings: dict[int, Sequence[Choice]] = {}
        """By board. One is drawn again only if the next leg has a deal of its own."""

        # The leg in play.
        self._leg = 0
        self._side_by_side = 1
        self._players: dict[Role, RefereedPlayer] = {}
        self._launched: dict[Role, TimedPlayer | InProcessPlayer] = {}
        """The latest player that was launched for each role, even if it has forfeited."""
        self._first_boards: dict[Role, int] = {}
        """The board for which that player was launched."""
        self._outputs: dict[Role, Printout] = {}
        """What each role's players have printed."""
        self._doors = LegDoors(host.gateway, leg=0, description=self.game.description)

        # The parts of the result.
        self._games: list[Played] = []
        self._faults: list[FaultRecord] = []
        self._logs: list[LegOutput] = []
        self._calls: list[ProcessCalls] = []
        self._move_times: list[Counter[int]] = [Counter() for _ in spec.bots]
        self._tallies: list[dict[str, float]] = [{} for _ in spec.bots]
        self._time_spent = [TimeSpent()] * len(spec.bots)
        self._starting = 0.0
        self._warnings: list[dict[str, None]] = [{} for _ in spec.bots]
        """By position: the warnings as keys, so that each comes once."""

    def play_leg(self, leg: int) -> None:
        """Start the bots anew, play each board once, and stop them."""
        self._leg = leg
        self._side_by_side = 1  # For the record of a fault that comes before the games.
        self._players = {}
        self._launched = {}
        self._outputs = {}
        self._doors = LegDoors(self._host.gateway, leg, self.game.description)
        fixtures = [self._fixture(number, leg) for number in range(len(self._spec.boards))]
        roles = sorted({role for fixture in fixtures for role in roles_of(fixture.positions)})
        with self._launcher() as launcher:
            self._start_players(launcher, roles, board=0)
            if self._spec.forfeit == "game":
                self._play_with_restarts(launcher, fixtures)
            else:
                self._side_by_side = self._games_at_once(len(fixtures))
                self._play(fixtures)
        for role in self._launched:
            self._record_times_and_output(role)
        for position in range(len(self._programs)):
            if (output := self._output_of(position)).text:
                self._logs.append(LegOutput(position, leg, output.text, output.spans))
        self._calls += self._doors.finish()

    def _play_with_restarts(self, launcher: _Launcher, fixtures: Sequence[Fixture]) -> None:
        """Play the games in turn. A bot that forfeits one gets a new process for the next.

        They are never played side by side. A process that failed would then take several games
        with it, or its successor would be dealt what the bot had seen already.
        """
        for fixture in fixtures:
            if fixture.board > 0:
                stopped = [role for role in self._launched if self._players[role].player is None]
                self._start_players(launcher, stopped, fixture.board)
            self._play([fixture])

    def _play(self, fixtures: Sequence[Fixture]) -> None:
        players = self._players
        ends = play_games(self.game, fixtures, players, self._side_by_side, self._game_ended)
        for fixture, (state, choices) in zip(fixtures, ends, strict=True):
            self._record_game(fixture, state, choices)
        for role, player in players.items():
            warnings = self._warnings[role.position]
            if len(warnings) < MOST_WARNINGS:
                warnings.update(dict.fromkeys(player.warnings))

    def result(self) -> MatchResult:
        return MatchResult(
            games=tuple(count_forfeits(self._games, self._lowest_payoff())),
            faults=tuple(self._faults),
            logs=tuple(self._logs),
            calls=tuple(self._calls),
            move_times=tuple(self._move_times),
            tallies=tuple(self._tallies),
            time_spent=tuple(self._time_spent),
            starting=self._starting,
            warnings=tuple(map(tuple, self._warnings)),
        )

    def _lowest_payoff(self) -> float | None:
        lowest = self.game.lowest_payoff()
        if lowest is not None and not (isinstance(lowest, int | float) and isfinite(lowest)):
            raise FlawError(f"lowest_payoff() must return a number or None, not {lowest!r}")
        return lowest

    def _fixture(self, number: int, leg: int) -> Fixture:
        """The game of that board in that leg."""
        board = self._spec.boards[number]
        chance = board.chance_in(leg)
        if leg == 0 or board.deals == "fresh":
            self._openings[number] = draw_opening(self.game, chance, self._spec.opening)
        return Fixture(number, chance, board.positions(leg), self._openings[number])

    def _launcher(self) -> _Launcher:
        if self._spec.in_process:
            return InProcessLeg(self._spec.limits, self.game.answer_bytes)
        return LegPlayers(self._spec.limits, self._host, self.game.answer_bytes)

    def _start_players(self, launcher: _Launcher, roles: Sequence[Role], board: int) -> None:
        """Launch a player for each role whose bot is still in the match, and await their hellos.

        A bot forfeits if one of its players does not say hello.
        """
        began = time.monotonic()
        problems = {
            role: self._launch(launcher, role, board)
            for role in roles
            if role.position not in self._forfeited
        }
        params = dict(enumerate(self._spec.params))
        first_problems: dict[int, tuple[Role, FaultError]] = {}
        for role in roles:
            problem = problems.get(role)
            launched = self._launched[role] if role in problems and not problem else None
            report = partial(self._record_fault, role)
            self._players[role] = RefereedPlayer(
                launched, report, params.get(role.position), launched.printed if launched else None
            )
            if launched is not None:
                try:
                    launched.greet()
                except FaultError as fault:
                    problem = fault
            if problem:
                first_problems.setdefault(role.position, (role, problem))
        for role, problem in first_problems.values():
            self._players[role].forfeit(problem, Moment(board=board))
        self._starting += time.monotonic() - began

    def _launch(self, launcher: _Launcher, role: Role, board: int) -> FaultError | None:
        """Launch a player, with the time that it has left in this leg. Return any fault instead."""
        self._first_boards[role] = board
        program = self._programs[role.position]
        if isinstance(program, str):
            return FaultError(FaultKind.START, program)
        earlier = self._launched.get(role)
        left = earlier.time_left() if earlier else self._spec.limits
        if left.start_time <= 0:
            return FaultError(
                FaultKind.START,
                "It could not be started again after its forfeit, because it has used up this"
                f" leg's start time of {show_duration(self._spec.limits.start_time)}.",
            )
        if earlier:
            self._record_times_and_output(role)
        door = self._doors.open(role.position, board, role.partner)
        self._launched[role] = launcher.launch(program, left, door)
        return None

    def _games_at_once(self, games: int) -> int:
        """How many of the leg's games to play side by side: 1, unless every bot takes batches."""
        if self._host.gateway:  # Each call to a model must belong to one game.
            return 1
        for role, player in self._launched.items():
            if role.position not in self._forfeited and not player.takes_batches():
                return 1
        most = min(MOST_SIDE_BY_SIDE, largest_batch(self.game.answer_bytes))
        groups = ceil(games / most)
        return ceil(games / groups)  # So that the groups are of much the same size.

    def _record_game(self, fixture: Fixture, state: State, choices: Sequence[Choice]) -> None:
        players = [self._players[role] for role in roles_of(fixture.positions)]
        stopped = (seat for seat, player in enumerate(players) if player.player is None)
        self._games.append(
            Played(
                leg=self._leg,
                board=fixture.board,
                positions=tuple(fixture.positions),
                payoffs=payoffs_of(self.game, state),
                choices=tuple(choices),
                opening=len(fixture.opening),
                forfeited=tuple(stopped) if self._spec.forfeit == "game" else (),
            )
        )
        # Every game that a bot began counts, even if it forfeited there. Otherwise it could hide a
        # loss by quitting.
        began = {
            position
            for position, player in zip(fixture.positions, players, strict=True)
            if fixture.board in player.boards_started
        }
        for position, tally in zip(fixture.positions, tallies_of(self.game, state), strict=True):
            if position in began:
                add_tally(self._tallies[position], tally)

    def _record_times_and_output(self, role: Role) -> None:
        """Record those of the role's latest player, which has been stopped."""
        player = self._launched[role]
        spent = player.time_spent()
        if role in self._outputs:  # An earlier player has counted this leg.
            spent = replace(spent, legs=0, legs_charged=0)
        self._time_spent[role.position] += spent
        self._move_times[role.position].update(bucket_counts(player.move_times))
        output = self._outputs.get(role, Printout()) + player.printed.printout()
        self._outputs[role] = output.part(-MOST_OUTPUT)

    def _output_of(self, position: int) -> Printout:
        """What the bot printed in this leg. If it fills a side, each partner's has a heading."""
        if not self._has_partners:
            return self._outputs.get(Role(position), Printout())
        parts = (
            output.under(f"partner {role.partner + 1}")
            for role, output in sorted(self._outputs.items())
            if role.position == position and output.text
        )
        return sum(parts, Printout())

    def _record_fault(
        self, role: Role, refereed: RefereedPlayer, fault: FaultError, moment: Moment
    ) -> None:
        """Record a fault. If it is a forfeit, it is the whole side's, so its partners stop too."""
        position = role.position
        forfeit = refereed.player is None
        launched = self._launched.get(role)
        if forfeit:
            for other, player in self._players.items():
                if other.position == position:
                    player.stop()
            # A bot that cannot be built is not tried again for each game.
            if self._spec.forfeit == "match" or launched is None:
                self._forfeited.add(position)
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
                first_board=self._first_boards[role],
                partner=role.partner if self._has_partners else None,
                quotes_output=fault.quotes_output,
            )
        )
