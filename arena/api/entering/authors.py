"""Adds a league's authors, and lists them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from arena.api.entering.register import Register
from arena.api.folder import LeagueFolder
from arena.api.names import free_name, public_names
from arena.api.resolve import sample_names
from arena.courses.class_list import everyone, misreadings, read_class_list
from arena.courses.people import SIGNED_UP, Person, is_anonymous
from arena.errors import InputError
from arena.model.rows import Author
from arena.store.authors import Authors, StoredAuthor
from arena.store.database import Database
from arena.store.members import Members
from arena.store.roster import Roster
from arena.store.uploads import Uploads
from arena.text import tidy_text


def add_class_list(folder: LeagueFolder, path: Path, encoding: str | None) -> None:
    """Add the people of a class list as authors, and give those already known the list's names.

    If anything in the list is wrong, nobody is added.
    """
    people = read_class_list(path, encoding)
    folder.create()
    with folder.database() as database, database.transaction():
        if encoding is not None:
            _mend_misread_names(database, everyone(people), encoding)
        try:
            found = Register(database).add_list(people)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        for person, author in found:
            if is_anonymous(person):
                continue
            # A download may know only `lovelaceada`, where the class list has the real name.
            name = tidy_text(person.name)
            Authors(database).describe(author.number, name, person.id or author.id, author.handles)
            # A name that was misread is not ASCII. Without an encoding, this may be a real change
            # of name, so a bot that has been entered keeps the name that people know it by.
            may_be_misread = name != author.name and not author.name.isascii()
            if may_be_misread and (encoding or not Roster(database).versions(author.bot)):
                _rename_bot_after_author(database, author, name)


def _mend_misread_names(database: Database, people: Sequence[Person], encoding: str) -> None:
    """Correct the names that came from a wrong guess at the encoding of this same list.

    Someone who has no id or e-mail address could otherwise not be recognised.
    """
    corrections = {
        wrong: person.name for person in people for wrong in misreadings(person.name, encoding)
    }
    listed = {person.name for person in people}
    authors = Authors(database)
    for author in authors.read():
        is_from_a_list = SIGNED_UP not in author.handles
        if is_from_a_list and author.name in corrections and author.name not in listed:
            name = corrections[author.name]
            authors.describe(author.number, name, author.id, author.handles)
            _rename_bot_after_author(database, author, name)


def _rename_bot_after_author(database: Database, author: StoredAuthor, new_name: str) -> None:
    """Give the bot its author's new name, unless the organiser has chosen another for it."""
    usual_name = free_name(author.name, taken=())
    if re.fullmatch(rf"{re.escape(usual_name)}( \d+)?", author.bot):  # A namesake's has a number.
        roster = Roster(database)
        taken = {*roster.aliases(), *sample_names()} - {author.bot}
        roster.rename(author.bot, free_name(new_name, taken))


def find_authors(
    folder: LeagueFolder, people: Sequence[Person], groups: bool | None = None
) -> list[StoredAuthor | InputError]:
    """For each person of a download: their author, added if new, or an error if that is unclear.

    `groups` says whether the download is by groups. With None, that is worked out.
    """
    folder.create()
    with folder.database() as database, database.transaction():
        return Register(database).add_download(people, groups)


def list_authors(folder: LeagueFolder) -> list[Author]:
    """A row for each author, and for each bot that has an alias but no author.

    Someone who is in a group, and has no bot of their own, is only among that group's members.
    """
    if not folder.exists():
        return []
    with folder.database() as database, database.transaction(write=False):
        authors = Authors(database).by_bot()
        versions = {newest.name: newest.version for newest in Roster(database).newest()}
        aliases = public_names(database)
        members = defaultdict(list)
        for member in Members(database).read():
            if not member.revoked:
                members[member.author].append(member.name)
        in_groups = Authors(database).in_groups()
        waiting = Counter(upload.author for upload in Uploads(database).waiting())
    rows = []
    for bot, alias in aliases.items():
        author = authors.get(bot)
        if bot not in in_groups and (author or alias != bot):
            rows.append(
                Author(
                    author=author.name if author else None,
                    id=author.id if author else None,
                    alias=alias,
                    bot=bot if bot in versions else None,
                    version=versions.get(bot),
                    error=author.error if author else None,
                    members=tuple(members[author.number]) if author else (),
                    waiting=waiting[author.number] if author else 0,
                )
            )
    return rows
