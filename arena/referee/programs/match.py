"""Referees a match of a game program: each game with a new process of it, and of every bot."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from arena.bots.host import Host
from arena.errors import BotError
from arena.games import Chance
from arena.games.programs.game import ProgramSpec
from arena.gateway.leg_doors import LegDoors
from arena.model.faults import FaultError, FaultKind, FaultRecord
from arena.model.gateway import ProcessCalls
from arena.model.match import LegOutput, MatchResult, MatchSpec, Played
from arena.model.move_times import ClosestCall, TimeSpent, bucket_counts
from arena.model.printout import Printout, Span
from arena.model.transcript import Transcript
from arena.players.line_player import LinePlayer
from arena.players.line_table import LineTable
from arena.players.lines.environment import parameter_variables
from arena.referee.forfeited_games import count_forfeits
from arena.referee.lineup import MOST_OUTPUT, line_up
from arena.referee.programs.explanations import ejection, last_exchange, reaction
from arena.referee.programs.payoffs import place_payoffs
from arena.referee.programs.relay import Relay, SeatFault
from arena.referee.programs.running_game import ProgramError, RunningGame
from arena.referee.programs.wire import Wire

_LEAST_SECONDS_A_TURN = 10.0
"""What the program gets to reach each request, unless the bots' start time is more."""


def play_relayed_match(
    spec: MatchSpec, game: ProgramSpec, host: Host, game_ended: Callable[[], None]
) -> MatchResult:
    """Play a match, and call `game_ended` after each game. Raises ProgramError if it is void."""
    match = _RelayedMatch(spec, game, host)
    for leg in range(spec.legs):
        for board in range(len(spec.boards)):
            match.play_game(leg, board)
            game_ended()
    return match.result()


def seed_of(chance: Chance) -> int:
    """The seed that the program is sent for a game: a signed 64-bit number."""
    return chance.fork("program").below(2**64) - 2**63


class _RelayedMatch:
    """A match in progress: it gathers the parts of the result, game by game."""

    def __init__(self, spec: MatchSpec, game: ProgramSpec, host: Host) -> None:
        self._spec = spec
        self._game = game
        self._host = host
        try:
            self._built_game = host.program(game.digest)
        except BotError as error:
            raise ProgramError(f"The game {game.name} cannot be played. {error}") from None
        self._bots = line_up(spec, host)

        self._games: list[Played] = []
        self._faults: list[FaultRecord] = []
        self._calls: list[ProcessCalls] = []
        self._outputs: dict[tuple[int, int], Printout] = {}
        """By leg and position: what the bot's processes have printed."""
        self._move_times: list[Counter[int]] = [Counter() for _ in spec.bots]
        self._time_spent = [TimeSpent()] * len(spec.bots)
        self._closest_calls = [ClosestCall()] * len(spec.bots)
        self._starting = 0.0
        self._failures: list[str] = []

    def play_game(self, leg: int, board: int) -> None:
        """Start the bots and the program, play one game, and stop them."""
        positions = self._spec.boards[board].positions(leg)
        seed = seed_of(self._spec.boards[board].chance_in(leg))
        began = time.monotonic()
        doors = LegDoors(self._host.gateway, leg, self._game.description)
        with LineTable(self._spec.limits, self._host) as table:
            players = [self._launch(table, doors, position, board) for position in positions]
            self._starting += time.monotonic() - began
            relay = self._relay(table, players, positions, seed)
        self._calls += [_with_moves(process, relay.transcript) for process in doors.finish()]
        self._record_game(leg, board, positions, relay)
        for position, player in zip(positions, players, strict=True):
            if isinstance(player, LinePlayer):
                self._record_times(position, player)
                self._record_output(leg, board, position, player, relay.transcript)

    def _launch(
        self, table: LineTable, doors: LegDoors, position: int, board: int
    ) -> LinePlayer | FaultError:
        bot = self._bots[position]
        if isinstance(bot, str):
            return FaultError(FaultKind.START, bot)
        params = self._spec.params[position] if self._spec.params else {}
        return table.launch(bot, parameter_variables(params), doors.open(position, board))

    def _relay(
        self,
        table: LineTable,
        players: Sequence[LinePlayer | FaultError],
        positions: Sequence[int],
        seed: int,
    ) -> Relay:
        """Start the program, relay its game to the end, and complete the seats' faults."""
        seconds_a_turn = max(self._spec.limits.start_time, _LEAST_SECONDS_A_TURN)
        running = RunningGame(
            self._built_game, self._host.sandbox, self._host.cores, seconds_a_turn, table.patrol
        )
        wire = Wire(running, len(players))
        relay = Relay(wire, players)
        transcript = relay.transcript
        try:
            with closing(running):
                relay.play(seed, self._spec.game.rules)
        except ProgramError as error:
            reason = f"The game {self._game.name} {error}{wire.mistyped_name()}"
            reason += last_exchange(transcript) + running.last_words()
            self._end_after_failure(relay, positions, reason)
        for seat, score in enumerate(transcript.scores):
            if fault := relay.faults.get(seat):
                fault.error.detail += reaction(transcript, seat, fault)
            elif score == self._game.ejected_score:
                relay.faults[seat] = ejection(transcript, seat)
        return relay

    def _end_after_failure(self, relay: Relay, positions: Sequence[int], reason: str) -> None:
        """Raise ProgramError, unless the program had been told of a timeout before it failed.

        Then the game is lost by the seats at fault, and the others tie. Otherwise a bot could
        void a match that it is losing, just by not answering.
        """
        exchanges = relay.transcript.exchanges
        if all(exchange.answer is not None for exchange in exchanges):
            last_mover = positions[exchanges[-1].request.seat] if exchanges else None
            raise ProgramError(reason, last_mover) from None
        tie = 1.0 if self._game.ejected_score == 0 else 0.0
        relay.transcript.scores = (tie,) * len(positions)
        self._failures.append(reason)
        for fault in relay.faults.values():
            # Its author reads the fault, and what the program printed may be secret.
            fault.error.detail += "\nThe game then failed, so the other seats tie."

    def _record_game(self, leg: int, board: int, positions: tuple[int, ...], relay: Relay) -> None:
        transcript = relay.transcript
        forfeited = tuple(sorted(relay.faults))
        played = Played(
            leg=leg,
            board=board,
            positions=positions,
            payoffs=transcript.scores,
            choices=(),
            forfeited=forfeited,
            transcript=transcript.pack(),
        )
        if self._game.payoff == "place":
            played = replace(
                played,
                payoffs=place_payoffs(transcript.scores, forfeited),
                played_out=place_payoffs(transcript.scores) if forfeited else (),
            )
        self._games.append(played)
        for seat in forfeited:
            self._faults.append(_fault_record(played, transcript, seat, relay.faults[seat]))

    def _record_times(self, position: int, player: LinePlayer) -> None:
        self._move_times[position].update(bucket_counts(player.move_times))
        self._time_spent[position] += player.time_spent()
        calls = (self._closest_calls[position], player.closest_call)
        self._closest_calls[position] = max(calls, key=ClosestCall.share)

    def _record_output(
        self, leg: int, board: int, position: int, player: LinePlayer, transcript: Transcript
    ) -> None:
        output = player.printed.printout()
        if not output.text:
            return
        moves = _moves_by_request(transcript)
        spans = tuple(
            Span(start, end, ((board, moves[number], seat),))
            for start, end, [(_, number, seat)] in output.spans
            if number in moves
        )
        earlier = self._outputs.get((leg, position), Printout())
        output = earlier + Printout(output.text, spans).under(f"board {board + 1}")
        self._outputs[leg, position] = output.part(-MOST_OUTPUT)

    def result(self) -> MatchResult:
        games = self._games
        if self._game.payoff == "score":
            games = count_forfeits(games, lowest_possible=self._game.lowest_score)
        return MatchResult(
            games=tuple(games),
            faults=tuple(self._faults),
            logs=tuple(
                LegOutput(position, leg, output.text, output.spans)
                for (leg, position), output in sorted(self._outputs.items())
            ),
            calls=tuple(self._calls),
            move_times=tuple(self._move_times),
            tallies=tuple({} for _ in self._bots),
            time_spent=tuple(self._time_spent),
            starting=self._starting,
            program_failures=tuple(self._failures),
            warnings=tuple(() for _ in self._bots),
            closest_calls=tuple(self._closest_calls),
        )


def _moves_by_request(transcript: Transcript) -> dict[int, int]:
    """For each request that asks for lines, by its number: how many moves came before its step."""
    return {
        number: step.move
        for step in transcript.steps()
        for number, exchange in step.exchanges.items()
        if exchange.request.lines
    }


def _with_moves(process: ProcessCalls, transcript: Transcript) -> ProcessCalls:
    """The calls, each with its move. That is known only once the game's steps are."""
    moves = _moves_by_request(transcript)
    calls = (replace(call, move=moves.get(call.message)) for call in process.calls)
    return replace(process, calls=tuple(calls))


def _fault_record(
    played: Played, transcript: Transcript, seat: int, fault: SeatFault
) -> FaultRecord:
    """The record of a seat's fault. Its `message` counts the game's requests from 1."""
    place, move, message = "", None, 0
    if fault.exchange is not None:
        message = fault.exchange + 1
        earlier = [exchange.request for exchange in transcript.exchanges[: fault.exchange]]
        place = f"turn {1 + sum(request.seat == seat and request.lines > 0 for request in earlier)}"
        if transcript.exchanges[fault.exchange].request.lines:
            move = next(step.move for step in transcript.steps() if message in step.exchanges)
    return FaultRecord(
        position=played.positions[seat],
        leg=played.leg,
        board=played.board,
        kind=fault.error.kind,
        detail=fault.error.detail,
        place=place,
        forfeit=True,
        message=message,
        timing=fault.error.timing,
        move=move,
        answer=fault.error.answer,
        first_board=played.board,
        quotes_output=fault.error.quotes_output,
    )
