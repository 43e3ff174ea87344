"""Runs the site, with the processes that try uploads and play."""

import logging
import os
import socket
from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from arena.api.entering.invitations import DEFAULT_HOST, DEFAULT_PORT, read_url
from arena.api.folder import LeagueFolder
from arena.api.league import League
from arena.errors import ArenaError, InputError
from arena.server.attempts import is_beyond_guessing
from arena.server.closing_time import show_moment
from arena.server.contest import open_contest
from arena.server.site import Site
from arena.server.supervisor import Supervisor
from arena.web.app import make_app
from arena.web.connections import run_waitress
from arena.web.context import Served

_log = logging.getLogger(__name__)
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""The hosts that mean "listen on every address", each with the loopback address to show for it."""


def serve(
    league: League,
    *,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    url: str | None = None,
    closes: str | datetime | None = None,
    anonymous: bool = False,
    private: bool = False,
    title: str = "",
    seed: int | str | None = None,
    cluster: str | None = None,
    ready: Callable[[str], None] = lambda address: None,
    **settings: Any,
) -> None:
    """Run the league's site and its rolling tournament, until KeyboardInterrupt.

    `ready` is called with the address that it listens on. With port 0, that has a free port.
    """
    url = None if url is None else read_url(url)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        contest = stack.enter_context(
            open_contest(
                LeagueFolder(league.folder),
                settings,
                closes=closes,
                cluster=cluster,
                title=title,
                seed=seed,
            )
        )
        site = Site(contest, stack.enter_context(contest.folder.database()), anonymous)
        stack.callback(site.close)
        address = _address_of(listener)
        supervisor = Supervisor(contest)
        contest.remember_url(url or address)
        app = make_app(Served(site, supervisor, url or address, private))
        stack.enter_context(supervisor.running())
        _log.info("Tournament %d is served at %s", contest.tournament, url or address)
        if contest.closes:
            verb = "closed" if contest.closed else "close"
            _log.info("Uploads %s on %s.", verb, show_moment(contest.closes))
        if listener.getsockname()[0] in _EVERY_ADDRESS and not url:
            _log.warning("Give --url, so that the links of `arena invite` work on other machines.")
        if (code := contest.settings.join_code) and not is_beyond_guessing(code):
            _log.warning(
                "The join code could be guessed, so wrong codes from one address make everybody"
                " there wait. To avoid that, use three or four unrelated words."
            )
        ready(address)
        run_waitress(app, listener, url, contest.settings.upload_size)


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise InputError(f"--port must be from 0 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        *_, socket_address = socket.getaddrinfo(host, port, family)[0]
        return socket.create_server((socket_address[0], port), family=family)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host: {host!r} is not an address of this machine.") from None
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise ArenaError(
            f"The server cannot listen on {host}, port {port}: {reason}."
            " Choose another --host or --port."
        ) from None


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = _EVERY_ADDRESS.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
