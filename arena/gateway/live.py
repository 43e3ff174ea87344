"""Answers a bot's calls from the provider, within the tokens of its game."""

import time
from collections.abc import Callable, Sequence

from arena.gateway.ledger import Ledger
from arena.gateway.news import CallBegan, CallEnded, GatewayNews, Trouble
from arena.gateway.provider import Provider
from arena.gateway.replies import Reply, error_reply
from arena.gateway.requests import Request
from arena.gateway.retries import RetriedCall
from arena.gateway.tab import Question, Tab
from arena.model.gateway import PAST_A_LIMIT, GatewaySettings


class LiveSource:
    """Where a door gets its replies in a match: from the provider."""

    def __init__(
        self,
        settings: GatewaySettings,
        key: str | None,
        ledger: Ledger,
        report: Callable[[GatewayNews], None],
        position: int,
    ) -> None:
        """`position` is that of the door's bot at its table."""
        self._position = position
        self.models: Sequence[str] = settings.models
        self._settings = settings
        self._key = key
        self._ledger = ledger
        self._report = report
        self._provider: Provider | None = None

    async def reply(self, request: Request, question: Question, tab: Tab) -> Reply:
        settings = self._settings
        used = tab.tokens_used(question.board)
        left = settings.tokens_per_game - used - request.fewest_tokens
        if left <= 0:
            return error_reply(
                status=PAST_A_LIMIT,
                message=f"This bot has used {used:,} tokens in this game, and tokens_per_game is"
                f" {settings.tokens_per_game:,}. That leaves too few for this call.",
                code="tokens_per_game",
            )
        if tab.calls_made(question.board) >= settings.calls_per_game:
            return error_reply(
                status=PAST_A_LIMIT,
                message=f"This bot has made {settings.calls_per_game:,} calls in this game, which"
                " is all that calls_per_game allows.",
                code="calls_per_game",
            )
        if self._provider is None:
            self._provider = Provider(settings, self._key, self._ledger)
        call = RetriedCall(
            provider=self._provider,
            request=request,
            most_tokens=min(request.most_tokens or left, left, settings.tokens_per_reply),
            warn=lambda text: self._report(Trouble(text)),
        )
        self._report(CallBegan())
        began = time.monotonic()
        reply = await call.reply()
        seconds = time.monotonic() - began
        self._report(CallEnded(reply.tokens, seconds, call.own_seconds, self._position))
        return reply

    async def close(self) -> None:
        if self._provider:
            await self._provider.close()
