"""Plays one game of a game program: take its request, ask the bot, pass on the answer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.model.faults import FaultError
from arena.model.transcript import Answer, Exchange, Request, Transcript
from arena.players.line_player import LinePlayer
from arena.referee.programs.wire import Wire


class SeatFault(NamedTuple):
    """The fault by which a seat lost its game."""

    error: FaultError
    exchange: int | None
    """The index in the transcript of the request that it failed on. None if it never ran."""


class Relay:
    """One game in play. `transcript` and `faults` are filled as it goes."""

    def __init__(self, wire: Wire, players: Sequence[LinePlayer | FaultError]) -> None:
        """`players` is by seat. A bot that could not be started has its fault there instead."""
        self._wire = wire
        self._players = players
        self.transcript = Transcript()
        self.faults = {
            seat: SeatFault(player, exchange=None)
            for seat, player in enumerate(players)
            if isinstance(player, FaultError)
        }

    def play(self, seed: int, rules: Mapping[str, object]) -> None:
        """Play to the scores. Raises ProgramError if the program fails."""
        wire, transcript = self._wire, self.transcript
        wire.begin(seed, rules)
        request = wire.next_request(transcript.first_commentary)
        while isinstance(request, Request):
            answer, seconds = self._ask(request)
            exchange = Exchange(request, answer)
            transcript.exchanges.append(exchange)
            wire.pass_on(answer, seconds)
            request = wire.next_request(exchange.commentary)
        transcript.scores = tuple(request)

    def _ask(self, request: Request) -> tuple[Answer | None, float]:
        """The bot's answer, or None if it has failed, and the seconds that it was charged."""
        player = self._players[request.seat]
        if isinstance(player, LinePlayer) and request.seat not in self.faults:
            try:
                answer = player.answer(request, number=len(self.transcript.exchanges) + 1)
                return answer, player.charged
            except FaultError as fault:
                self.faults[request.seat] = SeatFault(fault, len(self.transcript.exchanges))
        # CodinGame's games make a request for no lines even of a bot that is out, to show a frame.
        return (None if request.lines else ()), 0.0
