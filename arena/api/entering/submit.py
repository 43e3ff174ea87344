"""Tries bots, and enters in the league those that pass."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from arena.api.entering.authors import find_authors
from arena.api.entering.trial import try_bots
from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, check_name
from arena.api.resolve import BotRef, ResolvedBot, copy_bot, resolve
from arena.api.setup import Setup
from arena.bots.params import check_params
from arena.courses.downloads import Entry, open_download
from arena.errors import ArenaError, BotError, DamagedCopyError, InputError
from arena.store.authors import Authors, StoredAuthor
from arena.store.roster import Roster
from arena.text import count, printable, tidy_text
from arena.units import show_duration

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Submission:
    """What became of one submitted bot. `error` is None if it was accepted."""

    given: str
    bot: str | None = None
    version: int | None = None
    new: bool = False
    error: ArenaError | None = None
    author: str | None = None


class Request(NamedTuple):
    """One bot to enter."""

    given: str
    find: Callable[[], ResolvedBot]
    """Copies it, or raises why it cannot be copied."""
    name: str | None = None
    """A name that the organiser vouches for, so it may be a bot that came from another path."""
    author: StoredAuthor | None = None


def submit(
    setup: Setup, bots: Sequence[BotRef], name: str | None, params: Mapping[str, Any], check: bool
) -> list[Submission]:
    if name is not None and len(bots) != 1:
        raise InputError("--name names one bot: submit the others separately.")
    params = check_params(params)

    def find(given: BotRef) -> ResolvedBot:
        bot = resolve(setup.folder, given, setup.scratch)
        return replace(bot, params={**bot.params, **params})

    return enter(setup, [Request(str(bot), partial(find, bot), name) for bot in bots], check)


def submit_download(setup: Setup, download: Path, check: bool) -> list[Submission]:
    """One bot for each author in a course system's download."""
    origin = printable(download.absolute().name)

    def find(entry: Entry, author: StoredAuthor | InputError) -> ResolvedBot:
        if isinstance(author, InputError):
            raise author
        if entry.path is None:
            raise BotError(entry.error)
        return copy_bot(entry.path, author.bot, origin, setup.scratch)

    with open_download(download) as entries:
        _ = setup.game  # A wrong setting is refused before any author is added.
        authors = find_authors(setup.folder, [entry.person for entry in entries])
        requests = [
            Request(entry.author, partial(find, entry, author))
            if isinstance(author, InputError)
            else Request(author.name, partial(find, entry, author), author.bot, author)
            for entry, author in zip(entries, authors, strict=True)
        ]
        submissions = enter(setup, requests, check)
    return [replace(each, author=each.given) for each in submissions]


def enter(setup: Setup, requests: Sequence[Request], check: bool) -> list[Submission]:
    """One that is refused does not stop the others."""
    refusals: dict[int, ArenaError] = {}
    found: dict[int, ResolvedBot] = {}
    for place, request in enumerate(requests):
        try:
            bot = request.find()
            found[place] = (
                bot if request.name is None else replace(bot, name=tidy_text(request.name))
            )
            setup.verify(bot)
            check_name(found[place].name, _names(setup.folder))
        except (BotError, DamagedCopyError, InputError) as error:
            refusals[place] = error
    places = [place for place in found if place not in refusals]
    if check and places:
        _log.info("Trying %s in a short game.", count(len(places), "bot"))
        for place, checkup in zip(places, try_bots(setup, [found[p] for p in places]), strict=True):
            if checkup.problem:
                refusals[place] = BotError(checkup.problem)
            elif checkup.slowest and checkup.slowest > checkup.move_time:
                _log.warning(
                    "%s took %s over one move, so it may run out of bank in a whole leg.",
                    *(checkup.bot, show_duration(checkup.slowest)),
                )
    submissions = {}
    for place in [place for place in places if place not in refusals]:
        try:
            submissions[place] = _accept(setup, requests[place], found[place])
        except BotError as error:
            refusals[place] = error
    _point_out_copies(setup, [found[place] for place in submissions if requests[place].author])
    for place, refusal in refusals.items():
        submissions[place] = _refuse(setup.folder, requests[place], found.get(place), refusal)
    return [submissions[place] for place in range(len(requests))]


def _names(folder: LeagueFolder) -> list[str]:
    if not folder.exists():
        return []
    with folder.database() as database:
        return list(Roster(database).aliases())


def _accept(setup: Setup, request: Request, bot: ResolvedBot) -> Submission:
    setup.folder.create()
    with setup.folder.database() as database:
        setup.keep(bot.digest)
        with database.transaction():
            roster, authors = Roster(database), Authors(database)
            check_name(bot.name, roster.aliases())  # Again, for two look-alikes in one batch.
            earlier, author = roster.versions(bot.name), authors.by_bot().get(bot.name)
            is_its_own = request.name is not None or bot.origin in [it.origin for it in earlier]
            if (earlier or author) and not is_its_own:
                owner = author.name if author else earlier[-1].origin
                raise BotError(
                    f"The name {bot.name} is taken by the bot from {owner}. Give this one"
                    " another with --name, or make it that bot's next version with"
                    f" --name {shlex.quote(bot.name)}."
                )
            version, new = roster.enter(bot.name, bot.digest, bot.origin, bot.params)
            authors.set_error(bot.name, None)
    if earlier and earlier[-1].disqualified:
        _log.warning("%s stays disqualified. To end that: arena disqualify --undo", bot.name)
    elif earlier and earlier[-1].retired:
        _log.warning("%s was retired, and is now back in the league.", bot.name)
    return Submission(request.given, bot.name, version, new, author=author.name if author else None)


def _refuse(
    folder: LeagueFolder, request: Request, bot: ResolvedBot | None, error: ArenaError
) -> Submission:
    name = request.name or (bot.name if bot else None)
    for last in folder.bots():
        if (
            last.name == name
            and last.active
            and (request.name or (bot and bot.origin == last.origin))
        ):
            error = type(error)(f"{error}\nThe last good version, {name}@{last.version}, stays.")
    if request.author is None:
        return Submission(request.given, error=error)
    with folder.database() as database:
        Authors(database).set_error(request.author.bot, printable(str(error)))
    return Submission(request.given, request.author.bot, error=error, author=request.author.name)


def _point_out_copies(setup: Setup, entered: Sequence[ResolvedBot]) -> None:
    """Compare the new entries with each other, and with the rest of the league."""
    if not entered:
        return
    copies, alike = setup.folder.copies, defaultdict(list)
    for version in setup.folder.bots():
        if copies.holds(version.digest):
            sample = version.origin.startswith(SAMPLE)
            alike[copies.code_fingerprint(version.digest)].append(
                version.origin if sample else version.name
            )
    for names in alike.values():
        if len(names) > 1 and any(bot.name in names for bot in entered):
            _log.warning("These entries have the same code: %s.", ", ".join(names))
