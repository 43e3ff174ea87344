"""Judges, hashes and checks members' passwords."""

from collections.abc import Sequence
from threading import Lock

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from arena.errors import InputError

SHORTEST = 8
LONGEST = 1000
_LONGEST_ESTIMATED = 32
"""No common password is longer, and the estimate of a long one takes too much time."""
_FEWEST_GUESSES = 10**6
# Argon2id with 19 MiB and two passes, as in OWASP ASVS 5, appendix C. The library's default takes
# several times as long, on cores that the matches need.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_estimating = Lock()
"""zxcvbn keeps the words of one call in a dictionary that all calls share."""


def guesses_needed(secret: str, known_words: Sequence[str] = ()) -> float:
    """An estimate of how many guesses would find it, for someone who knows `known_words`."""
    from zxcvbn import zxcvbn  # Here, since its word lists are slow to load.

    with _estimating:
        return float(zxcvbn(secret[:_LONGEST_ESTIMATED], list(known_words))["guesses"])


def hash_new(password: str, known_words: Sequence[str]) -> str:
    """Hash a password that someone has chosen. Raises InputError if it will not do.

    `known_words` are those that a classmate would try first, such as the member's name.
    """
    if not SHORTEST <= len(password) <= LONGEST:
        raise InputError(f"A password has from {SHORTEST} to {LONGEST:,} characters.")
    is_short = len(password) <= _LONGEST_ESTIMATED
    if is_short and guesses_needed(password, known_words) < _FEWEST_GUESSES:
        raise InputError(
            "That password is too common, or too easy to guess. A few unrelated words make a good"
            " one."
        )
    return _HASHER.hash(password)


def matches(password: str, password_hash: str) -> bool:
    try:
        return _HASHER.verify(password_hash, password)
    except VerifyMismatchError:
        return False
