"""Submits bots to a league and retires them."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, ResolvedBot, check_name, find_bot, find_name, tidy_name
from arena.api.setup import Setup
from arena.api.trial import try_bots
from arena.errors import ArenaError, BotError, InputError
from arena.model.rows import Submitted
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


def submit(setup: Setup, bots: Sequence[BotRef], name: str | None, check: bool) -> list[Submission]:
    if name is not None and len(bots) != 1:
        raise InputError("--name names one bot: submit the others separately.")
    refusals: dict[int, ArenaError] = {}
    found: dict[int, ResolvedBot] = {}
    for place, given in enumerate(bots):
        try:
            bot = find_bot(setup.folder, given, setup.scratch)
            found[place] = bot if name is None else replace(bot, name=tidy_name(name))
            check_name(found[place].name)
        except (BotError, InputError) as error:
            refusals[place] = error
    places = [place for place in found if place not in refusals]
    if check and places:
        _log.info("Trying %s in a short game.", count(len(places), "bot"))
        for number, checkup in try_bots(setup, [found[place] for place in places]):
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
        else _enter(setup.folder, str(given), found[place], named=name is not None)
        for place, given in enumerate(bots)
    ]


def _enter(folder: LeagueFolder, given: str, bot: ResolvedBot, named: bool) -> Submission:
    folder.create()
    folder.copies.adopt(bot.copies, bot.digest)
    with folder.database() as database, database.transaction():
        roster = Roster(database)
        origins = [version.origin for version in roster.versions(bot.name)]
        if origins and bot.origin not in origins and not named:
            error = BotError(
                f"The name {bot.name} is taken by the bot from {origins[-1]}. Give this one"
                f" another with --name, or make it that bot's next version with --name {bot.name}."
            )
            return Submission(given, error=error)
        return Submission(given, bot.name, *roster.enter(bot.name, bot.digest, bot.origin))


def newest_versions(folder: LeagueFolder) -> list[Version]:
    if not folder.exists():
        return []
    with folder.database() as database:
        return Roster(database).newest()


def list_bots(folder: LeagueFolder) -> list[Submitted]:
    return [
        Submitted(v.name, v.version, not v.retired, v.digest, v.origin, show_time(v.submitted_at))
        for v in newest_versions(folder)
    ]


def retire(folder: LeagueFolder, bot: BotRef) -> str:
    name = find_name(folder, bot, [version.name for version in newest_versions(folder)])
    with folder.database() as database:
        Roster(database).retire(name)
    return name
