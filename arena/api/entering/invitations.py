"""Makes and revokes the personal links by which members sign in to the server."""

import logging
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from arena.api.entering.register import add_author
from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE
from arena.errors import InputError, suggest
from arena.store import server
from arena.store.authors import Authors, StoredAuthor
from arena.store.database import Database
from arena.store.links import LinkKind, Links
from arena.store.members import Member, Members
from arena.store.roster import Roster
from arena.text import count, tidy_text

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 8000
SIGN_IN = "/join"
_LONGEST_NAME = 200
_UNUSED_LINK_LIFETIME = 30 * 86400
"""In seconds. A personal link that is used within this time has no limit from then on."""
_BY_BOT = "bot:"
_BY_LOGIN = "login:"
"""Before a name, these say what it is the name of. No two accounts share a bot or a login."""
TEAM_SIZE = "team_size"
"""The key under which the server remembers that setting, which it may have had as a flag."""
_NO_IDENTIFIERS = ("name:", "moodle:", "brightspace:", "group:")
"""Handles that are another spelling of a name, or a number that only a download has."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Invitation:
    """A member's personal link. Whoever has it can act as that member."""

    author: str
    link: str | None
    """None if it is revoked."""
    id: str | None = None
    email: str | None = None
    member: str | None = None
    """The person whom it signs in. Outside a team, they have the author's name."""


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
    """Make a link for each named member, whose password, sessions and earlier links then end.

    With no names, every member who is not revoked and has no password gets a link, and nothing
    ends: printing the list again must not lock out a class.
    """
    url = None if url is None else read_url(url)
    names = _read_names(names)
    if names:
        folder.create()
    elif not folder.exists():
        raise _no_authors()
    with folder.database() as database, database.transaction():
        if names:
            members = _once_each([one for name in names for one in _to_let_in(database, name)])
            for member in members:
                _check_for_a_place(database, member)
                Members(database).shut_out(member.number, revoked=False)
        else:
            members = _all_who_need_a_link(database)
        url = url or server.recall(database, "url")
        if url is None:
            url = f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"
            _log.info("These links are for %s. For another address, give --url.", url)
        return [_row(database, member, _new_link(database, member, url)) for member in members]


def _new_link(database: Database, member: Member, url: str) -> str:
    secret = Links(database).add(member.number, LinkKind.PERSONAL, lifetime=_UNUSED_LINK_LIFETIME)
    return f"{url}{SIGN_IN}#{secret}"


def _check_for_a_place(database: Database, member: Member) -> None:
    """Refuse to let a revoked member back into a team that has filled up without them."""
    team_size = server.recall(database, TEAM_SIZE) or 1
    team = Members(database).of_author(member.author)
    if member.revoked and len(team) >= team_size:
        raise InputError(
            f"{member.name} was revoked, and their team has no place left: it has"
            f" {', '.join(teammate.name for teammate in team)}. Revoke one of those, or restart"
            " the server with a larger team_size."
        )


def revoke(folder: LeagueFolder, names: Sequence[str]) -> list[Invitation]:
    """Shut out the named members, and all the members of the named authors."""
    names = _read_names(names)
    if not names:
        raise InputError("Name the authors whose links to revoke.")
    if not folder.exists():
        raise InputError(f"There is no author {names[0]!r}.")
    with folder.database() as database, database.transaction():
        members = _once_each([one for name in names for one in _to_shut_out(database, name)])
        for member in members:
            Members(database).shut_out(member.number, revoked=True)
        return [_row(database, member, None) for member in members]


def identifiers(author: StoredAuthor) -> set[str]:
    """The author's id, e-mail addresses and logins, in lower case."""
    handles = [handle for handle in author.handles if not handle.startswith(_NO_IDENTIFIERS)]
    values = [author.id, *(handle.partition(":")[2] for handle in handles)]
    return {value.casefold() for value in values if value}


def _read_names(given: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(map(tidy_text, given)))
    if not all(0 < len(name) <= _LONGEST_NAME for name in names):
        raise InputError(f"An author's name has 1 to {_LONGEST_NAME} characters.")
    return names


def _once_each(members: Sequence[Member]) -> list[Member]:
    """The members without repeats, since two names may mean one person."""
    return list({member.number: member for member in members}.values())


def _row(database: Database, member: Member, link: str | None) -> Invitation:
    authors = Authors(database)
    person = None if member.own_author is None else authors.get(member.own_author)
    handles = person.handles if person else ()
    emails = (handle.removeprefix("email:") for handle in handles if handle.startswith("email:"))
    return Invitation(
        author=authors.get(member.author).name,
        link=link,
        id=person.id if person else None,
        email=next(emails, None),
        member=member.name,
    )


def _no_authors() -> InputError:
    return InputError(
        "There are no authors yet. Name some (arena invite Ada Grace), or first add a class list"
        " (arena authors --add FILE)."
    )


def _all_who_need_a_link(database: Database) -> list[Member]:
    """Every author's members, but for those who are revoked or have a password."""
    authors = Authors(database).read()
    if not authors:
        raise _no_authors()
    members = _once_each([one for author in authors for one in _members_of(database, author)])
    for member in members:
        if member.revoked:
            _log.info("%s is revoked, and gets a link only when named.", member.name)
    if with_passwords := sum(member.password_hash is not None for member in members):
        _log.info(
            "Left out: %s with a password. Naming one replaces their password with a link.",
            count(with_passwords, "member"),
        )
    return [member for member in members if not (member.revoked or member.password_hash)]


def _members_of(database: Database, author: StoredAuthor) -> list[Member]:
    """The author's members, with one who has moved away. An author who has none is given one."""
    members = Members(database)
    known = members.ever_of_author(author.number)
    return known or [members.add(author.number, author.name, own_author=author.number)]


def _to_let_in(database: Database, name: str) -> list[Member]:
    """Whom `invite NAME` means. An unknown name makes a new author.

    An author's name means the person that it stands for, so that their teammates keep their
    passwords. Only if it stands for no one person does it mean all its members.
    """
    named = _find(database, name) or _new_author(database, name)
    if isinstance(named, Member):
        return [named]
    members = _members_of(database, named)
    return [member for member in members if member.own_author == named.number] or members


def _new_author(database: Database, name: str) -> StoredAuthor:
    """Add an author. An authorless bot of that name becomes theirs, whatever its capitals."""
    bots = [
        version.name
        for version in Roster(database).newest()
        if version.name.casefold() == name.casefold() and not version.origin.startswith(SAMPLE)
    ]
    if len(bots) > 1 and name not in bots:
        raise InputError(f"{name!r} could be the bot {' or '.join(bots)}. Give its exact name.")
    return add_author(database, bots[0] if len(bots) == 1 else name)


def _to_shut_out(database: Database, name: str) -> list[Member]:
    """Whom `invite NAME --revoke` means: one member, or all of an author's."""
    named = _find(database, name)
    if named is None:
        known = [author.name for author in Authors(database).read()]
        known += [member.name for member in Members(database).read()]
        hint = suggest(name, dict.fromkeys(known)) if known else ""
        raise InputError(f"There is no author {name!r}. {hint}".rstrip())
    return [named] if isinstance(named, Member) else _members_of(database, named)


def _find(database: Database, name: str) -> StoredAuthor | Member | None:
    """Who has exactly that name, bot, login, id or e-mail address. Only capitals may differ.

    A name that is merely alike, as Wei Li is to Li Wei, is somebody else's. One that could mean
    two accounts is refused, since the wrong one would be handed over or shut.
    """
    authors = Authors(database).read()
    members = Members(database).read()
    by_full_name: dict[str, StoredAuthor | Member] = {
        **{_BY_BOT + author.bot: author for author in authors},
        **{_BY_LOGIN + member.login: member for member in members if member.login},
    }
    if name.startswith((_BY_BOT, _BY_LOGIN)):
        if name not in by_full_name:
            raise InputError(f"There is no {name!r}. `arena authors` lists bots and members.")
        return by_full_name[name]
    folded = name.casefold()
    named_authors = {
        author.number: author
        for author in authors
        if folded in {author.bot.casefold(), author.name.casefold(), *identifiers(author)}
    }
    named_members = [
        member
        for member in members
        if folded in (member.name.casefold(), (member.login or "").casefold())
        and member.own_author not in named_authors  # Or they are the same account.
    ]
    found: list[StoredAuthor | Member] = [*named_authors.values(), *named_members]
    if len(found) > 1:
        choices = "".join(f"\n  {_as_a_choice(database, account)}" for account in found)
        raise InputError(f"{name!r} could be {len(found)} people. Give one of these:{choices}")
    return found[0] if found else None


def _as_a_choice(database: Database, account: StoredAuthor | Member) -> str:
    """A name that means only this account, ready for a shell, and whose account it is."""
    if isinstance(account, StoredAuthor):
        known_by = ", ".join([account.name, *sorted(identifiers(account))])
        return f"{shlex.quote(_BY_BOT + account.bot)} for the author {known_by}"
    if account.login is None:  # Only one who began as an author can be without a login.
        return _as_a_choice(database, Authors(database).get(account.own_author or account.author))
    team = Authors(database).get(account.author).name
    return f"{shlex.quote(_BY_LOGIN + account.login)} for {account.name}, a member of {team}"
