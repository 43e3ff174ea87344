"""Sends a bot to a server from an author's own machine, and waits for its trial."""

import ipaddress
import json
import logging
import os
import re
import ssl
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from arena.api.entering.invitations import SIGN_IN, read_url
from arena.api.entering.submit import Submission
from arena.api.entering.zipping import zipped
from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, resolve
from arena.bots.copies import BotCopies
from arena.bots.unpack.file_kinds import MANIFEST
from arena.errors import ArenaError, BotError, InputError
from arena.reports.notices import upload_too_large
from arena.units import MB

_log = logging.getLogger(__name__)
_PATIENCE = 120.0
"""Seconds for which the server may be silent, as it is during a restart."""
# Seconds between two questions about an upload. The pause grows from the first to the longest.
_FIRST_PAUSE = 0.1
_PAUSE_GROWTH = 1.2
_LONGEST_PAUSE = 2.0
_WHILE_WAITING = {"queued": "It is queued.", "trying": "It is being tried."}


class _UnreachableError(ArenaError):
    """The server did not answer, or is out of order. It may be worth asking again."""


class _NoRedirects(HTTPRedirectHandler):
    """Refuses to follow a redirect, which would carry the link's secret to wherever it leads."""

    def redirect_request(self, *_: Any) -> None:
        return None


def _split_link(link: str) -> tuple[str, str]:
    """The site's address and the secret in an upload link or a personal link."""
    if parts := re.fullmatch(rf"(.+){SIGN_IN}/?#([\w-]+)", link.strip(" \t\r\n<>\"'"), re.ASCII):
        with suppress(InputError):
            return read_url(parts[1]), parts[2]
    # The message leaves the link out, since CI logs are often public.
    raise InputError(
        "--server (or ARENA_SERVER) takes a whole link, in quotes: an upload link from your page"
        ' "Your account" on the site, or your personal link. It looks like'
        f" https://example.org{SIGN_IN}#3f9c..."
    )


class Server:
    """A contest's site, as a member reaches it by an upload link or a personal link."""

    def __init__(self, link: str) -> None:
        self.url, self._secret = _split_link(link)
        is_local = _is_loopback(urlsplit(self.url).hostname or "")
        if not is_local and not self.url.startswith("https:"):
            _log.warning("%s is not https, so your link and your code travel in clear.", self.url)
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))

    def ask(self, path: str, *keys: str, body: bytes | None = None) -> dict[str, Any]:
        """Send a request, and return the JSON of its answer, which must have `keys`.

        Raises BotError if the server refuses.
        """
        request = Request(f"{self.url}/api/{path}", body)
        request.add_header("Authorization", f"Bearer {self._secret}")
        request.add_header("Content-Type", "application/octet-stream")
        try:
            try:
                response = self._opener.open(request, timeout=_PATIENCE)
            except HTTPError as error:
                response = error
            with response:
                status = response.status
                text = response.read(4 * MB)
        except (OSError, HTTPException, UnicodeError) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, ssl.SSLCertVerificationError):
                raise ArenaError(
                    f"The certificate of {self.url} is not trusted: {reason.verify_message}."
                    " If the site has a private certificate, ask the organiser for its file, and"
                    " set the environment variable SSL_CERT_FILE to that file's path."
                ) from None
            raise _UnreachableError(f"{self.url} cannot be reached: {reason}.") from None
        try:
            answer = dict(json.loads(text))
        except (ValueError, TypeError, RecursionError):
            answer = {}
        if status < 300 and answer.keys() >= set(keys):
            return answer
        if status >= 500:
            raise _UnreachableError(f"{self.url} is out of order (HTTP {status}). Try again later.")
        if status >= 400 and "error" in answer:
            raise BotError(str(answer["error"]))
        if status == 413:
            raise BotError("It is too large for the proxy in front of the server.")
        what = "redirects elsewhere" if 300 <= status < 400 else "does not answer as an arena"
        raise ArenaError(
            f"{self.url} {what} (HTTP {status}). If the site has moved, make a new upload link on"
            ' your page "Your account" there, or ask the organiser for a personal link.'
        )

    def follow(self, path: str, *keys: str) -> Iterator[dict[str, Any]]:
        """Ask the same question again and again, and yield each answer. It outlasts a restart."""
        last_heard = time.monotonic()
        pause = _FIRST_PAUSE
        while True:
            try:
                answer = self.ask(path, *keys)
            except _UnreachableError as error:
                if time.monotonic() - last_heard > _PATIENCE:
                    raise ArenaError(
                        f"{error} It has your upload, and will try it later."
                    ) from None
            else:
                yield answer
                last_heard = time.monotonic()
            pause = min(_PAUSE_GROWTH * pause, _LONGEST_PAUSE)
            time.sleep(pause)


def submit_to_server(folder: LeagueFolder, bot: BotRef, link: str) -> Submission:
    """Upload a bot to the site that `link` leads to, and return what became of it."""
    server = Server(link)
    author = {}
    try:
        filename, content = packed(folder, bot)
        author = server.ask("me", "author", "bot", "upload_size")
        if len(content) > author["upload_size"]:
            raise BotError(upload_too_large(author["upload_size"]))
        path = f"uploads?{urlencode({'filename': filename}, errors='replace')}"
        upload = server.ask(path, "upload", body=content)["upload"]
        outcome = _wait(server, upload)
        if outcome["error"]:
            raise BotError(outcome["error"])
    except (BotError, InputError) as error:
        return Submission(str(bot), author.get("bot"), error=error, author=author.get("author"))
    return Submission(
        given=str(bot),
        bot=outcome["bot"],
        version=outcome["version"],
        new=outcome["new"],
        author=author["author"],
    )


def packed(folder: LeagueFolder, bot: BotRef) -> tuple[str, bytes]:
    """The file name and content to upload: a script or an archive as it is, or else a zip."""
    path = Path(os.path.expanduser(bot))  # noqa: PTH111 (it leaves an unknown ~user as it is)
    if path.is_file() and path.name != MANIFEST:
        return path.name, path.read_bytes()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = BotCopies(Path(temporary))
        resolved = resolve(folder, bot, scratch)
        copies = folder.copies if resolved.version else scratch
        return f"{resolved.name}.zip", zipped(copies.contents(resolved.digest))


def _wait(server: Server, upload: int) -> dict[str, Any]:
    """Ask about an upload until it is accepted or refused, and return that last answer."""
    state = ""
    for answer in server.follow(f"uploads/{upload}", "state", "bot", "version", "new", "error"):
        if answer["state"] not in _WHILE_WAITING:
            break
        if answer["state"] != state:
            _log.info(_WHILE_WAITING[answer["state"]])
        state = answer["state"]
    return answer


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
