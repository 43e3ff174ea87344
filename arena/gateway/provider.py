"""Makes one attempt at a call to the provider, counts its tokens, and says how it went."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from functools import cache
from math import isfinite
from typing import Any

import aiohttp

from arena.gateway.ledger import Ledger
from arena.gateway.replies import OK, BrokenReplyError, Reply, read_reply
from arena.gateway.requests import Request
from arena.model.gateway import GatewaySettings
from arena.text import printable
from arena.units import MB, show_duration, show_size

RATE_LIMITED = 429
KEY_REFUSED = (401, 403)
_WORTH_RETRYING = (408, 409, RATE_LIMITED)
_TURNED_AWAY = (409, RATE_LIMITED, 503, 529)
"""With these, the provider says that it has not begun. Any other failure may have been billed."""
_LARGEST_REPLY = 16 * MB
_TOKENS_OF_A_TEMPLATE = 1000
"""Room for what a provider adds to a prompt, such as its own instructions on tools."""
_LONGEST_QUOTE = 500
_SHORTEST_SECRET = 8
"""A shorter key, such as the "none" that a local server takes, is a word that replies may hold."""


class Outcome(Enum):
    """How an attempt ended."""

    ANSWERED = auto()
    REJECTED = auto()
    """The provider would say the same again."""
    FAILED = auto()
    TIMED_OUT = auto()


@dataclass(frozen=True)
class Attempt:
    """One attempt that has ended."""

    outcome: Outcome
    counted: int
    """The tokens that it has added to the league's count."""
    reply: Reply | None = None
    why: str = ""
    """Why there is no reply, to follow a colon. It never holds the key."""
    status: int = 0
    code: str | None = None
    """The provider's own code for its error."""
    retry_after: float = 0.0
    seconds: float = 0.0
    """How long the provider took."""


@cache
def _models_refusing_max_tokens(url: str) -> set[str]:
    """Those found so far at that address. All of this process's doors share the set."""
    return set()


class Provider:
    """One door's connection to the provider. Make it and use it in the door's event loop."""

    def __init__(self, settings: GatewaySettings, key: str | None, ledger: Ledger) -> None:
        self.settings = settings
        self._key = key
        self._ledger = ledger
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._session = aiohttp.ClientSession(
            headers={**headers, "Content-Type": "application/json"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=settings.call_time),
        )

    async def close(self) -> None:
        await self._session.close()

    async def attempt(self, request: Request, most_tokens: int) -> Attempt:
        """Send the request, for a reply of at most that many tokens.

        Several local servers ignore `max_completion_tokens`, and would write without end. Some
        hosted models refuse `max_tokens`, but they say so. So that one is tried first.
        """
        refusing = _models_refusing_max_tokens(self.settings.url)
        if request.model not in refusing:
            attempt = await self._counted(request, "max_tokens", most_tokens)
            if attempt.outcome is not Outcome.REJECTED or attempt.code != "unsupported_parameter":
                return attempt
        attempt = await self._counted(request, "max_completion_tokens", most_tokens)
        if attempt.reply:
            refusing.add(request.model)
        return attempt

    async def _counted(self, request: Request, limit_name: str, most_tokens: int) -> Attempt:
        """Make the attempt under a reservation. If it is cut short, all of that stays counted."""
        fields = {**request.fields, limit_name: most_tokens}
        if request.is_streamed:
            fields["stream_options"] = {"include_usage": True}
        counted = request.size + _TOKENS_OF_A_TEMPLATE + most_tokens
        reservation = await asyncio.to_thread(self._ledger.reserve, counted)
        began = time.monotonic()
        try:
            attempt = await self._send(request, fields, reservation.tokens)
            counted = attempt.counted
        finally:
            self._ledger.settle(reservation, counted)
        return replace(attempt, seconds=time.monotonic() - began)

    async def _send(self, request: Request, fields: dict[str, Any], reserved: int) -> Attempt:
        body = bytearray()
        try:
            async with self._session.post(
                f"{self.settings.url}/chat/completions",
                data=json.dumps(fields, ensure_ascii=False).encode(),
                allow_redirects=False,
            ) as response:
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > _LARGEST_REPLY:
                        why = f"its reply was larger than {show_size(_LARGEST_REPLY)}"
                        return Attempt(Outcome.REJECTED, reserved, why=why)
            if response.status != OK:
                return self._error(response, bytes(body), reserved)
            reply = read_reply(self._without_key(body.decode(errors="replace")).encode(), request)
        except aiohttp.ClientConnectorError as error:  # For a certificate, it may lack `os_error`.
            return Attempt(Outcome.FAILED, 0, why=f"it cannot be reached ({error.__cause__})")
        except TimeoutError:
            why = f"it did not answer within call_time, {show_duration(self.settings.call_time)}"
            return Attempt(Outcome.TIMED_OUT, reserved, why=why)
        except aiohttp.ClientError as error:  # Its text may quote the request's headers.
            why = f"its connection failed ({type(error).__name__})"
            return Attempt(Outcome.FAILED, reserved, why=why)
        except BrokenReplyError as error:
            return Attempt(Outcome.FAILED, reserved, why=str(error))
        # A model may have reasoned at length without showing it.
        counted = max(reserved, reply.tokens) if reply.is_estimate else reply.tokens
        return Attempt(Outcome.ANSWERED, counted, reply)

    def _error(self, response: aiohttp.ClientResponse, body: bytes, reserved: int) -> Attempt:
        status = response.status
        message, code = _read_error(body)
        code = code and self._without_key(code)[:_LONGEST_QUOTE]
        why = f"it answered {status}"
        if 300 <= status < 400:
            why += ", a redirect, which is never followed"
        elif message and status not in KEY_REFUSED:  # Those often quote a part of the key.
            why += f" ({printable(self._without_key(message)[:_LONGEST_QUOTE])})"
        if (status < 500 and status not in _WORTH_RETRYING) or code == "insufficient_quota":
            return Attempt(Outcome.REJECTED, 0, why=why, status=status, code=code)
        return Attempt(
            Outcome.FAILED,
            counted=0 if status in _TURNED_AWAY else reserved,
            why=why,
            status=status,
            retry_after=read_retry_after(response.headers.get("Retry-After", "")),
        )

    def _without_key(self, text: str) -> str:
        """The text with the key taken out.

        Only the whole key is looked for. If parts were too, a bot could have its guesses echoed,
        and learn the key letter by letter from which of them came back.
        """
        if self._key and len(self._key) >= _SHORTEST_SECRET:
            for spelling in (self._key, self._key.replace("/", "\\/")):
                text = text.replace(spelling, "[key]")
        return text


def _read_error(body: bytes) -> tuple[str, str | None]:
    """The message and the code of an error. Either may be missing."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return "", None
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    if not isinstance(error, dict):
        return error if isinstance(error, str) else "", None
    message, code = error.get("message"), error.get("code")
    return message if isinstance(message, str) else "", code if isinstance(code, str) else None


def read_retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date. 0 for any other."""
    with suppress(ValueError):
        return max(0.0, seconds) if isfinite(seconds := float(header)) else 0.0
    with suppress(ValueError, OverflowError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0
