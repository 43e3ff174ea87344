"""Makes and revokes the personal links by which authors sign in to the server."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from arena.api.entering.authors import by_person, find_authors
from arena.api.folder import LeagueFolder
from arena.courses.people import Person, find_person
from arena.errors import InputError, suggest
from arena.store import server
from arena.store.authors import Authors, StoredAuthor
from arena.store.links import Links
from arena.text import tidy_text

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
SIGN_IN = "/join"
_LONGEST_NAME = 200

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Invitation:
    """An author's personal link. Whoever has it can act as that author."""

    author: str
    link: str | None
    """None if it is revoked."""
    id: str | None = None
    email: str | None = None


def read_url(given: str) -> str:
    """Check the address given with --url, and return it without a slash at its end."""
    text = given.strip().rstrip("/")
    try:
        parts = urlsplit(text)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if (
        not sound
        or re.search(r"[\s?#@]", text)
        or not re.fullmatch(r"(/[\w.~-]+)*", parts.path, re.A)
    ):
        raise InputError(
            f"--url: {given!r} is not the address of a site."
            " Write it like https://example.org or https://example.org/arena."
        )
    return parts.geturl()


def invite(folder: LeagueFolder, names: Sequence[str], url: str | None) -> list[Invitation]:
    """Make a link for each named author, whose earlier links then stop working.

    With no names, every author who is not revoked gets a link, and earlier ones go on working:
    printing the list again must not lock out a class.
    """
    url = None if url is None else read_url(url)
    authors = _named(folder, names, add=True) if names else _everyone(folder)
    with folder.database() as database, database.transaction():
        links = Links(database)
        invitations = []
        url = url or server.recall(database, "url")
        if url is None:
            url = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
            _log.info("These links are for %s. For another address, give --url.", url)
        revoked = set() if names else links.revoked_authors()
        for author in authors:
            if author.number in revoked:
                _log.info("%s is revoked, and gets a link only when named.", author.name)
                continue
            if names:
                links.remove(author.number)
            invitations.append(_row(author, f"{url}{SIGN_IN}#{links.add(author.number)}"))
    return invitations


def revoke(folder: LeagueFolder, names: Sequence[str]) -> list[Invitation]:
    """Make the named authors' links stop working, and return a row for each."""
    if not names:
        raise InputError("Name the authors whose links to revoke.")
    authors = _named(folder, names, add=False)
    with folder.database() as database, database.transaction():
        for author in authors:
            Links(database).revoke(author.number)
    return [_row(author, None) for author in authors]


def _row(author: StoredAuthor, link: str | None) -> Invitation:
    emails = (
        handle.removeprefix("email:") for handle in author.handles if handle.startswith("email:")
    )
    return Invitation(author.name, link, author.id, next(emails, None))


def _known(folder: LeagueFolder) -> list[StoredAuthor]:
    if not folder.exists():
        return []
    with folder.database() as database:
        return Authors(database).read()


def _everyone(folder: LeagueFolder) -> list[StoredAuthor]:
    """All the league's authors. Raises InputError if there are none."""
    if authors := _known(folder):
        return authors
    raise InputError(
        "There are no authors yet. Name some (arena invite Ada Grace), or first add a class list"
        " (arena authors --add FILE)."
    )


def _named(folder: LeagueFolder, names: Sequence[str], add: bool) -> list[StoredAuthor]:
    """The authors that `names` mean. An unknown one is added if `add` is true, or else an error.

    A name may be a bot's, or anything by which a class list finds an author: name, id or e-mail.
    """
    names = list(dict.fromkeys(map(tidy_text, names)))
    known = by_person(_known(folder))
    by_bot = {author.bot: author for author in known.values()}
    by_name: dict[str, StoredAuthor] = {}
    for name in names:
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"An author's name has 1 to {_LONGEST_NAME} characters.")
        if name in by_bot:
            by_name[name] = by_bot[name]
        elif person := find_person(Person(name), list(known)):
            by_name[name] = known[person]
        elif not add:
            hint = suggest(name, [author.name for author in known.values()]) if known else ""
            raise InputError(f"There is no author {name!r}. {hint}".rstrip())
    if new := [name for name in names if name not in by_name]:
        for name, author in zip(new, find_authors(folder, list(map(Person, new))), strict=True):
            if isinstance(author, InputError):
                raise author
            by_name[name] = author
    # Two names may mean one author, who is listed once.
    return list({by_name[name].number: by_name[name] for name in names}.values())
