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
from arena.api.entering.versions import enter_version
from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, check_name
from arena.api.resolve import BotRef, ResolvedBot, copy_bot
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
    """The bot as the caller named it. For a download, its author's name."""
    bot: str | None = None
    version: int | None = None
    new: bool = False
    error: ArenaError | None = None
    author: str | None = None


class Request(NamedTuple):
    """One bot to enter."""

    given: str
    find: Callable[[], ResolvedBot]
    """Makes a scratch copy of the bot, or raises the reason why it cannot."""
    name: str | None = None
    """A name that the organiser chose. It may be that of a bot that came from another path."""
    author: StoredAuthor | None = None


def submit(
    setup: Setup, bots: Sequence[BotRef], name: str | None, params: Mapping[str, Any], check: bool
) -> list[Submission]:
    """Enter bots that are given by path or by name, and return what became of each."""
    if name is not None and len(bots) != 1:
        raise InputError("--name names one bot: submit the others separately.")
    params = check_params(params)

    def find(given: BotRef) -> ResolvedBot:
        bot = setup.resolve(given)
        return replace(bot, params={**bot.params, **params})

    return enter(setup, [Request(str(bot), partial(find, bot), name) for bot in bots], check)


def submit_download(
    setup: Setup, download: Path, check: bool, groups: bool | None
) -> list[Submission]:
    """Enter a bot for each author in a course system's download, and return what became of it."""
    origin = printable(download.absolute().name)

    def find(entry: Entry, author: StoredAuthor | InputError) -> ResolvedBot:
        if isinstance(author, InputError):
            raise author
        if entry.path is None:
            raise BotError(entry.error)
        return copy_bot(entry.path, author.bot, origin, setup.scratch)

    with open_download(download) as entries:
        _ = setup.game  # Load it now, so that a wrong setting stops us before authors are added.
        authors = find_authors(setup.folder, [entry.person for entry in entries], groups)
        requests = [
            Request(entry.author, partial(find, entry, author))
            if isinstance(author, InputError)
            else Request(author.name, partial(find, entry, author), author.bot, author)
            for entry, author in _one_for_each_author(entries, authors)
        ]
        submissions = enter(setup, requests, check)
    return [replace(submission, author=submission.given) for submission in submissions]


def _one_for_each_author(
    entries: Sequence[Entry], authors: Sequence[StoredAuthor | InputError]
) -> list[tuple[Entry, StoredAuthor | InputError]]:
    """Pair each entry with its author. Members of one team must have handed in the same files."""
    by_author = defaultdict(list)
    for entry, author in zip(entries, authors, strict=True):
        by_author[author if isinstance(author, InputError) else author.number].append(
            (entry, author)
        )
    pairs: list[tuple[Entry, StoredAuthor | InputError]] = []
    for own in by_author.values():
        with_files = [entry for entry, _ in own if entry.path]
        entry, author = own[0]
        if len(with_files) > 1 and len(set(map(Entry.content, with_files))) > 1:
            senders = " and ".join(entry.author for entry in with_files)
            problem = (
                f"{senders} are in one team, and handed in different files. Leave only the team's"
                " entry in the download, or give each a bot of their own with --no-groups."
            )
            entry = replace(entry, path=None, error=problem)
        elif with_files:
            entry = with_files[0]
        pairs.append((entry, author))
    return pairs


def enter(setup: Setup, requests: Sequence[Request], check: bool) -> list[Submission]:
    """Copy each bot, try it if `check` is true, and enter it. Returns what became of each.

    One that is refused does not stop the others.
    """
    # These three are keyed by the index of the request.
    bots: dict[int, ResolvedBot] = {}
    refusals: dict[int, ArenaError] = {}
    submissions: dict[int, Submission] = {}
    for index, request in enumerate(requests):
        try:
            bot = request.find()
            if request.name is not None:
                bot = replace(bot, name=tidy_text(request.name))
            bots[index] = bot
            setup.verify(bot)
            check_name(bot.name, _taken_names(setup.folder))
        except (BotError, DamagedCopyError, InputError) as error:
            refusals[index] = error
    copied = {index: bot for index, bot in bots.items() if index not in refusals}
    if check and copied:
        refusals |= _failed_trials(setup, copied)
    for index, bot in copied.items():
        if index not in refusals:
            try:
                submissions[index] = _accept(setup, requests[index], bot)
            except BotError as error:
                refusals[index] = error
    _point_out_copies(setup, [bots[index] for index in submissions if requests[index].author])
    for index, refusal in refusals.items():
        submissions[index] = _refuse(setup.folder, requests[index], bots.get(index), refusal)
    return [submissions[index] for index in range(len(requests))]


def _failed_trials(setup: Setup, bots: Mapping[int, ResolvedBot]) -> dict[int, BotError]:
    """Try the bots, and return the refusal of each that failed, under its key in `bots`."""
    _log.info("Trying %s in a short game.", count(len(bots), "bot"))
    refusals = {}
    for index, checkup in zip(bots, try_bots(setup, list(bots.values())), strict=True):
        if checkup.problem:
            refusals[index] = BotError(checkup.problem)
        elif checkup.slowest and checkup.slowest > checkup.move_time and not checkup.is_line_bot:
            _log.warning(
                "%s took %s over one move, so it may run out of bank in a whole leg.",
                checkup.bot,
                show_duration(checkup.slowest),
            )
    return refusals


def _taken_names(folder: LeagueFolder) -> list[str]:
    if not folder.exists():
        return []
    with folder.database() as database:
        return list(Roster(database).aliases())


def _accept(setup: Setup, request: Request, bot: ResolvedBot) -> Submission:
    """Keep the bot's copy, and enter it. Raises BotError if its name belongs to another bot."""
    setup.folder.create()
    with setup.folder.database() as database:
        setup.keep(bot.digest)
        with database.transaction():
            roster = Roster(database)
            # Check again, since a bot with a look-alike name may have been entered just now.
            check_name(bot.name, roster.aliases())
            earlier = roster.versions(bot.name)
            author = Authors(database).by_bot().get(bot.name)
            has_same_origin = any(version.origin == bot.origin for version in earlier)
            if (earlier or author) and request.name is None and not has_same_origin:
                owner = author.name if author else earlier[-1].origin
                raise BotError(
                    f"The name {bot.name} is taken by the bot from {owner}. Give this one"
                    " another with --name, or make it that bot's next version with"
                    f" --name {shlex.quote(bot.name)}."
                )
            version, new = enter_version(database, bot)
    if earlier and earlier[-1].disqualified:
        _log.warning("%s stays disqualified. To end that: arena disqualify --undo", bot.name)
    elif earlier and earlier[-1].retired:
        _log.warning("%s was retired, and is now back in the league.", bot.name)
    return Submission(request.given, bot.name, version, new, author=author.name if author else None)


def _refuse(
    folder: LeagueFolder, request: Request, bot: ResolvedBot | None, error: ArenaError
) -> Submission:
    """Say which earlier version plays on, if any, and store the reason for the author to see."""
    name = request.name or (bot.name if bot else None)
    for last in folder.bots():
        is_same_bot = last.name == name and (request.name or (bot and bot.origin == last.origin))
        if is_same_bot and last.active:
            error = type(error)(f"{error}\nThe last good version, {name}@{last.version}, stays.")
    if request.author is None:
        return Submission(request.given, error=error)
    with folder.database() as database:
        Authors(database).set_error(request.author.bot, printable(str(error)))
    return Submission(request.given, request.author.bot, error=error, author=request.author.name)


def _point_out_copies(setup: Setup, entered: Sequence[ResolvedBot]) -> None:
    """Warn if a new entry has the same code as any other bot of the league."""
    if not entered:
        return
    copies = setup.folder.copies
    names_by_code = defaultdict(list)
    for version in setup.folder.bots():
        if copies.holds(version.digest):
            name = version.origin if version.origin.startswith(SAMPLE) else version.name
            names_by_code[copies.code_fingerprint(version.digest)].append(name)
    for names in names_by_code.values():
        if len(names) > 1 and any(bot.name in names for bot in entered):
            _log.warning("These entries have the same code: %s.", ", ".join(names))
