"""Gets a league ready to be served: its sandbox, its rolling tournament and its closing time."""

import logging
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from arena.api.entering.invitations import TEAM_SIZE
from arena.api.folder import LeagueFolder
from arena.api.ladder import served_ladder
from arena.api.setup import open_setup, with_copy
from arena.errors import ArenaError, InputError
from arena.games import GameError
from arena.gateway.gateway import read_key
from arena.sandbox.detect import sandbox_obstacle
from arena.scheduling.length import Goal
from arena.scheduling.plan import Plan, choose_seed
from arena.scheduling.rolling import RollingPlan
from arena.server.closing_time import settle_closing_time
from arena.settings.settings import Settings, read_settings
from arena.store import server
from arena.store.database import Database
from arena.store.tournament import StoredTournament, add_tournament
from arena.text import tidy_text
from arena.tournament.all_kinds import ROLLING, rated_tournaments

_log = logging.getLogger(__name__)
_FOR_TRIALS = ("unpacked_size", "author_disk", "cores")
"""The settings, beside the tournament's own, under which an upload is tried."""
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Contest:
    """A league as one `arena serve` runs it. Each of the server's processes has a copy."""

    folder: LeagueFolder
    tournament: int
    settings: Settings
    """As read when the server started. For the game and the limits, see the tournament's plan."""
    closes: datetime | None
    cluster: str | None
    key: str = field(repr=False)
    """Signs the site's cookies."""

    @property
    def closed(self) -> bool:
        return self.closes is not None and time.time() >= self.closes.timestamp()

    def remember_url(self, url: str) -> None:
        """Store the site's address, for the links that `arena invite` makes."""
        with self.folder.database() as database:
            server.remember(database, "url", url)


@contextmanager
def open_contest(
    folder: LeagueFolder,
    given: Mapping[str, Any],
    closes: str | datetime | None = None,
    cluster: str | None = None,
    title: str = "",
    seed: int | str | None = None,
) -> Iterator[Contest]:
    """Get the league ready to be served, creating it and its rolling tournament if need be.

    `given` are the settings from flags. No other server can open the league until this ends.
    """
    given = {**given, "closes": closes}
    settings = read_settings(folder.path, given)
    _require_sandbox(settings)
    if settings.gateway:
        read_key(settings.gateway)  # Trials are played here, even beside a cluster.
    if not folder.exists():
        settings.game_spec()  # A wrong setting is refused before there is a league.
        folder.create()
    with folder.database() as database, folder.lock.hold_for_server():
        stored = _rolling_tournament(folder, database, settings, title, seed)
        ROLLING.ratings(stored).conclude()  # So that no page has to work the standings out.
        flags = {key: value for key, value in given.items() if value is not None}
        settings = read_settings(folder.path, {**stored.flags(), **flags, "sandbox": "required"})
        server.remember(database, server.LADDER, stored.number)
        server.remember(database, TEAM_SIZE, settings.team_size)
        server.remember(database, "trials", {key: getattr(settings, key) for key in _FOR_TRIALS})
        yield Contest(
            folder=folder,
            tournament=stored.number,
            settings=settings,
            closes=settle_closing_time(database, folder.path, settings),
            cluster=cluster,
            key=_cookie_key(database),
        )


def as_last_served(folder: LeagueFolder) -> Contest:
    """The contest with the settings of its last server, for trying uploads while none runs."""
    with folder.database() as database:
        ladder = served_ladder(database)
        assert ladder is not None  # Only a server queues uploads, and it always has a ladder.
        remembered = server.recall(database, "trials") or {}
        settings = read_settings(folder.path, {**remembered, "sandbox": "required"})
        _require_sandbox(settings)
        return Contest(
            folder=folder,
            tournament=ladder,
            settings=settings,
            closes=None,
            cluster=None,
            key=_cookie_key(database),
        )


def _cookie_key(database: Database) -> str:
    """The key that signs cookies. It is stored, so that authors stay signed in after a restart."""
    key: str | None = server.recall(database, "key")
    if key is None:
        key = secrets.token_hex(32)
        server.remember(database, "key", key)
    return key


def _require_sandbox(settings: Settings) -> None:
    reason = "The server runs other people's code, so it does not start without the sandbox."
    if settings.sandbox == "off":
        raise InputError(f"{reason} Leave out the setting sandbox = off.")
    if obstacle := sandbox_obstacle():
        raise ArenaError(f"{reason} The obstacle: {obstacle}.")


def _rolling_tournament(
    folder: LeagueFolder, database: Database, settings: Settings, title: str, seed: int | str | None
) -> StoredTournament:
    """The league's latest rolling tournament, or a new one if it has none."""
    rolling = [
        number for number, kind in rated_tournaments(database).items() if kind.follows_league
    ]
    if not rolling:
        with open_setup(folder, settings) as setup:
            plan = setup.plan(RollingPlan, (), choose_seed(seed), tidy_text(title)[:_LONGEST_TITLE])
            setup.build_game(setup.game)
            setup.keep_game()
            plan = replace(plan, sandbox="required")
            return add_tournament(database, plan, Goal())
    stored = StoredTournament(database, rolling[-1])
    try:
        stored.plan.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    if differing := _differences(folder, stored.plan, settings, title, seed):
        _log.warning(
            "Tournament %d keeps the settings that it began with, for trials too. These now differ"
            " and are not used: %s. To begin a new one with them, first run:"
            " arena run --rolling --for 1s",
            stored.number,
            ", ".join(differing),
        )
    return stored


def _differences(
    folder: LeagueFolder, plan: Plan, settings: Settings, title: str, seed: int | str | None
) -> list[str]:
    """The names of the settings that are given now, and differ from the tournament's plan."""
    given = settings.from_flags | settings.from_file
    planned: dict[str, object] = {
        **vars(plan.limits),
        "boards": plan.boards,
        "opening": plan.opening,
        "deals": plan.deals,
        "forfeit": plan.forfeit,
        "partners": plan.partners,
    }
    same = {key: getattr(settings, key) == value for key, value in planned.items() if key in given}
    if given & {"game", "players", "rules"}:
        try:
            with open_setup(folder, settings) as setup:
                now = with_copy(settings.game_spec(), settings.game, setup.scratch)
            then = plan.game
            same["game"] = now.is_same_game(then)
            same["players"] = now.players == then.players
            same["rules"] = now.rules == then.rules
        except InputError:
            same["game"] = False
    same["title"] = tidy_text(title)[:_LONGEST_TITLE] in ("", plan.title)
    same["seed"] = seed is None or str(seed) == plan.seed
    return [key for key, is_same in same.items() if not is_same]
