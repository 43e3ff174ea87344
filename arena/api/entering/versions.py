"""Enters a bot that has been accepted, whether it was submitted here or uploaded to the site."""

from arena.api.resolve import ResolvedBot
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.roster import Roster


def enter_version(database: Database, bot: ResolvedBot) -> tuple[int, bool]:
    """Make `bot` the newest version under its name, and clear its author's last refusal.

    Returns the version's number, and whether it is new. Call it inside a transaction.
    """
    version, is_new = Roster(database).enter(bot.name, bot.digest, bot.origin, bot.params)
    Authors(database).set_error(bot.name, None)
    return version, is_new
