"""Adds a league's authors, and lists them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, free_name, public_names
from arena.api.resolve import sample_names
from arena.courses.class_list import misreadings, read_class_list
from arena.courses.people import Person, find_people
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
            _mend_misread_names(database, people, encoding)
        found = _find_or_add(database, people, from_download=False)
        for person, author in zip(people, found, strict=True):
            if isinstance(author, InputError):
                raise InputError(f"{path.name}: {author}")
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
        if author.name in corrections and author.name not in listed:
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


def find_authors(folder: LeagueFolder, people: Sequence[Person]) -> list[StoredAuthor | InputError]:
    """For each person of a download: their author, added if new, or an error if that is unclear."""
    folder.create()
    with folder.database() as database, database.transaction():
        return _find_or_add(database, people, from_download=True)


def _by_person(authors: Sequence[StoredAuthor]) -> dict[Person, StoredAuthor]:
    """The authors, each under the `Person` by which a class list or a download can find them."""
    return {Person(author.name, author.id, author.handles): author for author in authors}


def _find_or_add(
    database: Database, people: Sequence[Person], from_download: bool
) -> list[StoredAuthor | InputError]:
    """Do the work of `find_authors`, inside the caller's transaction."""
    authors = Authors(database)
    known = _by_person(authors.read())
    with_accounts = {member.own_author or member.author for member in Members(database).read()}

    def may_guess(person: Person, known_person: Person) -> bool:
        """Whether a name that is only alike will do. It must not open another person's account.

        The exception is a file's name such as `lovelaceada`, which cannot be the exact name.
        """
        is_run_together = from_download and len(person.name.split()) == 1
        return is_run_together or known[known_person].number not in with_accounts

    answers: list[StoredAuthor | InputError] = []
    for person, same in zip(people, find_people(people, list(known), may_guess), strict=True):
        if same is None:
            answers.append(add_author(database, tidy_text(person.name), person.id, person.handles))
        elif isinstance(same, InputError):
            answers.append(same)
        else:
            number = known[same].number
            merged = same.merged(person)
            authors.describe(number, merged.name, merged.id, merged.handles)
            answers.append(authors.get(number))
    return answers


def add_author(
    database: Database, name: str, id_: str | None = None, handles: tuple[str, ...] = ()
) -> StoredAuthor:
    """Add an author, whoever else has a name like it. Call it inside a transaction."""
    return Authors(database).add(name, id_, handles, _bot_name(database, name))


def _bot_name(database: Database, author: str) -> str:
    """The name for a new author's bot: the author's own, or the nearest one that is free.

    If a bot that has no author was already submitted under that name, it becomes theirs.
    """
    roster = Roster(database)
    versions = roster.versions(author)
    is_sample = versions and versions[-1].origin.startswith(SAMPLE)
    if versions and not is_sample and author not in Authors(database).by_bot():
        return author
    return free_name(author, [*roster.aliases(), *sample_names()])


def list_authors(folder: LeagueFolder) -> list[Author]:
    """A row for each author, and for each bot that has an alias but no author."""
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
        waiting = Counter(upload.author for upload in Uploads(database).waiting())
    rows = []
    for bot, alias in aliases.items():
        author = authors.get(bot)
        if author or alias != bot:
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
