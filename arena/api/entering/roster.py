"""Lists a league's bots, and retires, disqualifies and renames them."""

from collections.abc import Sequence

from arena.api.folder import LeagueFolder
from arena.api.names import check_name
from arena.api.resolve import BotRef, find_version
from arena.errors import BotError, InputError
from arena.model.rows import Submitted
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament, tournaments_of
from arena.text import tidy_text
from arena.tournament.all_kinds import rated_tournaments
from arena.units import show_time


def list_bots(folder: LeagueFolder) -> list[Submitted]:
    return [
        Submitted(
            bot=newest.name,
            version=newest.version,
            active=newest.active,
            hash=newest.digest,
            source=newest.origin,
            submitted=show_time(newest.submitted_at),
            params=newest.params,
            disqualified=newest.disqualified,
        )
        for newest in folder.bots()
    ]


def _whole_bots(folder: LeagueFolder, bots: Sequence[BotRef], verb: str) -> list[str]:
    """The bots' names. An older version is refused, since a change affects every version."""
    newest = {version.name: version.version for version in folder.bots()}
    names = []
    for version in [find_version(folder, bot) for bot in bots]:
        name = version.name
        if version.version != newest[name]:
            raise InputError(
                f"{name}@{version.version} has been replaced by {name}@{newest[name]}, and a"
                f" version cannot be {verb} alone. For the whole bot, give just its name."
            )
        names.append(name)
    return list(dict.fromkeys(names))


def retire(folder: LeagueFolder, bots: Sequence[BotRef]) -> list[str]:
    """Leave the bots out of later play, and return their names."""
    names = _whole_bots(folder, bots, "retired")
    with folder.database() as database, database.transaction():
        for name in names:
            Roster(database).retire(name)
    return names


def disqualify(folder: LeagueFolder, bots: Sequence[BotRef], undo: bool) -> list[str]:
    """Disqualify the bots, or undo that, and rate their tournaments again. Returns their names."""
    names = _whole_bots(folder, bots, "disqualified")
    with folder.database() as database:
        with database.transaction():
            played = {number for name in names for number in tournaments_of(database, name)}
            affected = [
                kind.ratings(StoredTournament(database, number))
                for number, kind in rated_tournaments(database).items()
                if number in played
            ]
            for name in names:
                Roster(database).disqualify(name, not undo)
            for ratings in affected:
                ratings.mark_out_of_date()
        for ratings in affected:
            ratings.conclude()
    return names


def rename(folder: LeagueFolder, old: BotRef, new: str) -> str:
    """Give a bot another name, and return that name as it was stored."""
    [name] = _whole_bots(folder, [old], "renamed")
    new = tidy_text(new)
    with folder.database() as database, database.transaction():
        roster = Roster(database)
        others = roster.aliases().keys() - {name}
        if new in others:
            raise InputError(f"The name {new} is taken. Choose another.")
        try:
            check_name(new, others)
        except BotError as error:
            raise InputError(str(error)) from None
        roster.rename(name, new)
    return new
