"""Chooses the entrants of a new tournament."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from arena.api.folder import LeagueFolder
from arena.api.ladder import served_ladder, wait_for_uploads
from arena.api.names import split_version
from arena.api.reading.ranking import bots_by_label
from arena.api.reading.results import Results
from arena.api.resolve import BotRef, find_version
from arena.errors import InputError
from arena.model.entrants import Entrant
from arena.model.rows import Standing
from arena.store import server
from arena.store.roster import Version
from arena.store.tournament import StoredTournament
from arena.text import count
from arena.tournament.all_kinds import kind_of

_log = logging.getLogger(__name__)
_NAMES_LISTED = 10


def check_choice(bots: Sequence[BotRef], top: int | None) -> None:
    """Raise InputError if the entrants cannot be chosen in this way, whatever the league holds."""
    if bots and top is not None:
        raise InputError("Name the bots, or give --top, but not both.")
    if top is not None and top < 2:
        raise InputError(f"--top must be at least 2, not {top}.")


def names_only_versions(bots: Sequence[BotRef]) -> bool:
    """Whether bots are named, each with its version. No upload can then change who plays."""
    return bool(bots) and all(split_version(str(bot))[1] is not None for bot in bots)


def choose_entrants(folder: LeagueFolder, bots: Sequence[BotRef], top: int | None) -> list[Entrant]:
    """The entrants of a new tournament, in order of name and version.

    They are the bots named, or the `top` best that qualify, or else all active bots.
    Uploads that the site has acknowledged are waited for first.
    """
    if not names_only_versions(bots):
        wait_for_uploads(folder)
    if bots:
        versions = [find_version(folder, bot) for bot in bots]
        for version in versions:
            if version.disqualified:
                raise InputError(f"{version.name} is disqualified. See: arena disqualify --undo")
    else:
        versions = [version for version in folder.bots() if version.active]
        if top is not None:
            versions = _qualifiers(folder, versions, top)
    entrants = {(version.name, version.version): version.entrant for version in versions}
    return [entrants[key] for key in sorted(entrants)]


def _qualifying_tournament(folder: LeagueFolder, top: int) -> int:
    """Choose the tournament whose best bots qualify, and say which it is.

    It is the latest, unless the site's ladder carries on after that. The latest may then be only
    a rehearsal, or a final that was stopped.
    """
    with folder.tournament(None) as latest:
        ladder = served_ladder(latest.database)
        if ladder is not None and ladder != latest.number:
            last_played = server.last_match_time(StoredTournament(latest.database, ladder))
            # A running server may not have finished a match since. That must not change the field.
            if last_played and (last_played > latest.started_at or folder.lock.is_served()):
                _log.info(
                    "The best %d of tournament %d, the ladder, qualify. To play the best of"
                    " tournament %d instead, name them.",
                    top,
                    ladder,
                    latest.number,
                )
                return ladder
        _log.info("The best %d of tournament %d qualify.", top, latest.number)
        return latest.number


def _qualifiers(folder: LeagueFolder, active: Sequence[Version], top: int) -> list[Version]:
    """The qualifying tournament's `top` best of the `active` bots, and any that tie with them.

    A bot of which several versions played counts once, by its best row.
    """
    newest = {version.name: version for version in active}
    results = Results(folder, _qualifying_tournament(folder, top))
    with folder.tournament(results.tournament) as stored:
        kind = kind_of(stored)
        ratings = kind.ratings(stored)
        if ratings.is_updating():
            ratings.conclude()
        bots = bots_by_label(stored)
    best_by_bot: dict[str, Standing] = {}
    for row in results.leaderboard():
        bot = bots.get(row.bot, row.bot)
        if bot in newest:
            best_by_bot.setdefault(bot, replace(row, bot=bot))
    rows = list(best_by_bot.values())
    worst_rank = max((row.rank for row in rows[:top]), default=0)
    chosen = [row for row in rows if row.rank <= worst_rank]
    if len(chosen) > top:
        _log.info("%s play, since some share a rank.", count(len(chosen), "bot"))
    for row in chosen:
        _warn_if_another_version_qualified(row, newest[row.bot])
    if kind.follows_league and (unranked := sorted(newest.keys() - best_by_bot.keys())):
        _log.warning(
            "Entered too late for a rank in tournament %d, and so left out: %s.",
            results.tournament,
            ", ".join(unranked[:_NAMES_LISTED]) + (", ..." if unranked[_NAMES_LISTED:] else ""),
        )
    return [newest[row.bot] for row in chosen]


def _warn_if_another_version_qualified(row: Standing, newest: Version) -> None:
    name = newest.name
    if row.version != newest.version:
        _log.warning(
            "%s qualified with version %d, and plays version %d, the last that was accepted.",
            name,
            row.version,
            newest.version,
        )
    elif row.provisional and row.version > 1:
        _log.warning(
            "%s plays version %d, which has had only %s. It qualified %s with version %d.",
            name,
            row.version,
            count(row.matches, "match"),
            "partly" if row.matches else "wholly",
            row.version - 1,
        )
