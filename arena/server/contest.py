"""Gets a league ready to be served: its sandbox, its rolling tournament and its closing time."""

import fcntl
import logging
import re
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from arena.api.folder import LeagueFolder
from arena.api.setup import open_setup
from arena.errors import ArenaError, InputError
from arena.games import GameError
from arena.sandbox.detect import sandbox_obstacle
from arena.scheduling.length import Goal
from arena.scheduling.plan import Plan, choose_seed
from arena.scheduling.rolling import RollingPlan
from arena.settings.settings import Settings, read_settings
from arena.store import server
from arena.store.database import Database
from arena.store.tournament import StoredTournament, add_tournament
from arena.text import tidy_text
from arena.tournament.all_kinds import rated_tournaments
from arena.units import seconds_until

_log = logging.getLogger(__name__)
_WAIT_FOR_RUNNER = 5.0
"""Seconds. The runner of a server that was killed just now takes a moment to end."""


@dataclass(frozen=True)
class Contest:
    """A league as one `arena serve` runs it. Each of the server's processes has a copy."""

    folder: LeagueFolder
    tournament: int
    settings: Settings
    """As they were at the start. The game and the limits are the tournament's own, not these."""
    closes: datetime | None
    cluster: str | None
    key: str = field(repr=False)
    """Signs the site's cookies."""

    @property
    def closed(self) -> bool:
        return self.closes is not None and time.time() >= self.closes.timestamp()

    def remember_url(self, url: str) -> None:
        """For the links that `arena invite` makes."""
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
    """No other server can open the league until this ends."""
    settings = read_settings(folder.path, given)
    _require_sandbox(settings)
    closing = None if closes is None else read_closing_time(closes)
    if not folder.exists():
        settings.game_spec()  # A wrong setting is refused before there is a league.
        folder.create()
    with _only_server(folder), folder.database() as database:
        _wait_for_the_run_lock(folder)
        stored = _rolling_tournament(folder, database, settings, title, seed)
        flags = {key: value for key, value in given.items() if value is not None}
        settings = read_settings(folder.path, {**stored.flags(), **flags, "sandbox": "required"})
        if closing is not None:
            closing = _as_first_read(database, str(closes), closing)
        if (key := server.recall(database, "key")) is None:
            server.remember(database, "key", key := secrets.token_hex(32))
        yield Contest(folder, stored.number, settings, closing, cluster, key)


def _require_sandbox(settings: Settings) -> None:
    reason = "The server runs other people's code, so it does not start without the sandbox."
    if settings.sandbox == "off":
        raise InputError(f"{reason} Leave out the setting sandbox = off.")
    if obstacle := sandbox_obstacle():
        raise ArenaError(f"{reason} The obstacle: {obstacle}.")


@contextmanager
def _only_server(folder: LeagueFolder) -> Iterator[None]:
    with (folder.data / "serve.lock").open("ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArenaError("This league is already being served. Stop that first.") from None
        yield


def _wait_for_the_run_lock(folder: LeagueFolder) -> None:
    deadline = time.monotonic() + _WAIT_FOR_RUNNER
    while time.monotonic() < deadline:
        with suppress(ArenaError), folder.lock.hold():
            return
    with folder.lock.hold():
        return


def _rolling_tournament(
    folder: LeagueFolder, database: Database, settings: Settings, title: str, seed: int | str | None
) -> StoredTournament:
    """The league's latest, or else a new one."""
    rolling = [
        number for number, kind in rated_tournaments(database).items() if kind.follows_league
    ]
    if not rolling:
        with open_setup(folder, settings) as setup, folder.lock.hold():
            plan = setup.plan(RollingPlan, (), choose_seed(seed), tidy_text(title)[:200])
            setup.keep(setup.house.digest)
            plan = replace(plan, sandbox="required")
            return add_tournament(database, plan, Goal())
    stored = StoredTournament(database, rolling[-1])
    try:
        stored.plan.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    if differing := _differences(stored.plan, settings, title, seed):
        _log.warning(
            "Tournament %d keeps the settings that it began with, for trials too. These now differ"
            " and are not used: %s. To begin a new one with them, first run:"
            " arena run --rolling --for 1s",
            *(stored.number, ", ".join(differing)),
        )
    return stored


def _differences(plan: Plan, settings: Settings, title: str, seed: int | str | None) -> list[str]:
    """Of the settings that are given: one that is left out asks for nothing."""
    given = settings.from_flags | settings.from_file
    kept: dict[str, object] = {**vars(plan.limits), "boards": plan.boards, "opening": plan.opening}
    same = {key: getattr(settings, key) == value for key, value in kept.items() if key in given}
    if given & {"game", "players", "rules"}:
        try:
            now, then = settings.game_spec(), plan.game
            same["game"] = (now.name, now.source) == (then.name, then.source)
            same["players"] = now.players == then.players
            same["rules"] = now.rules == then.rules
        except InputError:
            same["game"] = False
    same["title"] = tidy_text(title)[:200] in ("", plan.title)
    same["seed"] = seed is None or str(seed) == plan.seed
    return [key for key, is_same in same.items() if not is_same]


def read_closing_time(given: str | datetime) -> datetime:
    """With its time zone, which is this machine's unless another is given."""
    if isinstance(given, datetime):
        return given if given.tzinfo else given.astimezone()
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\S*)(?: +(\S+))?", given.strip())
    try:
        if not found:
            now = datetime.now()
            moment = round(now.timestamp() + seconds_until(given, now))
            return datetime.fromtimestamp(moment).astimezone()
        written, zone = found[1], found[2] or ""
        if zone[:1].isalpha():
            if (naive := datetime.fromisoformat(written)).tzinfo:
                raise ValueError("two time zones")
            return naive.replace(tzinfo=ZoneInfo(zone))
        return read_closing_time(datetime.fromisoformat(written + zone))
    except (InputError, ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        raise InputError(
            f'--closes: {given!r} is not a date with a time. Write it like "2027-03-05 23:59",'
            ' "2027-03-05 23:59 Europe/London" or "2027-03-05T23:59+01:00".'
        ) from None


def _as_first_read(database: Database, given: str, closing: datetime) -> datetime:
    """A restart with the same "23:59" must not open the uploads for another day."""
    before = server.recall(database, "closes")
    if before and before[0] == given and before[1] != closing.timestamp():
        return datetime.fromtimestamp(before[1]).astimezone()
    server.remember(database, "closes", [given, closing.timestamp()])
    return closing


def show_moment(moment: datetime | float) -> str:
    """Such as "Fri 5 Mar 2027, 23:59 CET (UTC+01:00)"."""
    if not isinstance(moment, datetime):
        moment = datetime.fromtimestamp(moment).astimezone()
    offset, zone = f"{moment:%z}", moment.tzname() or ""
    utc = "UTC" if offset == "+0000" else f"UTC{offset[:3]}:{offset[3:5]}"
    named = f"{zone} ({utc})" if zone.isalpha() and zone != "UTC" else utc
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M} {named}"
