"""Sends a bot to a server as a private test, and waits for the verdict."""

import logging
from collections.abc import Callable, Sequence
from urllib.parse import urlencode

from arena.api.entering.client import Server, packed
from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef
from arena.errors import BotError
from arena.model.rows import Duel, duel_from_json
from arena.reports.notices import upload_too_large

_log = logging.getLogger(__name__)


def send_test(
    folder: LeagueFolder,
    bot: BotRef,
    link: str,
    against: Sequence[str],
    show: Callable[[Duel], None],
) -> Duel:
    """Test a bot on the site that `link` leads to. `show` is given the result as it goes.

    Raises BotError if the test is refused, or ends with no result.
    """
    server = Server(link)
    try:
        filename, content = packed(folder, bot)
        most = server.ask("me", "upload_size")["upload_size"]
        if len(content) > most:
            raise BotError(upload_too_large(most))
        query = urlencode({"filename": filename, "against": against}, doseq=True, errors="replace")
        number = server.ask(f"tests?{query}", "test", body=content)["test"]
    except BotError as error:
        raise BotError(f"The test of {bot} is refused. {error}") from None
    _log.info("It is queued. Its page is %s/me/tests/%s", server.url, number)
    for answer in server.follow(f"tests/{number}", "state", "result", "error"):
        if answer["state"] not in ("queued", "playing"):
            break
        if answer["result"]:
            show(duel_from_json(answer["result"]))
    if answer["error"] or not answer["result"]:
        reason = answer["error"] or "It was stopped before it began."
        raise BotError(f"The test of {bot} could not be played. {reason}")
    return duel_from_json(answer["result"])
