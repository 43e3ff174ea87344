"""Limits guesses at passwords and at the join code. docs/security.md gives the reasons."""

import secrets
import threading
from hashlib import sha256
from ipaddress import IPv6Address, ip_address, ip_network

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from arena.api.names import name_key
from arena.errors import ArenaError
from arena.server.passwords import guesses_needed

WAIT = 60
"""The seconds after which a limit that has been reached is surely over."""
_CODES_PER_SIGN_IN = 3
"""An address may send this many times more wrong codes, since a class mistypes from one."""
_ADDRESSES_PER_NAME = 5
"""All strangers together may guess at a name this many times more than those at one address."""
_BEYOND_GUESSING = 10**12


class TooManyAttemptsError(ArenaError):
    """An attempt was refused because of those before it."""


class Attempts:
    """Counts the attempts of the last minute. Any thread may use it."""

    def __init__(self, per_minute: int) -> None:
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._limit = RateLimitItemPerMinute(per_minute)
        self._limit_of_all_strangers = RateLimitItemPerMinute(_ADDRESSES_PER_NAME * per_minute)
        self._limit_of_codes = RateLimitItemPerMinute(_CODES_PER_SIGN_IN * per_minute)
        self._lock = threading.Lock()

    def count_password(self, login: str, address: str, browser: str) -> None:
        """Count a guess at one account's password. Call it before the guess is checked.

        `browser` is empty for a stranger. One that has shown itself to be the member's has a name
        here, so that strangers cannot use up its attempts.
        """
        with self._lock:
            # This stops at the first limit that is reached, so an address that is over its own
            # uses up no attempts of other addresses.
            is_allowed = all(
                self._limiter.hit(limit, key)
                for limit, key in self._password_counts(login, address, browser)
            )
        if not is_allowed:
            raise TooManyAttemptsError(
                "There have been too many wrong passwords for that name. Wait a minute, or use"
                " another network, or a browser in which you have signed in before."
            )

    def forget_passwords(self, login: str, address: str, browser: str) -> None:
        """Start those counts afresh, after a right password."""
        with self._lock:
            for limit, key in self._password_counts(login, address, browser):
                self._limiter.clear(limit, key)

    def _password_counts(
        self, login: str, address: str, browser: str
    ) -> list[tuple[RateLimitItemPerMinute, str]]:
        """The limit and the key of each count that a guess goes to, the guesser's own first."""
        name = f"password/{_digest(login)}"
        if browser:
            return [(self._limit, f"{name}/browser/{browser}")]
        return [
            (self._limit, f"{name}/address/{_network_of(address)}"),
            (self._limit_of_all_strangers, name),
        ]

    def count_wrong_link(self, address: str) -> None:
        """Count a link that did not work. A true link is never refused: none can be guessed."""
        with self._lock:
            is_allowed = self._limiter.hit(self._limit, "link", _network_of(address))
        if not is_allowed:
            raise TooManyAttemptsError(
                "There have been too many failed sign-ins from your address. Wait a minute."
            )

    def is_join_code(self, given: str, code: str, address: str) -> bool:
        """Whether `given` is the code, whatever its case. Only wrong ones are counted.

        From an address that is over its limit, the right code is refused like any other, unless
        it is beyond guessing. With such a code, nobody can keep their class from signing up.
        """
        is_right = secrets.compare_digest(_digest(given), _digest(code))
        if is_right and is_beyond_guessing(code):
            return True
        key = "code", _network_of(address)
        with self._lock:
            if not self._limiter.test(self._limit_of_codes, *key):
                raise TooManyAttemptsError(
                    "There have been too many wrong codes from your address. Wait a minute."
                )
            if not is_right:
                self._limiter.hit(self._limit_of_codes, *key)
        return is_right


def is_beyond_guessing(code: str) -> bool:
    """Whether a join code would hold out for years against guesses that nothing limits."""
    return guesses_needed(name_key(code) or code) >= _BEYOND_GUESSING


def _digest(text: str) -> str:
    """A short key for any text, which is the same for all its ways of being typed."""
    return sha256(name_key(text).encode(errors="replace")).hexdigest()


def _network_of(address: str) -> str:
    """What failures are counted by: an IPv4 address, or the /64 network of an IPv6 address.

    One IPv6 machine has a whole /64 to choose its address from.
    """
    try:
        parsed = ip_address(address)
    except ValueError:
        return _digest(address)  # A proxy may pass on any text as its client's address.
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))
    return address
