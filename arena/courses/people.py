"""Tells which known person a download or a class list means, and never guesses between two."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from arena.courses.systems import PARTICIPANT
from arena.errors import InputError

SIGNED_UP = "signed-up:"
"""Among an author's handles, it says that they chose their own name, on the site."""
# Nobody has two handles of one of these kinds, so people who differ in one are different people.
_ONE_EACH = ("canvas", "brightspace", "sid")
# These numbers mean something only within their system.
_SYSTEM_NUMBERS = ("canvas", "brightspace", "moodle")
_ACCENT = re.compile("[\u0300-\u036f]")
# Letters whose accent Unicode does not take apart.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "\u0131": "i"}
)


@dataclass(frozen=True)
class Person:
    """A student or a team, as one source knows them."""

    name: str
    id: str | None = None
    """The id that stays the same from week to week."""
    handles: tuple[str, ...] = ()
    """What else identifies them, each as `kind:value`.

    The kinds are `canvas` and `brightspace` (a user id), `moodle` (a participant number, new for
    each assignment, or a group's number), `sid` (the school's own id), `email`, `login`, `github`,
    `name` for another spelling, `group` for a group's name, and `sender` for the Canvas id that
    was in a group's files.
    """
    members: tuple["Person", ...] = ()
    """Those of a group's members whom the source names."""
    has_no_team: bool = field(default=False, compare=False)
    """Whether a list of teams says that they are in none."""

    @property
    def is_group(self) -> bool:
        return bool(self.values("group"))

    @property
    def has_signed_up(self) -> bool:
        return SIGNED_UP in self.handles

    @property
    def is_named_after_members(self) -> bool:
        """Whether it is a group with no name of its own, such as partners on Gradescope."""
        return self.values("group") == [""]

    def values(self, kind: str) -> list[str]:
        """The values of the handles of one kind."""
        prefix = f"{kind}:"
        return [handle.removeprefix(prefix) for handle in self.handles if handle.startswith(prefix)]

    def without(self, handles: Collection[str]) -> "Person":
        return replace(self, handles=tuple(own for own in self.handles if own not in handles))

    def merged(self, other: "Person") -> "Person":
        """This person, with the handles of `other` added. The name stays, and so does any id."""
        handles = tuple(dict.fromkeys((*self.handles, *other.handles)))
        return replace(self, id=self.id or other.id, handles=handles)


_Rule = Callable[[Person], set[str]]
"""Gives a person's keys. Two people match by a rule if they share one."""


def make_handles(**values: str | None) -> tuple[str, ...]:
    """A `kind:value` handle for each keyword that has a value."""
    return tuple(f"{kind}:{value}" for kind, value in values.items() if value)


def as_group(person: Person) -> Person:
    """The same author as a group. A Canvas id is left out, since it is only a member's."""
    handles = [handle for handle in person.handles if not handle.startswith("canvas:")]
    handles = list(dict.fromkeys([*handles, f"group:{person.name}"]))
    return Person(person.name, None, tuple(handles), person.members)


def partners(members: Sequence[Person]) -> Person:
    """A group that has no name of its own, and so is named after all its members."""
    members = sorted(members, key=lambda member: (member.name, member.id or ""))
    ids = [member.id or "" for member in members]
    name = " & ".join(member.name for member in members)
    return Person(name, "+".join(ids) if all(ids) else None, ("group:",), tuple(members))


def is_anonymous(person: Person) -> bool:
    """Whether their name is only what stands for one in anonymous marking."""
    is_from_canvas = person.name == person.id or re.fullmatch(r"anon_[A-Za-z0-9]+", person.name)
    return bool(is_from_canvas or PARTICIPANT.fullmatch(person.name))


def are_alike(one: Person, other: Person) -> bool:
    """Whether a file's name could spell both their names in the same way."""
    return bool(_spellings(one) & _spellings(other))


def letters(text: str) -> str:
    """The letters and digits of `text`, in lower case and without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def find_people(
    people: Sequence[Person],
    known: Sequence[Person],
    may_guess: Callable[[Person, Person], bool] = lambda person, known_person: True,
) -> list[Person | InputError | None]:
    """For each of `people`: which of `known` they are, None if new, or an error if it is unclear.

    The people are all different, so no two get the same answer. Each rule in turn, the surest
    first, settles whom it can. The last rule goes by names that are only alike, and is used for a
    person and a known one only if `may_guess` allows it. So is any name of one who has signed up.
    """
    answers: dict[int, Person | InputError] = {}  # By index in `people`.
    free = dict(enumerate(known))  # Those whom nobody has turned out to be yet.
    for rule in _RULES:
        unsettled = {index: person for index, person in enumerate(people) if index not in answers}
        candidates = _candidates(rule, unsettled, free)
        if rule in (_exact_name, _names):
            candidates = {
                index: [
                    other
                    for other in others
                    if (rule is _exact_name and not known[other].has_signed_up)
                    or may_guess(people[index], known[other])
                ]
                for index, others in candidates.items()
            }
        claimants = defaultdict(list)  # By index in `known`: the people who could be that one.
        for index, known_indexes in candidates.items():
            for known_index in known_indexes:
                claimants[known_index].append(people[index])
        for index, known_indexes in candidates.items():
            if not known_indexes:
                continue
            rivals = claimants[known_indexes[0]]
            if len(known_indexes) > 1:
                namesakes = [known[known_index] for known_index in known_indexes]
                answers[index] = _ambiguous(people[index], namesakes)
            elif len(rivals) > 1:
                answers[index] = _ambiguous(known[known_indexes[0]], rivals)
            else:
                answers[index] = free.pop(known_indexes[0])
    return [answers.get(index) for index in range(len(people))]


def _candidates(
    rule: _Rule, people: dict[int, Person], known: dict[int, Person]
) -> dict[int, list[int]]:
    """By index of each of `people`: the indexes of the known people who match them by `rule`."""
    by_key = defaultdict(set)
    for known_index, other in known.items():
        for key in rule(other):
            by_key[key].add(known_index)
    candidates = {}
    for index, person in people.items():
        sharing_a_key = {known_index for key in rule(person) for known_index in by_key[key]}
        candidates[index] = sorted(
            known_index for known_index in sharing_a_key if not _differ(person, known[known_index])
        )
    return candidates


def _ambiguous(one: Person, several: list[Person]) -> InputError:
    def described(person: Person) -> str:
        return f"{person.name} (id {person.id})" if person.id else person.name

    return InputError(
        f"{described(one)} could be {' or '.join(map(described, several[:4]))}."
        " Add a class list that tells them apart:"
        " Canvas's gradebook, or Moodle's grading worksheet for this assignment."
    )


def _values(person: Person, kind: str) -> set[str]:
    """The values of the person's handles of one kind, in the form in which they are compared."""
    return set(map(_plain_id, person.values(kind)))


def _differ(one: Person, other: Person) -> bool:
    """Whether their ids show that they are two people, however alike their names are."""
    for kind in _ONE_EACH:
        mine = _values(one, kind)
        theirs = _values(other, kind)
        if mine and theirs:
            return not mine & theirs
    if _handles_of_any_kind(one) & _handles_of_any_kind(other):
        return False
    # Two ids of unknown kinds are taken to be of one kind.
    only_bare_ids = all(
        person.id and "@" not in person.id and not _typed_ids(person) for person in (one, other)
    )
    mine_by_issuer = _accounts(one)
    return only_bare_ids or any(
        issuer in mine_by_issuer and not accounts & mine_by_issuer[issuer]
        for issuer, accounts in _accounts(other).items()
    )


def _accounts(person: Person) -> dict[str, set[str]]:
    """The person's logins and mailboxes, by who gave them out. Nobody gets two from one issuer."""
    accounts = defaultdict(set)
    for email in _values(person, "email"):
        mailbox, _, domain = email.partition("@")
        accounts[f"@{domain}"].add(mailbox)
    # A login beside a system's own id is that system's, and may differ from the school's.
    issuer = next((kind for kind in ("canvas", "brightspace") if person.values(kind)), "school")
    for login in _values(person, "login"):
        accounts[issuer].add(login.partition("@")[0])
    return dict(accounts)


def share_only_a_name(one: Person, other: Person) -> bool:
    """Whether they have different logins or addresses, and no id or handle in common."""
    return not _handles_of_any_kind(one) & _handles_of_any_kind(other) and any(
        one.values(kind) and other.values(kind) for kind in ("login", "email", "github")
    )


def _plain_id(value: str) -> str:
    """An id in lower case, and without the leading zeros that a spreadsheet would drop."""
    value = value.strip().casefold()
    return (value.lstrip("0") or "0") if value.isdecimal() else value


def _ids(person: Person) -> set[str]:
    """The keys for a person's id.

    An id of unknown kind may be Canvas's or the school's, so it gets a key for each. A Canvas id
    never matches a school's.
    """
    if not person.id:
        return set()
    plain = _plain_id(person.id)
    if plain in _values(person, "canvas"):
        return {f"canvas:{plain}"}
    return {plain} if plain in _values(person, "sid") else {plain, f"canvas:{plain}"}


def _typed_ids(person: Person) -> set[str]:
    """The keys for the ids whose kind is known: Canvas's and the school's."""
    return {f"{kind}:{value}" for kind in _ONE_EACH for value in _values(person, kind)}


def _handles(person: Person) -> set[str]:
    handles = set(person.handles) - {SIGNED_UP}
    return {handle.casefold() for handle in handles if not handle.startswith("name:")}


def _handles_of_any_kind(person: Person) -> set[str]:
    """Ids and handles without their kinds: one system's login is often another's e-mail or id."""
    keys = _ids(person)
    for handle in person.handles:
        kind, _, value = handle.partition(":")
        if kind != "name" and handle != SIGNED_UP:
            keys.add(handle if kind in _SYSTEM_NUMBERS else _plain_id(value or kind))
    return keys


def _spellings(person: Person) -> set[str]:
    if PARTICIPANT.fullmatch(person.name):
        return set()  # Everybody has that name.
    return {form for name in (person.name, *_values(person, "name")) for form in _forms(name)}


def _names(person: Person) -> set[str]:
    """The spellings of the name, and the handles: a folder may be named for a login or an id."""
    mailboxes = {email.partition("@")[0] for email in _values(person, "email")}
    return _spellings(person) | mailboxes | _handles_of_any_kind(person) | {_plain_id(person.name)}


def _exact_name(person: Person) -> set[str]:
    """The name as written. Unlike `_names`, it tells Ann Lee from Lee Ann, and Rene from René."""
    if PARTICIPANT.fullmatch(person.name):
        return set()
    return {without_number(unicodedata.normalize("NFC", person.name)).casefold()}


@lru_cache(maxsize=4096)
def _forms(name: str) -> frozenset[str]:
    """How a file name may spell a name: with letters only, starting at any of its words."""
    name = without_number(name[:200]).casefold()
    letters = unicodedata.normalize("NFKD", name.translate(_PLAIN_LETTERS))
    spellings = [_ACCENT.sub("", letters)]
    # Older versions of Canvas dropped an accented letter altogether. That spelling counts only if
    # it keeps most of the letters.
    dropped = unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()
    if 2 * sum(map(str.isalpha, dropped)) > sum(map(str.isalpha, name)):
        spellings.append(dropped)
    forms = set()
    for spelling in spellings:
        words = ["".join(filter(_is_letter, word)) for word in re.split(r"[\s,_.-]+", spelling)]
        forms |= {"".join(words[first:] + words[:first]) for first in range(len(words))}
    return frozenset(forms - {""})


def _is_letter(character: str) -> bool:
    """Whether it is a letter, a digit or a mark that belongs to a letter, in any script."""
    return unicodedata.category(character)[0] in "LMN"


def without_number(name: str) -> str:
    """The name without the number, as in "Jo Li (2)", that sets namesakes apart in a download."""
    return re.sub(r" \(\d+\)$", "", name)


# The surest comes first.
_RULES: tuple[_Rule, ...] = (
    _typed_ids,
    _ids,
    _handles,
    _handles_of_any_kind,
    _exact_name,
    _names,
)
