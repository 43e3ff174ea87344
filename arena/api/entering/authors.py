"""Adds a league's authors, and lists them."""

from collections.abc import Sequence
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, free_name, public_names
from arena.api.resolve import sample_names
from arena.courses.class_list import read_class_list
from arena.courses.people import Person, find_people
from arena.errors import InputError
from arena.model.rows import Author
from arena.store.authors import Authors, StoredAuthor
from arena.store.database import Database
from arena.store.roster import Roster
from arena.text import tidy_text


def add_class_list(folder: LeagueFolder, path: Path) -> None:
    """All of it, or none."""
    people = read_class_list(path)
    folder.create()
    with folder.database() as database, database.transaction():
        for person, author in zip(people, _find_or_add(database, people), strict=True):
            if isinstance(author, InputError):
                raise InputError(f"{path.name}: {author}")
            # A download may know only `lovelaceada`, where the class list has the real name.
            name, id_ = tidy_text(person.name), person.id or author.id
            Authors(database).describe(author.number, name, id_, author.handles)


def find_authors(folder: LeagueFolder, people: Sequence[Person]) -> list[StoredAuthor | InputError]:
    """The author that each person is, added if new; or an error, for one who could be two."""
    folder.create()
    with folder.database() as database, database.transaction():
        return _find_or_add(database, people)


def _find_or_add(database: Database, people: Sequence[Person]) -> list[StoredAuthor | InputError]:
    authors = Authors(database)
    known = {Person(it.name, it.id, it.handles): it for it in authors.read()}
    found: list[StoredAuthor | InputError] = []
    for person, match in zip(people, find_people(people, list(known)), strict=True):
        if match is None:
            name = tidy_text(person.name)
            found.append(authors.add(name, person.id, person.handles, _bot_name(database, name)))
        elif isinstance(match, InputError):
            found.append(match)
        else:
            both = match.merged(person)
            authors.describe(known[match].number, both.name, both.id, both.handles)
            found.append(authors.by_bot()[known[match].bot])
    return found


def _bot_name(database: Database, author: str) -> str:
    """The author's own name. A bot that was submitted under it for nobody becomes theirs."""
    roster = Roster(database)
    versions = roster.versions(author)
    is_sample = versions and versions[-1].origin.startswith(SAMPLE)
    if versions and not is_sample and author not in Authors(database).by_bot():
        return author
    return free_name(author, [*roster.aliases(), *sample_names()])


def list_authors(folder: LeagueFolder) -> list[Author]:
    if not folder.exists():
        return []
    with folder.database() as database, database.transaction(write=False):
        authors = Authors(database).by_bot()
        versions = {it.name: it.version for it in Roster(database).newest()}
        rows = []
        for bot, alias in public_names(database).items():
            entry = (bot if bot in versions else None, versions.get(bot))
            if it := authors.get(bot):
                rows.append(Author(it.name, it.id, alias, *entry, it.error))
            elif alias != bot:
                rows.append(Author(None, None, alias, *entry, None))
        return rows
