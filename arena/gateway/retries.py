"""Sees a call through the provider's failures, and decides whose fault it is if they last.

A bot that is losing would gain by a void match, and may know a request on which the provider fails.
So no failure of a bot's own request voids a match or stops a run. Only the failure of a plain
request, which the gateway writes itself, can do that.
"""

import asyncio
import random
import time
from collections.abc import Callable

from arena.errors import GatewayError, OutageError
from arena.gateway.provider import KEY_REFUSED, RATE_LIMITED, Attempt, Outcome, Provider
from arena.gateway.replies import Reply, error_reply
from arena.gateway.requests import Request, plain_request

_BAD_REQUEST = 400
_TOKENS_OF_A_PLAIN_REPLY = 16
_REJECTIONS_TO_BLAME = 2
"""The first may have met a moment in which the provider rejected everything, as in a restart."""
_FAILURES_BEFORE_PLAIN_REQUESTS = 3
_PLAIN_FAILURES_IN_AN_OUTAGE = 3
_FAILURES_TO_BLAME = 8
"""A request that fails this often, each time after a plain one has worked, is itself the cause."""
_HUGE_REQUEST = 200_000
"""In bytes. The usual number of attempts at such a request could use up the league's tokens."""
_COSTLY_FAILURES_TO_BLAME = 2
"""A failure is costly if the request is huge, and the provider may have billed the attempt. After
this many, each followed by a plain request that works, the request is taken to be the cause."""
_LONGEST_RETRY_AFTER = 300.0
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 15.0
_PAUSES_IN_RETRY_TIME = 8
"""With a short `retry_time`, the pauses are shortened so that it holds this many of the longest."""
_PATIENCE_WITH_RATE_LIMITS = 4
"""As a multiple of `retry_time`. A plain request is small, and gets under a rate limit that a sound
large one must wait for."""


class RetriedCall:
    """One of a bot's calls, with all the attempts that it takes."""

    def __init__(
        self, provider: Provider, request: Request, most_tokens: int, warn: Callable[[str], None]
    ) -> None:
        """`warn` tells the organiser of trouble that outlasts a few attempts."""
        self._provider = provider
        self._settings = provider.settings
        self._request = request
        self._most_tokens = most_tokens
        self._warn = warn
        self._counted = 0
        """What all its attempts have added to the league's count."""
        self._pauses = 0
        self.own_seconds = 0.0
        """The wait that the request itself has caused: that of the attempt which was answered, or
        of all its attempts if it is to blame. The provider's failures and queues are left out."""

    async def reply(self) -> Reply:
        """What the bot is to be given: the model's reply, or an error that its request has caused.

        Raises OutageError if the provider keeps failing, and GatewayError if it refuses all calls.
        """
        began = time.monotonic()
        rejections = failures = failures_while_working = costly_failures_while_working = 0
        while True:
            attempt = await self._attempt(self._request, self._most_tokens)
            if attempt.reply:
                self.own_seconds = attempt.seconds
                return attempt.reply
            # This stands only if the request is blamed. An answer to a later attempt replaces it.
            self.own_seconds = time.monotonic() - began
            if attempt.outcome is Outcome.REJECTED:
                # No status proves that the request is the cause: an empty account can give a 400.
                await self._wait_until_provider_works()
                rejections += 1
                if rejections >= _REJECTIONS_TO_BLAME:
                    return self._blame_request(attempt)
                continue

            failures += 1
            if attempt.retry_after > _LONGEST_RETRY_AFTER:
                await self._wait_until_provider_works()
                return self._blame_request(attempt)
            await self._pause(attempt)
            is_costly = attempt.counted > 0 and self._request.size > _HUGE_REQUEST
            has_timed_out = attempt.outcome is Outcome.TIMED_OUT
            if failures >= _FAILURES_BEFORE_PLAIN_REQUESTS or has_timed_out or is_costly:
                self._warn(
                    f"Calls to {self._request.model} at {self._settings.url} are being retried:"
                    f" {attempt.why}."
                )
                if await self._wait_until_provider_works():
                    failures_while_working += 1
                    costly_failures_while_working += is_costly
                if costly_failures_while_working >= _COSTLY_FAILURES_TO_BLAME:
                    return self._blame_request(attempt)
                patience = _PATIENCE_WITH_RATE_LIMITS * self._settings.retry_time
                may_yet_pass = (
                    attempt.status == RATE_LIMITED and time.monotonic() < began + patience
                )
                if failures_while_working >= _FAILURES_TO_BLAME and not may_yet_pass:
                    return self._blame_request(attempt)

    async def _attempt(self, request: Request, most_tokens: int) -> Attempt:
        attempt = await self._provider.attempt(request, most_tokens)
        self._counted += attempt.counted
        return attempt

    async def _attempt_plain_request(self) -> Attempt:
        request = plain_request(self._request.model)
        attempt = await self._attempt(request, _TOKENS_OF_A_PLAIN_REPLY)
        if attempt.status == _BAD_REQUEST:  # Some models say so if they lack room to reason.
            return await self._attempt(request, self._settings.tokens_per_reply)
        return attempt

    async def _wait_until_provider_works(self) -> bool:
        """Send plain requests until one is answered, and return whether the first was."""
        model = self._request.model
        deadline = time.monotonic() + self._settings.retry_time
        failures = 0
        while True:
            attempt = await self._attempt_plain_request()
            if attempt.reply:
                return failures == 0
            if attempt.outcome is Outcome.REJECTED:
                raise GatewayError(self._explain_refusal(attempt))
            failures += 1
            has_lasted = failures >= _PLAIN_FAILURES_IN_AN_OUTAGE and time.monotonic() > deadline
            if has_lasted or attempt.retry_after > _LONGEST_RETRY_AFTER:
                raise OutageError(
                    f"The provider at {self._settings.url} keeps failing for {model}:"
                    f" {attempt.why}."
                )
            await self._pause(attempt)

    async def _pause(self, failure: Attempt) -> None:
        """Wait for longer each time, by a random amount so that the tables fall out of step."""
        backoff = min(_FIRST_PAUSE * 2 ** min(self._pauses, 16), _LONGEST_PAUSE)
        self._pauses += 1
        scale = min(1.0, self._settings.retry_time / (_PAUSES_IN_RETRY_TIME * _LONGEST_PAUSE))
        await asyncio.sleep(failure.retry_after + scale * backoff * random.uniform(0.5, 1))

    def _blame_request(self, attempt: Attempt) -> Reply:
        """The error for the bot. It pays for all the attempts, so it cannot go on like this."""
        return error_reply(
            status=400,  # The official clients would retry a 429 or a 5xx.
            message=f"The provider works, but not for this request: {attempt.why}.",
            code=attempt.code,
            input_tokens=max(self._counted, self._request.size),
        )

    def _explain_refusal(self, attempt: Attempt) -> str:
        provider = f"The provider at {self._settings.url}"
        if attempt.status not in KEY_REFUSED:
            return (
                f"{provider} refuses every call to {self._request.model}: {attempt.why}."
                " Check url and models under [gateway], and the key and its account."
            )
        if self._settings.key_env is None:
            return f"{provider} wants a key: {attempt.why}. Name its variable as key_env."
        return (
            f"{provider} refuses the key in {self._settings.key_env} for {self._request.model}:"
            f" {attempt.why}. Set that variable to a valid key."
        )
