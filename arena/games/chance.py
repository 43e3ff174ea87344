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


class Chance:
    """A stream of draws: SHAKE-256 of a key and a counter, so no draw tells of another."""

    def __init__(self, seed: bytes | str | int) -> None:
        self._key = seed if isinstance(seed, bytes) else str(seed).encode(errors="replace")
        self._draws = 0

    def fork(self, *labels: str | int) -> "Chance":
        """An independent stream, fixed by the labels whatever has been drawn from this one."""
        path = "/".join(map(str, labels)).encode()
        return Chance(shake_256(b"fork:%d:%b%b" % (len(path), path, self._key)).digest(32))

    def below(self, limit: int) -> int:
        """A whole number from 0 to `limit` - 1."""
        if limit < 1:
            raise ValueError("there is nothing to draw from")
        bits = (limit - 1).bit_length()
        while True:
            block = shake_256(b"draw:%d:%b" % (self._draws, self._key)).digest(bits // 8 + 1)
            self._draws += 1
            number = int.from_bytes(block) & ((1 << bits) - 1)
            if number < limit:
                return number

    def random(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return self.below(1 << 53) / (1 << 53)

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        pool = list(items)
        code = self.below(factorial(len(pool)))
        order = []
        for left in range(len(pool), 0, -1):
            code, index = divmod(code, left)
            order.append(pool.pop(index))
        return order


def shuffled_deck(chance: Chance, deck: tuple[str, ...], *labels: str | int) -> tuple[str, ...]:
    """`chance.fork(*labels).shuffled(deck)`, remembered, since every leg deals the same cards."""
    if type(chance) is not Chance:  # Such as one that stacks the deck for a test.
        return tuple(chance.fork(*labels).shuffled(deck))
    return _shuffled_deck(chance._key, deck, labels)


@lru_cache(maxsize=1000)  # The hands of 50 boards of Racehorse.
def _shuffled_deck(
    key: bytes, deck: tuple[str, ...], labels: tuple[str | int, ...]
) -> tuple[str, ...]:
    return tuple(Chance(key).fork(*labels).shuffled(deck))
