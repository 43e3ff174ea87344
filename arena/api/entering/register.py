"""Finds or adds the authors of a class list or a download, and puts people in their groups."""

import logging
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from arena.api.names import SAMPLE, free_name
from arena.api.resolve import sample_names
from arena.courses.groups import (
    clashing_numbers,
    find_groups,
    mistaken_for_groups,
    mistaken_for_students,
    sort_out,
)
from arena.courses.layouts import person_named
from arena.courses.people import (
    SIGNED_UP,
    Person,
    as_group,
    find_people,
    is_anonymous,
    share_only_a_name,
    without_number,
)
from arena.errors import InputError
from arena.store.authors import Authors, StoredAuthor
from arena.store.database import Database
from arena.store.links import LinkKind, Links
from arena.store.members import Member, Members
from arena.store.roster import Roster
from arena.text import tidy_text

_log = logging.getLogger(__name__)

_Answer = StoredAuthor | InputError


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


def _person(author: StoredAuthor) -> Person:
    return Person(author.name, author.id, author.handles)


def _is_unidentified(person: Person) -> bool:
    """Whether they are anonymous, with nothing that lasts beyond one assignment."""
    return is_anonymous(person) and not person.id


class Register:
    """The league's authors and members, for one class list or download. Use it in a transaction.

    Each person has an author of their own, which keeps their id and handles. One who is in a group
    is a member of the group's author.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._authors = Authors(database)
        self._members = Members(database)
        self._active = {version.name for version in Roster(database).newest() if version.active}
        self._left: set[int] = set()
        """The authors that someone has just left."""

    def add_list(self, listed: Sequence[Person]) -> list[tuple[Person, StoredAuthor]]:
        """Find or add each group and person of a class list. Raises InputError if unclear."""
        groups = [author for author in listed if author.is_group]
        alone = [author for author in listed if not author.is_group]
        students = [*alone, *(member for group in groups for member in group.members)]
        self._mend_groups_of_one(students)
        earlier_groups = self._correct_by(students)
        found_groups = self._find_groups(groups, exact_names=True)
        found_students = self._find_students(students, from_download=False)
        found: dict[Person, StoredAuthor] = {}
        for person, answer in zip([*groups, *students], found_groups + found_students, strict=True):
            if isinstance(answer, InputError):
                raise answer
            found[person] = answer
        for number, member in earlier_groups.items():
            self._move(found[member], number)
        for group in groups:
            self._set_members(found[group], [found[member] for member in group.members])
        for person in alone:
            if person.has_no_team:
                self._leave_group(found[person])
        self._point_out_bots_left_behind()
        return list(found.items())

    def add_download(self, people: Sequence[Person], groups: bool | None) -> list[_Answer]:
        """For each person of a download, the author to enter for. Teammates share one."""
        self._mend_whole_names()
        if groups is False:
            self._mend_groups_of_one(people)
        known = self._known()
        entered = {person for person, author in known.items() if author.bot in self._active}
        sorted_out = sort_out(people, list(known), entered, groups)
        clear = [person for person in sorted_out if isinstance(person, Person)]
        named = [one for one in clear if one.is_group and not one.is_named_after_members]
        answers = dict(zip(named, self._find_groups(named, exact_names=False), strict=True))
        students = [member for one in clear for member in (one.members if one.is_group else [one])]
        students = list(dict.fromkeys(students))
        self._check_anonymous(students, known)
        own = dict(zip(students, self._find_students(students, from_download=True), strict=True))
        # Beside named groups, somebody who hands in under their own name is in none.
        for_teams = groups is not False and not named
        for person in clear:
            senders = [own[one] for one in (person.members if person.is_group else [person])]
            certain = [sender for sender in senders if isinstance(sender, StoredAuthor)]
            if person in answers:
                if isinstance(group := answers[person], StoredAuthor):
                    for member in certain:
                        self._move(member, group.number)
            elif len(certain) < len(senders):
                answers[person] = next(one for one in senders if isinstance(one, InputError))
            else:
                answers[person] = self._author_of(person, certain, for_teams)
        self._point_out_bots_left_behind()
        return [answers[one] if isinstance(one, Person) else one for one in sorted_out]

    def _known(self) -> dict[Person, StoredAuthor]:
        """The authors, each under the `Person` by which a list or a download can find them."""
        authors = {author.number: author for author in self._authors.read()}
        members: dict[int, list[Person]] = {number: [] for number in authors}
        for member in self._members.read():
            if member.own_author not in (None, member.author):
                members[member.author].append(_person(authors[member.own_author or 0]))
        return {
            replace(person, members=tuple(members[number])) if person.is_group else person: author
            for number, author in authors.items()
            for person in [_person(author)]
        }

    def _describe(self, author: StoredAuthor, person: Person) -> StoredAuthor:
        self._authors.describe(author.number, person.name, person.id, person.handles)
        return self._authors.get(author.number)

    def _add(self, person: Person) -> StoredAuthor:
        return add_author(self._database, tidy_text(person.name), person.id, person.handles)

    def _find_students(self, people: Sequence[Person], from_download: bool) -> list[_Answer]:
        known = {one: author for one, author in self._known().items() if not one.is_group}
        with_accounts = {
            member.own_author or member.author
            for member in self._members.read()
            if self._has_account(member)
        }

        namesakes = Counter(without_number(person.name).casefold() for person in people)

        def may_guess(person: Person, known_person: Person) -> bool:
            """Whether a name that is only alike will do. It must not open another's account.

            The exception is a file's name such as `lovelaceada`, which cannot be the exact name.
            One who has signed up could have chosen a name to catch another's code, and so is found
            only by a whole name that just one of `people` has.
            """
            is_run_together = from_download and len(person.name.split()) == 1
            if known_person.has_signed_up:
                name = tidy_text(person.name).casefold()
                is_only_one = namesakes[person.name.casefold()] == 1
                return name == known_person.name.casefold() and is_only_one and not is_run_together
            return is_run_together or known[known_person].number not in with_accounts

        found = find_people(people, list(known), may_guess)
        names_not_matched = {one.name for one in known.keys() - found if not one.has_signed_up}
        answers: list[_Answer] = []
        for person, same in zip(people, found, strict=True):
            if same is None:
                if person.name in names_not_matched:
                    _log.warning(
                        "%s is added as a second person of that name, with another id or login.",
                        person.name,
                    )
                answers.append(self._add(person))
            elif isinstance(same, InputError):
                answers.append(same)
            else:
                merged = same.merged(person)
                if from_download and is_anonymous(same) and not is_anonymous(person):
                    _log.warning("%s is taken to be %s, by that number.", person.name, same.name)
                    merged = replace(merged, name=person.name)
                if share_only_a_name(person, same):
                    _log.warning(
                        "%s is taken to be the known %s, though the login or address is another.",
                        person.name,
                        same.name,
                    )
                if same.handles == (SIGNED_UP,) and not same.id:
                    _log.warning(
                        "%s is taken to be the person who signed up under that name. If that may"
                        " be somebody else, take the account back: arena invite %s",
                        person.name,
                        shlex.quote(f"bot:{known[same].bot}"),
                    )
                answers.append(self._describe(known[same], merged))
        return answers

    def _has_account(self, member: Member) -> bool:
        links = Links(self._database).of_member(member.number, LinkKind.PERSONAL)
        return bool(member.login or member.revoked or member.resets or links)

    def _find_groups(self, groups: Sequence[Person], exact_names: bool) -> list[_Answer]:
        known = self._known()
        # Someone who is in a group is no group, whatever they are called.
        in_groups = {member for group in known for member in group.members}
        candidates = [author for author in known if author not in in_groups]
        answers: list[_Answer] = []
        for group, same in zip(groups, find_groups(groups, candidates, exact_names), strict=True):
            if group.is_named_after_members:
                answers.append(self._find_partners(group))
            elif same is None:
                answers.append(self._add(group))
            elif isinstance(same, InputError):
                answers.append(same)
            else:
                answers.append(self._describe(known[same], as_group(same).merged(group)))
        return answers

    def _find_partners(self, group: Person) -> StoredAuthor:
        """The group of just these people. With anybody else in it, it would be another's code."""
        for author in self._authors.read():
            if author.id and group.id:
                is_same = set(author.id.split("+")) == set(group.id.split("+"))
            else:
                is_same = author.name == group.name and SIGNED_UP not in author.handles
            if is_same:
                return self._describe(author, _person(author).merged(group))
        return self._add(group)

    def _author_of(self, person: Person, senders: list[StoredAuthor], for_teams: bool) -> _Answer:
        """Whose bot it is that one person, or several partners, handed in under their own names."""
        teams = {self._team_of(sender) for sender in senders} if for_teams else {None}
        if len(teams) > 1:
            return InputError(
                f"{person.name} are not in one team. Add the class list with today's teams, or"
                " submit the download again with --no-groups."
            )
        if team := teams.pop():
            return team
        if not person.is_group:
            self._leave_group(senders[0])
            return senders[0]
        group = self._find_partners(person)
        self._set_members(group, senders)
        return group

    def _member(self, person: StoredAuthor) -> Member | None:
        members = self._members.ever_of_author(person.number)
        return next((member for member in members if member.own_author == person.number), None)

    def _team_of(self, person: StoredAuthor) -> StoredAuthor | None:
        """The named group that they are in."""
        member = self._member(person)
        if member is None:
            return None
        author = self._authors.get(member.author)
        team = _person(author)
        return author if team.is_group and not team.is_named_after_members else None

    def _set_members(self, group: StoredAuthor, people: Sequence[StoredAuthor]) -> None:
        """Make these people the group's members, beside any who began in it on the site."""
        staying = {None, group.number, *(person.number for person in people)}
        for member in self._members.of_author(group.number) if people else ():
            if member.own_author and member.own_author not in staying:
                self._move(self._authors.get(member.own_author), member.own_author)
        for person in people:
            self._move(person, group.number)

    def _leave_group(self, person: StoredAuthor) -> None:
        """Take them out of their group, if they are in one. A team made on the site stays."""
        member = self._member(person)
        if member and _person(self._authors.get(member.author)).is_group:
            self._move(person, person.number)

    def _move(self, person: StoredAuthor, author: int) -> None:
        """Make the person a member of that author."""
        member = self._member(person)
        if member is None:
            self._members.add(author, person.name, own_author=person.number)
            self._left.add(person.number)
        elif member.author != author:
            if member.author != person.number:
                _log.warning("%s has left %s.", person.name, self._authors.get(member.author).name)
            # Their open team links would otherwise lead to their new group.
            links = Links(self._database)
            for link in links.of_member(member.number, LinkKind.TEAM):
                links.remove(link.number)
            self._members.move(member.number, author)
            self._left.add(member.author)

    def _point_out_bots_left_behind(self) -> None:
        for author in map(self._authors.get, sorted(self._left)):
            if author.bot in self._active and not self._members.of_author(author.number):
                _log.warning(
                    "Nobody is known to be left in %s, whose bot plays on. To end that:"
                    " arena retire %s",
                    author.name,
                    shlex.quote(author.bot),
                )

    def _correct_by(self, students: Sequence[Person]) -> dict[int, Person]:
        """Take from the known authors the numbers that a class list shows to be other people's.

        Returns the authors that turn out to be groups, by number, each with the member it had.
        """
        known = {one: author for one, author in self._known().items() if not one.is_group}
        clashes = clashing_numbers(students, list(known))
        for person, author in known.items():
            if clashes.intersection(person.handles):
                self._describe(author, person.without(clashes))
        mistaken = mistaken_for_students(students, list(known))
        for group, member in mistaken.items():
            _log.warning("%s is taken to be a group, with the id of %s.", group.name, member.name)
            self._describe(known[group], as_group(group))
        return {known[group].number: member for group, member in mistaken.items()}

    def _mend_groups_of_one(self, students: Sequence[Person]) -> None:
        """Make a student again of each Canvas group that turns out to be one of `students`."""
        known = self._known()
        for group, student in mistaken_for_groups(students, list(known)).items():
            _log.warning("%s was taken for a group, but is a student.", group.name)
            self._describe(known[group], student)

    def _mend_whole_names(self) -> None:
        """Mend the authors that are named after a file.

        An earlier release named an author after a whole Blackboard or Brightspace file name. Give
        the newest such author the student's real name and handles.
        """
        authors = sorted(self._authors.read(), key=lambda author: -author.number)
        taken = {handle for author in authors for handle in author.handles}
        for author in authors:
            person = None if author.handles else person_named(author.name)
            if person and taken.isdisjoint(person.handles):
                self._describe(author, person)
                taken.update(person.handles)

    def _check_anonymous(self, people: Sequence[Person], known: dict[Person, StoredAuthor]) -> None:
        """Warn of anonymous entries. Refuse a download that would give their authors second bots.

        Raises InputError if anonymous bots are active, none of them is in this download, and it
        has somebody without a bot, who could be the author of any of them.
        """
        students = {one: author for one, author in known.items() if not one.is_group}
        entered = {one for one, author in students.items() if author.bot in self._active}
        earlier = [one for one in students if one in entered and _is_unidentified(one)]
        if not earlier and not any(map(_is_unidentified, people)):
            return
        found = dict(zip(people, find_people(people, list(students)), strict=True))
        newcomers = [person for person, same in found.items() if same not in entered]
        if earlier and newcomers and not any(same in earlier for same in found.values()):
            problem = (
                "The bots of an anonymous download are active, and this one cannot be matched with"
                " them, so a student could have two bots. On Moodle, add that assignment's"
                " worksheet with names as a class list. Or retire the earlier bots:"
                f" arena retire {shlex.join(students[one].bot for one in earlier)}"
            )
            # A folder of the organiser's own may hold bots that are no student's.
            if any(person.handles or is_anonymous(person) for person in newcomers):
                raise InputError(problem)
            _log.warning("%s", problem)
        elif any(
            _is_unidentified(person) and (not isinstance(same, Person) or _is_unidentified(same))
            for person, same in found.items()
            if person in newcomers
        ):
            _log.warning(
                "This download is anonymous, so a student who has a bot already gets a second. On"
                " Moodle, add the worksheet with names once they are revealed. Otherwise, retire"
                " these bots before you enter another assignment."
            )
