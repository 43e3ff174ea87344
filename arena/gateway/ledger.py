"""The league's count of tokens, and its limit on calls at once, which all its processes share.

Before an attempt at a call, the most that it can use is added to the count. Afterwards the count is
put right. So a process that is killed in between leaves the count too high, and never too low.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from arena.errors import GatewayError, OutOfTokensError

_DIGITS = 20
"""The count is always written at this width, so that one write replaces it whole."""
_LOOK_EVERY = 0.005


class Reservation(NamedTuple):
    """The permission for one attempt at a call."""

    number: int
    """What the ledger that gave it knows it by."""
    tokens: int
    """What has been counted for it in advance."""


class Ledger(Protocol):
    """Gives and settles reservations. Any thread may call it."""

    def reserve(self, tokens: int) -> Reservation:
        """Wait until one more call may be made, and count `tokens` for it.

        Raises OutOfTokensError once the league has used all of its tokens.
        """

    def settle(self, reservation: Reservation, used: int) -> None:
        """Count `used` in place of the tokens reserved, and let another call be made."""


@dataclass(frozen=True)
class LeagueLedger:
    """The ledger itself: a file with the count, and a lock file for each call that may be open.

    The system releases a lock when its process ends, however that comes about.
    """

    folder: Path
    tokens_in_all: int = 0
    calls_at_once: int = 0
    """Without these two limits, it can only be read."""

    def used(self) -> int:
        """The tokens that the league has used, with those that open calls have reserved."""
        return self._add(0) if (self.folder / "tokens").exists() else 0

    def reserve(self, tokens: int) -> Reservation:
        # Only the holder of this lock looks for a slot. Otherwise a table whose call had just ended
        # would take its slot again, ahead of all who wait.
        with self._explained(), self._locked("queue.lock"):
            while True:
                if (slot := self._take_free_slot()) is not None:
                    try:
                        if self._has_tokens_left():
                            self._add(tokens)
                            return Reservation(os.dup(slot), tokens)
                    finally:
                        os.close(slot)
                    # The calls that are open may yet give back some of what they have reserved.
                    if not self._has_open_calls() and not self._has_tokens_left():
                        raise OutOfTokensError(
                            f"The league has used {self.used():,} tokens, and tokens_in_all is"
                            f" {self.tokens_in_all:,}. To go on, raise that in arena.toml."
                        )
                time.sleep(_LOOK_EVERY)

    def settle(self, reservation: Reservation, used: int) -> None:
        try:
            self._add(used - reservation.tokens)
        finally:
            os.close(reservation.number)

    def _has_tokens_left(self) -> bool:
        return self.used() < self.tokens_in_all

    def _take_free_slot(self) -> int | None:
        slots = map(self._take_slot, range(self.calls_at_once))
        return next((slot for slot in slots if slot is not None), None)

    def _has_open_calls(self) -> bool:
        for number in range(self.calls_at_once):
            if (slot := self._take_slot(number)) is None:
                return True
            os.close(slot)
        return False

    def _take_slot(self, number: int) -> int | None:
        """A descriptor that holds that slot's lock, or None if a call holds it."""
        descriptor = self._open(f"call-{number}.lock")
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return descriptor

    def _add(self, tokens: int) -> int:
        """Add to the count, and return it."""
        with self._explained(), self._locked("tokens") as descriptor:
            written = os.pread(descriptor, 2 * _DIGITS, 0).strip() or b"0"
            if not written.isdigit():
                raise GatewayError(
                    f"{self.folder / 'tokens'} is damaged. Write in it the number of tokens that"
                    " the league has used, or delete it to count from 0."
                )
            count = max(0, int(written) + tokens)
            if tokens:
                os.pwrite(descriptor, f"{count:<{_DIGITS}}\n".encode(), 0)
            return count

    def _open(self, name: str) -> int:
        if not self.folder.is_dir():
            self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.mkdir(exist_ok=True)
        return os.open(self.folder / name, os.O_RDWR | os.O_CREAT, 0o600)

    @contextmanager
    def _locked(self, name: str) -> Iterator[int]:
        descriptor = self._open(name)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield descriptor
        finally:
            os.close(descriptor)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise GatewayError(
                f"No model is called, since tokens cannot be counted in {self.folder}:"
                f" {error.strerror}. Is the disk full or read-only?"
            ) from None
