"""Referees a match: each leg with new processes, each board once a leg."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from arena.bots.foul import FaultKind, Foul
from arena.bots.player import TimedPlayer
from arena.bots.site import Site
from arena.bots.table import Table
from arena.referee.game import play_game
from arena.referee.move_times import bucket_counts
from arena.referee.seat import Seat
from arena.referee.spec import Incident, Log, MatchResult, MatchSpec, Played, add_tally


def play_match(
    spec: MatchSpec, site: Site, game_ended: Callable[[], None] = lambda: None
) -> MatchResult:
    """Whatever the bots do, this returns. An exception is the arena's failure, or the game's."""
    match = _Match(spec, site, game_ended)
    for leg in range(spec.legs):
        match.play_leg(leg)
    return MatchResult(
        tuple(match.games),
        tuple(match.faults),
        tuple(match.logs),
        tuple(match.move_times),
        tuple(match.tallies),
    )


class _Match:
    def __init__(self, spec: MatchSpec, site: Site, game_ended: Callable[[], None]) -> None:
        self.games: list[Played] = []
        self.faults: list[Incident] = []
        self.logs: list[Log] = []
        self.move_times: list[Counter[int]] = [Counter() for _ in spec.bots]
        self.tallies: list[dict[str, float]] = [{} for _ in spec.bots]
        self._spec, self._site = spec, site
        self._game = spec.game.load()
        self._game_ended = game_ended
        self._players: dict[int, TimedPlayer] = {}
        self._forfeited: set[int] = set()
        self._leg = self._board = 0

    def play_leg(self, leg: int) -> None:
        spec = self._spec
        self._leg, self._board = leg, 0
        with Table(spec.limits, self._site) as table:
            seats = self._take_seats(table)
            for number, board in enumerate(spec.boards):
                self._board = number
                positions = board.positions(leg)
                state, choices = play_game(self._game, board.chance, [seats[p] for p in positions])
                payoffs = tuple(p if type(p) is int else float(p) for p in state.payoffs())
                self.games.append(Played(leg, number, positions, payoffs, tuple(choices)))
                for position, tally in zip(positions, self._game.tally(state), strict=True):
                    if position not in self._forfeited:
                        add_tally(self.tallies[position], tally)
                self._game_ended()
        for position, player in self._players.items():
            self.move_times[position].update(bucket_counts(player.move_times))
            if output := player.bot.process.output.data():
                self.logs.append(Log(position, leg, output))

    def _take_seats(self, table: Table) -> list[Seat]:
        programs = {p: self._site.programs[digest] for p, digest in enumerate(self._spec.bots)}
        self._players = {
            position: table.launch(program)
            for position, program in programs.items()
            if position not in self._forfeited and not isinstance(program, str)
        }
        seats = [Seat(self._players.get(p), partial(self._record, p)) for p in programs]
        for position, program in programs.items():
            try:
                if position in self._players:
                    self._players[position].greet()
                elif position not in self._forfeited:
                    raise Foul(FaultKind.START, str(program))
            except Foul as foul:
                seats[position].penalise(foul)
        return seats

    def _record(self, position: int, seat: Seat, foul: Foul) -> None:
        forfeit = seat.player is None
        if forfeit:
            self._forfeited.add(position)
        player = self._players.get(position)
        self.faults.append(
            Incident(
                position=position,
                leg=self._leg,
                board=self._board,
                kind=foul.kind,
                detail=foul.detail,
                place=seat.position,
                forfeit=forfeit,
                message=seat.sent,
                banks=tuple(player.banks if player else ()),
                timing=foul.timing,
            )
        )
