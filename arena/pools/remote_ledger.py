"""Lets a referee on a Dask worker use the league's ledger, which is on the runner's machine.

The referee sends each request up its pipe, its task passes that on as an event, and the runner's
`LedgerDesk` sends the answer back. So a call's tokens are on the runner's disk before it is made.
"""

import itertools
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from arena.errors import GatewayError, OutOfTokensError
from arena.gateway.ledger import Ledger, Reservation


@dataclass(frozen=True)
class Reserve:
    """A request for `Ledger.reserve`. The referee numbers its reservations."""

    number: int
    tokens: int


@dataclass(frozen=True)
class Settle:
    """A request for `Ledger.settle`. It gets no answer."""

    number: int
    used: int


@dataclass(frozen=True)
class Answer:
    """The answer to `Reserve`: yes, unless it has a `refusal`."""

    refusal: str = ""
    is_out_of_tokens: bool = False


class RemoteLedger:
    """The referee's end."""

    def __init__(self, send: Callable[[Reserve | Settle], None], receive: Callable[[], Answer]):
        self._send = send
        self._receive = receive
        self._numbers = itertools.count()
        self._asking = threading.Lock()

    def reserve(self, tokens: int) -> Reservation:
        with self._asking:
            number = next(self._numbers)
            self._send(Reserve(number, tokens))
            answer = self._receive()
        if answer.refusal:
            raise (OutOfTokensError if answer.is_out_of_tokens else GatewayError)(answer.refusal)
        return Reservation(number, tokens)

    def settle(self, reservation: Reservation, used: int) -> None:
        self._send(Settle(reservation.number, used))


@dataclass
class LedgerDesk:
    """The runner's end, for one referee. Any thread may call it."""

    ledger: Ledger
    send: Callable[[Answer], None]
    _open: dict[int, Reservation] = field(default_factory=dict)
    """By the referee's number."""
    _is_closed: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def take(self, request: Reserve | Settle) -> None:
        """Deal with a request, without waiting."""
        if isinstance(request, Reserve):
            threading.Thread(target=self._reserve, args=[request], daemon=True).start()
            return
        with self._lock:
            reservation = self._open.pop(request.number, None)
        if reservation:
            self._settle(reservation, request.used)

    def close(self) -> None:
        """Take note that the referee has gone. All that it had reserved stays counted."""
        with self._lock:
            self._is_closed = True
            left_open, self._open = self._open, {}
        for reservation in left_open.values():
            self._settle(reservation, reservation.tokens)

    def _reserve(self, request: Reserve) -> None:
        try:
            reservation = self.ledger.reserve(request.tokens)
        except GatewayError as error:
            self.send(Answer(str(error), isinstance(error, OutOfTokensError)))
            return
        with self._lock:
            if self._is_closed:
                self._settle(reservation, 0)
                return
            self._open[request.number] = reservation
        self.send(Answer())

    def _settle(self, reservation: Reservation, used: int) -> None:
        with suppress(GatewayError):  # The next reservation fails alike, and stops the run.
            self.ledger.settle(reservation, used)
