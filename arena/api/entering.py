"""Submits bots to a league and retires them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.api.bench import Bench
from arena.api.checking import try_bots
from arena.api.finding import BotRef, Found, check_name, find_bot, find_name, tidy_name
from arena.api.home import Home
from arena.errors import ArenaError, BotError, InputError
from arena.store.roster import Roster, Version
from arena.text import count
from arena.units import show_duration, show_time

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Submission:
    """What became of one submitted bot. `error` is None if it was accepted."""

    given: str
    bot: str | None = None
    version: int | None = None
    new: bool = False
    error: ArenaError | None = None


@dataclass(frozen=True)
class Submitted:
    """A bot of the league, at its newest version."""

    bot: str
    version: int
    active: bool
    hash: str
    source: str
    submitted: str


def submit(bench: Bench, bots: Sequence[BotRef], name: str | None, check: bool) -> list[Submission]:
    if name is not None and len(bots) != 1:
        raise InputError("--name names one bot: submit the others separately.")
    refusals: dict[int, ArenaError] = {}
    found: dict[int, Found] = {}
    for place, given in enumerate(bots):
        try:
            bot = find_bot(bench.home, given, bench.scratch)
            found[place] = bot if name is None else replace(bot, name=tidy_name(name))
            check_name(found[place].name)
        except (BotError, InputError) as error:
            refusals[place] = error
    places = [place for place in found if place not in refusals]
    if check and places:
        _log.info("Trying %s in a short game.", count(len(places), "bot"))
        for number, checkup in try_bots(bench, [found[place] for place in places]):
            if checkup.problem:
                refusals[places[number]] = BotError(checkup.problem)
            elif checkup.slowest and checkup.slowest > checkup.move_time:
                _log.warning(
                    "%s took %s over one move, so it may run out of bank in a whole leg.",
                    *(checkup.bot, show_duration(checkup.slowest)),
                )
    return [
        Submission(str(given), error=refusals[place])
        if place in refusals
        else _enter(bench.home, str(given), found[place], named=name is not None)
        for place, given in enumerate(bots)
    ]


def _enter(home: Home, given: str, bot: Found, named: bool) -> Submission:
    home.create()
    home.shelf.adopt(bot.shelf, bot.digest)
    with home.database() as database, database.transaction():
        roster = Roster(database)
        origins = [version.origin for version in roster.versions(bot.name)]
        if origins and bot.origin not in origins and not named:
            error = BotError(
                f"The name {bot.name} is taken by the bot from {origins[-1]}. Give this one"
                f" another with --name, or make it that bot's next version with --name {bot.name}."
            )
            return Submission(given, error=error)
        return Submission(given, bot.name, *roster.enter(bot.name, bot.digest, bot.origin))


def newest_versions(home: Home) -> list[Version]:
    if not home.exists():
        return []
    with home.database() as database:
        return Roster(database).newest()


def list_bots(home: Home) -> list[Submitted]:
    return [
        Submitted(v.name, v.version, not v.retired, v.digest, v.origin, show_time(v.submitted_at))
        for v in newest_versions(home)
    ]


def retire(home: Home, bot: BotRef) -> str:
    name = find_name(home, bot, [version.name for version in newest_versions(home)])
    with home.database() as database:
        Roster(database).retire(name)
    return name
