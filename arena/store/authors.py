"""The league's authors."""

import json
from dataclasses import dataclass

from arena.store.database import Database
from arena.store.roster import Roster


@dataclass(frozen=True)
class StoredAuthor:
    """An author as the database holds them."""

    number: int
    name: str
    id: str | None
    """Their id in their course."""
    handles: tuple[str, ...]
    """What else a course system may know them by, such as an e-mail address."""
    bot: str
    """The name that their bot has, or will have."""
    error: str | None
    """Why their latest entry was refused, if it was."""


class Authors:
    """People or teams, each with one bot."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def read(self) -> list[StoredAuthor]:
        return self._select("ORDER BY bot")

    def get(self, number: int) -> StoredAuthor:
        return self._select("WHERE number = ?", number)[0]

    def _select(self, clause: str, *values: object) -> list[StoredAuthor]:
        return [
            StoredAuthor(
                number=row["number"],
                name=row["name"],
                id=row["id"],
                handles=tuple(json.loads(row["handles"])),
                bot=row["bot"],
                error=row["error"],
            )
            for row in self._database.query_by_name(f"SELECT * FROM authors {clause}", values)
        ]

    def by_bot(self) -> dict[str, StoredAuthor]:
        return {author.bot: author for author in self.read()}

    def in_groups(self) -> set[str]:
        """The bots' names of the people who are members of another author, and have no entry."""
        moved = self._select(
            "WHERE error IS NULL"
            " AND number IN (SELECT own_author FROM members WHERE own_author != author)"
            " AND number NOT IN (SELECT author FROM members)"
        )
        roster = Roster(self._database)
        return {author.bot for author in moved if not roster.versions(author.bot)}

    def add(self, name: str, id_: str | None, handles: tuple[str, ...], bot: str) -> StoredAuthor:
        """Add an author, and reserve the name of their bot. Call it inside a transaction."""
        self._database.insert("authors", name=name, id=id_, handles=json.dumps(handles), bot=bot)
        Roster(self._database).reserve(bot)
        return self._select("WHERE bot = ?", bot)[0]

    def describe(self, number: int, name: str, id_: str | None, handles: tuple[str, ...]) -> None:
        """Replace an author's name, id and handles. The member who is that person follows."""
        self._database.update("members", {"own_author": number}, name=name)
        self._database.update(
            "authors", {"number": number}, name=name, id=id_, handles=json.dumps(handles)
        )

    def set_error(self, bot: str, error: str | None) -> None:
        """Record why the latest entry for this bot was refused, or None if it was not."""
        self._database.update("authors", {"bot": bot}, error=error)
