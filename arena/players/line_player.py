"""A line bot under the clock, which holds it to the limit that comes with each request."""

import time
from dataclasses import replace

from arena.model.faults import FaultError, FaultKind, Timing
from arena.model.limits import Limits
from arena.model.move_times import ClosestCall, TimeSpent
from arena.model.transcript import Answer, Request
from arena.players.clock import Pulse
from arena.players.lines.channel import lines_message
from arena.players.player import Leg, TimedPlayer, glance_for
from arena.players.running import RunningBot
from arena.sandbox.output import last_lines
from arena.text import count
from arena.units import MB, show_duration, show_size
from protocol.codec import UnreadableError

_MOST_DEBT = 1.0
"""The seconds that a bot may owe before it is stopped, without waiting for its next request."""
_LEAST_TIME_TO_READ = 1.0
"""The seconds in which a bot must begin on input that needs no answer, whatever the limit."""
_ANSWER_BYTES_A_GAME = MB
_MORE_BYTES_AN_ANSWER = 100
"""Every answer is stored, so a game's answers may add up to no more than these allow."""


class LinePlayer(TimedPlayer):
    """A bot that plays one game of a game program.

    It says no hello. It counts as starting until it first reads its input or prints a line, since
    until then it cannot have been thinking about the game. After a request for no lines it is
    starting again in the same way, with that request's limit as its start time.

    It has no bank. What it overspends in starting, or off turn, is a debt, and is taken from the
    time for its next answer. The clock holds that debt as a bank that is below zero.
    """

    def __init__(self, bot: RunningBot, limits: Limits, cores: int, pulse: Pulse, leg: Leg) -> None:
        super().__init__(bot, limits, cores, pulse, leg)
        self._watch = None  # No hello is due.
        self._clock.bank = 0.0
        self._has_started = self._has_had_input = False
        self._start_charged = 0.0
        self._request = Request(seat=0, input="", lines=0, milliseconds=0)
        self._answer_bytes_left = _ANSWER_BYTES_A_GAME
        self.charged = 0.0
        """The seconds that its last answer was charged."""
        self.closest_call = ClosestCall()

    def answer(self, request: Request, number: int = 0) -> Answer:
        """Give the bot the request's input, and return its lines, or raise FaultError.

        `number` counts the game's requests from 1. Its calls to models are recorded under that.
        """
        self._request = request
        self.charged = 0.0
        if not (request.lines or request.input):
            return ()
        self._leg.patrol()
        clock = self._clock
        # Its move is known only once the game is over, so `number` stands in for that.
        self.printed.note_question(((0, number, request.seat),))
        if door := self.bot.door:
            board = door.tab.question.board
            door.tab.note_question(number, board, is_starting=clock.starting)
        limit = request.milliseconds / 1000
        self._has_had_input |= bool(request.input)
        if not request.lines:
            self._tell(request.input, limit)
            return ()
        if clock.starting:
            self._await_reading(request.input, limit)
            return self._await_lines("", request.lines, limit)
        return self._await_lines(request.input, request.lines, limit)

    def _tell(self, text: str, limit: float) -> None:
        """Pass on input that needs no answer. A fault waits until the bot is next asked to move.

        So a bot that has quit after its last move is not blamed for missing the game's farewell.
        """
        try:
            self._await_reading(text, limit=max(limit, _LEAST_TIME_TO_READ))
        except FaultError as fault:
            self._fault = fault
        self._clock.starting = True
        self._clock.start_time = limit

    def _await_reading(self, text: str, limit: float) -> None:
        """Send `text`, and wait until the bot begins on it. This is paid from its start time."""
        clock = self._clock
        late = FaultKind.TIMEOUT if self._has_started else FaultKind.START
        began = self._elapsed.now()
        try:
            allowance = clock.start_time + clock.bank + limit
            _, charged, cpu = self._exchange(lines_message(text, 0), allowance, late)
        finally:
            self._starting += self._elapsed.now() - began
        clock.charge_start(charged, cpu)
        self.inspect()
        if not self._has_started:
            self._start_charged = self._limits.start_time - clock.start_time
            self._has_started = True
        clock.bank += min(0.0, clock.start_time)
        clock.start_time = 0.0
        clock.starting = False

    def _await_lines(self, text: str, lines: int, limit: float) -> Answer:
        clock = self._clock
        debt = -clock.bank
        if debt > limit:
            raise self._fault or self._stop_for_debt(debt)
        self._glance_ms = glance_for(self._request.milliseconds)
        began = self._elapsed.now()
        try:
            received, charged, cpu = self._exchange(
                lines_message(text, lines), limit - debt, FaultKind.TIMEOUT
            )
        finally:
            took = self._elapsed.now() - began
            self._moving += took
        self.charged = charged + debt
        clock.bank += debt
        clock.move_time = limit
        clock.charge_moves(1, self.charged, cpu)
        if charged:
            self.inspect()
        seconds = min(took, charged + self._glance_ms / 1000)
        self.move_times.append(seconds)
        if limit and seconds / limit > self.closest_call.share():
            self.closest_call = ClosestCall(seconds, limit)
        if isinstance(received, UnreadableError):
            raise self._stop_for_size(f"It printed {received}.")
        answer: Answer = received["lines"]
        self._answer_bytes_left += _MORE_BYTES_AN_ANSWER - sum(map(len, answer))
        if self._answer_bytes_left < 0:
            limit_text = show_size(_ANSWER_BYTES_A_GAME)
            raise self._stop_for_size(f"Its answers in one game came to more than {limit_text}.")
        return answer

    def time_spent(self) -> TimeSpent:
        # It may have done its starting before it was first waited for.
        starting = max(self._starting, self._start_charged)
        return replace(super().time_spent(), starting=starting, start_charged=self._start_charged)

    def _stop_for_size(self, text: str) -> FaultError:
        self.stop()
        return FaultError(FaultKind.PROTOCOL, f"{text} Send any other output to standard error.")

    def _stop_for_lateness(self, kind: FaultKind, allowance: float, timing: Timing) -> FaultError:
        self.stop()
        limit = self._request.milliseconds / 1000
        if kind is FaultKind.START:
            start_time = show_duration(self._limits.start_time)
            text = f"It did not begin to read its input within the {start_time} allowed."
        else:
            due = f"print {count(self._request.lines, 'line')}"
            text = (
                f"It did not {due if self._request.lines else 'read its input'} within the game's"
                f" limit of {show_duration(limit)}."
            )
            if limit - allowance >= 0.001:
                text += (
                    f" It had used {show_duration(limit - allowance)} of that beforehand, by"
                    " starting slowly or by computing off turn."
                )
        if self._has_had_input:
            text += self._account_of(timing, allowance)
        else:
            text += " The game had sent it no input: no NEXT_PLAYER_INPUT came before the request."
        return FaultError(kind, text, timing, output_tail=last_lines(self.output()))

    def _charge_off_turn(self, cpu: float) -> FaultError | None:
        if self._watch:
            return None
        clock = self._clock
        clock.charge_rest(cpu)
        debt = -clock.bank - min(0.0, clock.start_time)
        return self._stop_for_debt(debt) if debt > _MOST_DEBT else None

    def _stop_for_debt(self, debt: float) -> FaultError:
        meter = self.bot.meter
        timing = Timing(time.monotonic() - self._launched, meter.usage().cpu, meter.demand().wait)
        self.stop()
        if not self._has_started:
            start_time = show_duration(self._limits.start_time)
            text = f"It did not begin to read its input within the {start_time} allowed."
            return FaultError(FaultKind.START, text, timing)
        return FaultError(
            FaultKind.TIMEOUT,
            f"It had no time left for its answer, since it had overspent by {show_duration(debt)}:"
            " by starting slowly, or by computing off turn in a thread or a child process.",
            timing,
        )
