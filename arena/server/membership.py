"""How people become members, and what they change of their own: passwords, links and teams.

Each function raises InputError with words for the person who asked.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass

from arena.api.entering.invitations import identifiers
from arena.api.entering.register import add_author
from arena.api.names import LONGEST_FREE, free_name, name_key
from arena.api.resolve import sample_names
from arena.courses.people import SIGNED_UP
from arena.errors import ArenaError, InputError
from arena.server import passwords
from arena.server.contest import Contest
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.links import Link, LinkKind, Links
from arena.store.members import Member, Members
from arena.store.roster import Roster
from arena.store.sessions import Sessions
from arena.store.uploads import Uploads
from arena.text import count, tidy_text

_log = logging.getLogger(__name__)
_TEAM_LINK_DAYS = 7
_MOST_UPLOAD_LINKS = 10
_LONGEST_LABEL = 60


@dataclass(frozen=True)
class Team:
    """An author's members, and their links for new ones that nobody has used yet."""

    members: list[Member]
    open_links: list[Link]
    free_places: int
    """How many more links may be made."""


def team_of(contest: Contest, database: Database, author: int) -> Team:
    members = Members(database).of_author(author)
    links = Links(database)
    open_links = [
        link for member in members for link in links.of_member(member.number, LinkKind.TEAM)
    ]
    free_places = contest.settings.team_size - len(members) - len(open_links)
    return Team(members, open_links, free_places=max(free_places, 0))


def with_login(database: Database, login: str) -> Member | None:
    """The member who signs in by that name, however it is capitalised or spaced."""
    key = name_key(login)
    members = Members(database).read()
    return next((one for one in members if one.login and name_key(one.login) == key), None)


def sign_up(contest: Contest, name: str, password: str) -> Member:
    """Add a new author, with its first member. The caller has checked the join code."""
    name = _read_name(name)
    password_hash = _hash(contest, name, password)
    with contest.folder.database() as database, database.transaction():
        _check_is_free(database, name)
        author = add_author(database, name, handles=(SIGNED_UP,))
        member = Members(database).add(author.number, name, own_author=author.number)
        member = _store_password(database, member, password_hash)
    _log.info("%s has signed up.", name)
    return member


def join_team(contest: Contest, link: Link, name: str, password: str) -> Member:
    """Use up a team link, and add a new member to that team."""
    name = _read_name(name)
    password_hash = _hash(contest, name, password)
    with contest.folder.database() as database, database.transaction():
        author = _take_place(contest, database, link)
        _check_is_free(database, name)
        return _store_password(database, Members(database).add(author, name), password_hash)


def move_to_team(contest: Contest, link: Link, member: Member) -> None:
    """Use up a team link, and move a member who has not begun on their own to that team."""
    with contest.folder.database() as database, database.transaction():
        member = _unchanged(database, member)
        if obstacle := obstacle_to_moving(database, member, link):
            raise InputError(obstacle)
        author = _take_place(contest, database, link)
        # Their own open links would otherwise lead to their new team.
        _remove_links(database, member, LinkKind.TEAM)
        Members(database).move(member.number, author)


def obstacle_to_moving(database: Database, member: Member, link: Link) -> str | None:
    """Why the member cannot move to the team that a link leads to, or None if they can.

    Nobody leaves a bot behind, which would play on for them, nor takes one team's code to another.
    """
    members = Members(database)
    if members.get(link.member).author == member.author:
        return "You are in this team already. Send the link to the person who is to join you."
    if len(members.of_author(member.author)) > 1:
        return "You are in another team, so you cannot move to this one."
    has_versions = Roster(database).versions(Authors(database).get(member.author).bot)
    is_waiting = any(upload.author == member.author for upload in Uploads(database).waiting())
    if has_versions or is_waiting:
        return "You have a bot of your own, so you cannot move to this team."
    return None


def _take_place(contest: Contest, database: Database, link: Link) -> int:
    """End a team link, and return the number of its author, who must have room for one more."""
    if Links(database).get(link.number) is None:
        raise InputError("That link has just been used or revoked. Ask your team for another.")
    author = Members(database).get(link.member).author
    if len(Members(database).of_author(author)) >= contest.settings.team_size:
        raise _full(contest)
    Links(database).remove(link.number)
    return author


def _full(contest: Contest) -> InputError:
    size = count(contest.settings.team_size, "member")
    return InputError(f"The team has no place left. An author may have {size}.")


def set_password(contest: Contest, member: Member, password: str) -> Member:
    """Set or change a password. That ends the member's personal links and all their sessions."""
    password_hash = _hash(contest, member.name, password)
    with contest.folder.database() as database, database.transaction():
        member = _unchanged(database, member)
        _remove_links(database, member, LinkKind.PERSONAL)
        Sessions(database).end_all_of(member.number)
        return _store_password(database, member, password_hash)


def note_use(contest: Contest, link: Link) -> None:
    """Let a personal link last, now that it has reached its member. It may be their only way in."""
    if link.kind is LinkKind.PERSONAL and link.expires_at is not None:
        # A full disk must not keep a member out. The link's next use will try again.
        with suppress(ArenaError), contest.folder.database() as database:
            Links(database).make_lasting(link.number)


def make_upload_link(contest: Contest, member: Member, label: str) -> str:
    """Make a link for `submit --server`, and return its secret."""
    label = tidy_text(label)
    if len(label) > _LONGEST_LABEL:
        raise InputError(f"A link's label has {_LONGEST_LABEL} characters at most.")
    with contest.folder.database() as database, database.transaction():
        links = Links(database)
        member = _unchanged(database, member)
        if len(links.of_member(member.number, LinkKind.UPLOAD)) >= _MOST_UPLOAD_LINKS:
            raise InputError(f"You may have {_MOST_UPLOAD_LINKS} upload links. Revoke one first.")
        return links.add(member.number, LinkKind.UPLOAD, label)


def make_team_link(contest: Contest, member: Member) -> str:
    """Make a link by which one more person can join the member's team, and return its secret."""
    with contest.folder.database() as database, database.transaction():
        member = _unchanged(database, member)
        if not team_of(contest, database, member.author).free_places:
            raise _full(contest)
        return Links(database).add(member.number, LinkKind.TEAM, lifetime=_TEAM_LINK_DAYS * 86400)


def revoke_link(contest: Contest, member: Member, number: int) -> bool:
    """End one of the member's upload links, or of their team's links. False if it is neither."""
    with contest.folder.database() as database, database.transaction():
        links = Links(database)
        theirs = [
            *links.of_member(member.number, LinkKind.UPLOAD),
            *team_of(contest, database, member.author).open_links,
        ]
        if number not in {link.number for link in theirs}:
            return False
        links.remove(number)
        return True


def _unchanged(database: Database, member: Member) -> Member:
    """The member, unless the organiser or another request has changed them since they were read."""
    if Members(database).get(member.number) != member:
        raise InputError("Your account has just changed. Sign in again.")
    return member


def _remove_links(database: Database, member: Member, kind: LinkKind) -> None:
    for link in Links(database).of_member(member.number, kind):
        Links(database).remove(link.number)


def _hash(contest: Contest, name: str, password: str) -> str:
    return passwords.hash_new(password, [name, *name.split(), contest.settings.join_code or ""])


def login_for(database: Database, member: Member) -> str:
    """The name by which the member signs in, or will once they have a password."""
    taken = [other.login for other in Members(database).read() if other.login]
    return member.login or free_name(member.name, taken)


def _store_password(database: Database, member: Member, password_hash: str) -> Member:
    Members(database).set_password(member.number, login_for(database, member), password_hash)
    return Members(database).get(member.number)


def _read_name(given: str) -> str:
    """Check a name that someone has chosen. It may become a bot's, so it follows those rules."""
    name = tidy_text(given)
    if not name_key(name) or len(name) > LONGEST_FREE or "@" in name or ":" in name:
        raise InputError(f"A name has 1 to {LONGEST_FREE} visible characters, and no @ or colon.")
    return free_name(name, taken=())


def _check_is_free(database: Database, name: str) -> None:
    """Refuse a name by which a page, or the organiser's `invite`, could mean somebody else."""
    aliases = Roster(database).aliases()
    taken = {*aliases, *aliases.values(), *sample_names()}
    for author in Authors(database).read():
        taken |= {author.name, *identifiers(author)}
    for member in Members(database).read():
        taken |= {member.name, member.login or ""}
    if name_key(name) in map(name_key, taken):
        raise InputError(
            f"The name {name} is taken. If it is you, sign in, or ask the organiser for your"
            " personal link. If not, add an initial or choose another."
        )
