"""Tells which known person a download or a class list means, and never guesses between two."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from arena.errors import InputError

# Nobody has two of these, so people who differ in one are different people.
_ONE_EACH = ("canvas", "sid")
# These numbers mean something only within their system.
_SYSTEM_NUMBERS = ("canvas", "moodle")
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

    The kinds are `canvas` (its user id), `moodle` (a participant number, new for each assignment),
    `sid` (the school's own id), `email`, `login`, `github`, and `name` for another spelling.
    """

    def merged(self, other: "Person") -> "Person":
        """This person, with what `other` adds. The name stays, and so does an id."""
        handles = tuple(dict.fromkeys((*self.handles, *other.handles)))
        return replace(self, id=self.id or other.id, handles=handles)


def make_handles(**values: str | None) -> tuple[str, ...]:
    return tuple(f"{kind}:{value}" for kind, value in values.items() if value)


def find_person(person: Person, known: Sequence[Person]) -> Person | None:
    """Which of `known` this is: by id, then by handle, then by name. None if it is someone new.

    Raises InputError if it could be either of two.
    """
    found = find_people([person], known)[0]
    if isinstance(found, InputError):
        raise found
    return found


def find_people(
    people: Sequence[Person], known: Sequence[Person]
) -> list[Person | InputError | None]:
    """`find_person` for each of `people`, who are all different: no two get the same answer."""
    answers: dict[int, Person | InputError] = {}
    taken: set[int] = set()
    for keys in _RULES:
        index = defaultdict(set)
        for place, other in enumerate(known):
            for key in keys(other) if place not in taken else ():
                index[key].add(place)
        candidates = {
            number: sorted(
                place
                for place in set().union(*(index[key] for key in keys(person)))
                if not _differ(person, known[place])
            )
            for number, person in enumerate(people)
            if number not in answers
        }
        claims = defaultdict(list)
        for number, places in candidates.items():
            for place in places:
                claims[place].append(number)
        for number, places in candidates.items():
            if len(places) == 1 and len(claims[places[0]]) == 1:
                answers[number] = known[places[0]]
                taken.add(places[0])
            elif places:
                rivals = [people[rival] for rival in claims[places[0]]]
                answers[number] = _ambiguous(rivals, people[number], [known[p] for p in places])
    return [answers.get(number) for number in range(len(people))]


def _ambiguous(rivals: list[Person], person: Person, candidates: list[Person]) -> InputError:
    def either(people: list[Person]) -> str:
        return " or ".join(f"{p.name} (id {p.id})" if p.id else p.name for p in people[:4])

    one, several = ([person], candidates) if len(candidates) > 1 else (candidates, rivals)
    return InputError(
        f"{either(one)} could be {either(several)}. Add a class list that tells them apart:"
        " Canvas's gradebook, or Moodle's grading worksheet for this assignment."
    )


def _values(person: Person, kind: str) -> set[str]:
    prefix = f"{kind}:"
    return {_plain_id(h.removeprefix(prefix)) for h in person.handles if h.startswith(prefix)}


def _differ(one: Person, other: Person) -> bool:
    for kind in _ONE_EACH:
        mine, theirs = _values(one, kind), _values(other, kind)
        if mine and theirs:
            return not mine & theirs
    # Two ids of unknown kinds are taken to be of one kind.
    bare = all(p.id and "@" not in p.id and not _typed_ids(p) for p in (one, other))
    return bare and not _handles_of_any_kind(one) & _handles_of_any_kind(other)


def _plain_id(value: str) -> str:
    """A spreadsheet drops the zeros before a number."""
    value = value.strip().casefold()
    return value.lstrip("0") or "0" if value.isdecimal() else value


def _ids(person: Person) -> set[str]:
    """An id of unknown kind may be Canvas's or the school's, but those two are never compared."""
    if not person.id:
        return set()
    plain = _plain_id(person.id)
    if plain in _values(person, "canvas"):
        return {f"canvas:{plain}"}
    return {plain} if plain in _values(person, "sid") else {plain, f"canvas:{plain}"}


def _typed_ids(person: Person) -> set[str]:
    return {f"{kind}:{value}" for kind in _ONE_EACH for value in _values(person, kind)}


def _handles(person: Person) -> set[str]:
    return {handle.casefold() for handle in person.handles if not handle.startswith("name:")}


def _handles_of_any_kind(person: Person) -> set[str]:
    """One system's login is often another's e-mail address or id."""
    keys = _ids(person)
    for handle in person.handles:
        kind, _, value = handle.partition(":")
        if kind != "name":
            keys.add(handle if kind in _SYSTEM_NUMBERS else _plain_id(value or kind))
    return keys


def _names(person: Person) -> set[str]:
    """With the handles, since a folder may be named for a login, an id or an e-mail address."""
    forms = {form for name in (person.name, *_values(person, "name")) for form in _forms(name)}
    mailboxes = {email.partition("@")[0] for email in _values(person, "email")}
    return forms | mailboxes | _handles_of_any_kind(person) | {_plain_id(person.name)}


def _exact_name(person: Person) -> set[str]:
    """It tells Ann Lee from Lee Ann, and Rene from René, which `_names` does not."""
    return {_without_number(unicodedata.normalize("NFC", person.name)).casefold()}


@lru_cache(maxsize=4096)
def _forms(name: str) -> frozenset[str]:
    """The name's letters alone, with the family name first or last, however many words that has."""
    name = _without_number(name[:200]).casefold()
    letters = unicodedata.normalize("NFKD", name.translate(_PLAIN_LETTERS))
    spellings = ["".join(c for c in letters if not "\u0300" <= c <= "\u036f")]
    # Older versions of Canvas dropped an accented letter altogether.
    dropped = unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()
    if 2 * sum(map(str.isalpha, dropped)) > sum(map(str.isalpha, name)):
        spellings.append(dropped)
    forms = set()
    for spelling in spellings:
        words = ["".join(filter(_is_letter, word)) for word in re.split(r"[\s,_.-]+", spelling)]
        forms |= {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}
    return frozenset(forms - {""})


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _without_number(name: str) -> str:
    """Without the number that sets namesakes apart in a download."""
    return re.sub(r" \(\d+\)$", "", name)


# Each gives the keys by which people are compared. The surest comes first.
_RULES: tuple[Callable[[Person], set[str]], ...] = (
    _typed_ids,
    _ids,
    _handles,
    _handles_of_any_kind,
    _exact_name,
    _names,
)
