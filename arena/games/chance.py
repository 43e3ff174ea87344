"""Randomness that is unbiased, unpredictable, and the same on every Python version."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import factorial
from typing import TypeVar

try:  # The same function as hashlib's, which would make every bot load OpenSSL.
    from _sha3 import shake_256  # type: ignore[import-not-found,unused-ignore]
except ImportError:
    from hashlib import shake_256

T = TypeVar("T")
_FLOAT_STEPS = 1 << 53  # A float has 53 bits of precision.


class Chance:
    """A stream of random draws that is fixed by `seed`.

    Each draw is the SHAKE-256 hash of a key and a counter, so no draw tells of another. A seed
    counts as its text: 7, "7" and b"7" give the same stream.
    """

    def __init__(self, seed: bytes | str | int) -> None:
        self._key = seed if isinstance(seed, bytes) else str(seed).encode(errors="replace")
        self._draws = 0

    def fork(self, *labels: str | int) -> "Chance":
        """Return an independent stream, named by `labels`, as in `fork("round", 3)`.

        The same labels give the same stream, whatever has been drawn from this one.
        """
        label = "/".join(map(str, labels)).encode()
        return Chance(shake_256(b"fork:%d:%b%b" % (len(label), label, self._key)).digest(32))

    def below(self, limit: int) -> int:
        """Draw a whole number from 0 to `limit` - 1, each as likely as any other."""
        if limit < 1:
            raise ValueError("there is nothing to draw from")
        bits = (limit - 1).bit_length()
        # A number that is too large is drawn again. Taking a remainder would favour small ones.
        while True:
            block = shake_256(b"draw:%d:%b" % (self._draws, self._key)).digest(bits // 8 + 1)
            self._draws += 1
            number = int.from_bytes(block) & ((1 << bits) - 1)
            if number < limit:
                return number

    def random(self) -> float:
        """Draw a number from 0 up to, but not including, 1."""
        return self.below(_FLOAT_STEPS) / _FLOAT_STEPS

    def choice(self, items: Sequence[T]) -> T:
        """Draw one of `items`."""
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """Return a new list of `items`, in a random order."""
        pool = list(items)
        # One draw picks among all the orders. Each division then reads the next item from it.
        code = self.below(factorial(len(pool)))
        order = []
        for left in range(len(pool), 0, -1):
            code, index = divmod(code, left)
            order.append(pool.pop(index))
        return order


def shuffled_deck(chance: Chance, deck: tuple[str, ...], *labels: str | int) -> tuple[str, ...]:
    """Return `chance.fork(*labels).shuffled(deck)`. It is cached, as every leg deals it again."""
    if type(chance) is not Chance:  # A subclass may shuffle in its own way, to stack the deck.
        return tuple(chance.fork(*labels).shuffled(deck))
    return _shuffled_deck(chance._key, deck, labels)


@lru_cache(maxsize=1000)  # The hands of 50 boards of Racehorse.
def _shuffled_deck(
    key: bytes, deck: tuple[str, ...], labels: tuple[str | int, ...]
) -> tuple[str, ...]:
    return tuple(Chance(key).fork(*labels).shuffled(deck))
