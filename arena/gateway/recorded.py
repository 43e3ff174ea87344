"""Answers a bot's calls from those that were recorded, so that debugging costs nothing."""

import json
import logging
from collections.abc import Sequence

from arena.gateway.replies import Reply
from arena.gateway.requests import RefusedError, Request
from arena.gateway.tab import Question, Tab
from arena.model.gateway import Call

_log = logging.getLogger(__name__)


class RecordedSource:
    """Where a door gets its replies in `arena debug`. It never reaches a provider."""

    def __init__(self, models: Sequence[str], calls: Sequence[Call]) -> None:
        self.models = models
        self._unused = [call for call in calls if call.reply]
        self._has_warned = False

    async def reply(self, request: Request, question: Question, tab: Tab) -> Reply:
        call = self._find(request, question.message)
        if call is None:
            raise RefusedError(
                "No reply is recorded for this call, and `arena debug` calls no model.",
                code="not_recorded",
            )
        if not call.is_refusal:  # Only the first of a message's refusals was recorded.
            self._unused.remove(call)
        return Reply(call.status, call.reply, call.input_tokens, call.output_tokens)

    def _find(self, request: Request, message: int) -> Call | None:
        """The call with the same request. Failing that, the next one made for the same message."""
        of_message = [call for call in self._unused if call.message == message]
        for call in (*of_message, *self._unused):
            if call.request == request.text and (call.message == message or not call.is_refusal):
                return call
        for call in of_message:
            if call.is_refusal:
                return call
            if bool(json.loads(call.request).get("stream")) == request.is_streamed:
                self._warn_of_change(message)
                return call
        return None

    def _warn_of_change(self, message: int) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning(
                "At message %d the bot's request to its model is not the recorded one. It is given"
                " the recorded reply all the same, here and from now on.",
                message,
            )

    async def close(self) -> None:
        pass
