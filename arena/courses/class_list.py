"""Reads a class list as spreadsheets and course systems export it."""

import codecs
import csv
import io
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.courses.columns import find_columns, find_member_columns, warn_of_left_out
from arena.courses.people import Person, letters, make_handles, partners
from arena.courses.systems import PARTICIPANT
from arena.courses.team_lists import gather_teams, split_members
from arena.errors import InputError
from arena.text import (
    LEGACY_ENCODINGS,
    decode_text,
    guess_encoding,
    is_wide,
    tidy_text,
    warn_unless_unicode,
)
from arena.units import MB, show_size

_log = logging.getLogger(__name__)

MAX_BYTES = 16 * MB
MAX_PEOPLE = 5000
_MAX_LINES = 20 * MAX_PEOPLE

# A row is the row of headings only if it has one of these columns.
_NAMING = {"name", "first", "last", "identifier", "email", "login", "github", "team", "members"}
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "total", "totals", "average"}
_STAFF = {"instructor", "teacher", "ta", "reader"}
_EMPTY = {"", "-", "n/a", "#n/a", "null", "nan"}
_MOST_TITLE_ROWS = 30
_MOST_WORDS_IN_A_NAME = 6
_WORKBOOK_MARKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_EMAIL = re.compile(r"[^\s@<>]++@[^\s@<>]++")
_ADVICE = "Give it a first row of headings, such as: Name,ID,Email or Team,Members"


class _Row(NamedTuple):
    line: int
    cells: list[str]
    written: list[str]
    """The cells before they were tidied, with their line breaks."""


class _Header(NamedTuple):
    """The row of headings."""

    line: int
    delimiter: str
    columns: dict[str, int]
    """The index of each known column."""


def read_class_list(path: Path, encoding: str | None = None) -> list[Person]:
    """The authors in the file: its teams, with their members, and the people who are in none.

    Raises InputError if it cannot be read for certain.
    With no `encoding` it is guessed, and a guess that may be wrong is logged as a warning.
    """
    try:
        data = _read_bytes(path)
        if b"\0" not in data.rstrip(b"\0"):
            data = data.rstrip(b"\0")  # These zeros are padding, but could pass for UTF-16.
        guessed = guess_encoding(data)
        if encoding is not None:
            _check_encoding(data, encoding, guessed)
        elif b"\0" in data and not is_wide(guessed):
            raise InputError("It is not text. Save the list as CSV.")
        people = _read_people(decode_text(data, encoding or guessed))
    except InputError as error:
        raise InputError(f"{tidy_text(path.name)}: {error}") from None
    if encoding is None:
        advice = "add it again with --encoding NAME, such as cp1252, cp1250 or shift_jis"
        warn_unless_unicode(path.name, guessed, (one.name for one in everyone(people)), advice)
    elif guessed == "utf-8" and decode_text(data, guessed) != decode_text(data, encoding):
        _log.warning(
            "%s looks like UTF-8. If its names are wrong, add it again without --encoding.",
            tidy_text(path.name),
        )
    return people


def everyone(authors: list[Person]) -> list[Person]:
    """The authors of a class list, and the members of those that are groups."""
    return [person for author in authors for person in (author, *author.members)]


def misreadings(name: str, encoding: str) -> set[str]:
    """What a wrong guess may have made of `name`, in a class list that really has `encoding`."""
    written = name.encode(encoding, "replace")
    return {_cell(decode_text(written, guess)) for guess in LEGACY_ENCODINGS} - {name}


def _read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError("It is a workbook or a zip. In your spreadsheet, save the list as CSV.")
    if len(data) > MAX_BYTES:
        raise InputError(f"It is larger than {show_size(MAX_BYTES)}.")
    if data.startswith(b"%PDF"):
        raise InputError("It is not text. Save the list as CSV.")
    return data


def _check_encoding(data: bytes, encoding: str, guessed: str) -> None:
    """Raise InputError unless the encoding that the user gave exists, and fits the file."""
    misfit = f"It is not in the encoding {encoding!r}"
    advice = "Give another, or leave out --encoding."
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{misfit}: line {line} cannot be read in it. {advice}") from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give --encoding a name such as utf-8, cp1252"
            " (Western), cp1250 (Central European), cp1251 (Cyrillic), gbk or shift_jis."
        ) from None
    # Many encodings accept any bytes, so look for the signs of nonsense too.
    lost_its_lines = b"\n" in data and "\n" not in text
    is_marked_as_utf8 = data.startswith(codecs.BOM_UTF8)
    defies_the_mark = is_marked_as_utf8 and not codecs.lookup(encoding).name.startswith("utf-8")
    if lost_its_lines or defies_the_mark or "\0" in text.rstrip("\0"):
        raise InputError(f"{misfit}. It looks like {guessed}. {advice}")


def _read_people(text: str) -> list[Person]:
    """Each person in the text of a class list, once."""
    text = text.rstrip("\0\x1a")  # Padding, and the end-of-file mark of DOS.
    if text.count("\n") > _MAX_LINES:
        raise InputError(f"It has more than {_MAX_LINES:,} lines.")
    text = re.sub(r'\A"?sep=.?"?(?=\n)', "", text)  # Excel's hint, which is not needed.
    header = _find_header(text)
    rows = _table(text, header) if header else (("", person) for person in _bare_list(text))
    people = gather_teams(rows)
    if not people:
        raise InputError("It lists nobody.")
    if sum(len(author.members) or 1 for author in people) > MAX_PEOPLE:
        raise InputError(f"It lists more than {MAX_PEOPLE:,} people.")
    _check_ids(everyone(people))
    return people


def _find_header(text: str) -> _Header | None:
    """The earliest row with the most known headings, under any delimiter. A title may be above."""
    head = "\n".join(text.split("\n", _MOST_TITLE_ROWS)[:_MOST_TITLE_ROWS])
    headers = [
        _Header(line, delimiter, columns)
        for delimiter in ",;\t|"
        for line, cells, _ in _rows(head, delimiter, strict=False)
        # Moodle's worksheet has no names while the marking is anonymous.
        if _NAMING.intersection(columns := find_columns(cells))
        or {"id", "status"} <= columns.keys()
    ]
    return max(headers, key=lambda header: (len(header.columns), -header.line), default=None)


def _table(text: str, header: _Header) -> Iterator[tuple[str, Person | None]]:
    """Each team and person in the rows below the headings. A row may lack either."""
    headings, *rows = (row for row in _rows(text, header.delimiter) if row.line >= header.line)
    width = len(headings.cells)
    columns = dict(header.columns)
    if width == 1:  # Then any comma is that of "Last, First".
        joined = [(line, [", ".join(filter(None, cells))]) for line, cells, _ in rows]
        rows = [_Row(line, cells, cells) for line, cells in joined]
    # Moodle's worksheet has a column of groups only if they hand in together.
    numbers = (PARTICIPANT.fullmatch(cell) for row in rows[:1] for cell in row.cells)
    if "group" in columns and any(number and number[1] for number in numbers):
        columns.setdefault("team", columns.pop("group"))
    if "group" in columns and "team" not in columns:
        _log.warning(
            "The column %s is left out, since it may hold classes or tutorials. If each group"
            " shares one bot, change that heading to Team, and add the list again.",
            headings.cells[columns["group"]],
        )
    member_columns = find_member_columns(headings.cells)
    if member_columns and "team" in columns and letters(headings.cells[columns["team"]]) == "name":
        _check_names_are_teams(rows, columns["team"], member_columns)
    used = {*columns.values(), *member_columns}
    left_out = [index for index in range(width) if index not in used]
    warn_of_left_out(
        [
            headings.cells[index]
            for index in left_out
            if headings.cells[index] and any(_cell_at(row, index) for row in rows)
        ]
    )
    if "group" in columns:
        left_out.append(columns["group"])
    first_rows: dict[tuple[str, Person], _Row] = {}
    for row in rows:
        line, cells, written = row
        if member_columns == [width - 1]:  # Its commas need no quotes.
            written = [*written[: width - 1], header.delimiter.join(written[width - 1 :])]
            cells = [*cells[: width - 1], _cell(written[-1])]
        if any(cells[width:]):
            raise InputError(
                f"Line {line} has more cells than there are headings. Put a name that holds"
                f" {header.delimiter!r} in double quotes."
            )
        # A note below the table has one cell, where every person has several.
        filled = [cell for cell in cells if cell]
        is_note = width > 1 and len(filled) == 1 and _reads_like_a_note(filled[0])
        repeats_the_headings = find_columns(cells) == header.columns
        if is_note or repeats_the_headings:
            continue
        values = {key: cells[index] for key, index in columns.items() if index < len(cells)}
        team = values.get("team", "")
        if "status" in columns and team.endswith(".") and _reads_like_a_note(team):
            team = ""  # Moodle says here why the student has no group.
        if len(filled) == 1 and (team.startswith(("```", "---")) or letters(team) in _NOT_PEOPLE):
            continue
        if member_columns:
            own = [written[index] for index in member_columns if index < len(written)]
            members = _members(
                split_members(own[0]) if len(own) == len(member_columns) == 1 else own, line
            )
            if len(members) == 1 and (described := _person(values, line)):
                members = [members[0].merged(described)]  # The other columns are about them.
            if not team and len(members) > 1:
                members = [partners(members)]
            yield team, None
        elif person := _person(values, line):
            members = [person]
        else:
            members = []
            if not columns.keys() & _NAMING - {"team"}:
                yield team, None
        for member in members:
            if not member.id and not member.handles:
                first_row = first_rows.setdefault((team.casefold(), member), row)
                _check_same_person(member, first_row, row, left_out)
            has_no_team = not team and bool(member_columns or "team" in columns)
            yield team, replace(member, has_no_team=has_no_team)


def _cell_at(row: _Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def _check_names_are_teams(rows: list[_Row], name_column: int, member_columns: list[int]) -> None:
    """Raise InputError if one row's name is among another's members, and so is a student's."""
    lines = {_cell_at(row, name_column): row.line for row in rows}
    for row in rows:
        for index in member_columns:
            for member in re.split(r" ?[,;|&] ?| and ", _cell_at(row, index)):
                if member and lines.get(member, row.line) != row.line:
                    raise InputError(
                        f"{member} could be a student or a team. If the column Name has teams,"
                        " change that heading to Team, or else to Student."
                    )


def _check_same_person(person: Person, first: _Row, again: _Row, left_out: list[int]) -> None:
    """Raise InputError if two rows that give the same name differ in a column that is not read."""
    if any(_cell_at(first, index) != _cell_at(again, index) for index in left_out):
        raise InputError(
            f"Lines {first.line} and {again.line} differ, but both give only {person.name}. If they"
            " are two people, use headings that tell them apart, such as Last name, ID or Email."
            " If they are one, remove a line."
        )


def _members(written: list[str], line: int) -> list[Person]:
    """The people who are each written as a name, an e-mail address, or both."""
    members = []
    for text in map(_cell, written):
        email = re.search(r"[^\s@<>()]++@[^\s@<>()]++", text)
        name = text.replace(email[0], "").strip(" <>()") if email else text
        if person := _person({"name": name, "email": email[0] if email else ""}, line):
            members.append(person)
    return members


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[_Row]:
    """The rows that are not empty. If `strict`, a quote that is never closed is an error."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for written in reader:
            if strict and reader.line_num > line and text.count('"') % 2:
                raise InputError(f"Line {line} has a quote that is never closed.")
            if any(cells := [_cell(cell) for cell in written]):
                yield _Row(line, cells, written)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read: {error}.") from None


def _cell(written: str) -> str:
    """A cell's tidy text, which is empty for a placeholder such as N/A."""
    text = tidy_text(re.sub("[\u200b\ufeff]", "", written))
    text = re.sub(r'^="(.*)"$', r"\1", text)  # How an export keeps a number's leading zeros.
    is_placeholder = text.lower() in _EMPTY and text != "Nan"  # Nan is a name.
    return "" if is_placeholder else text


def _reads_like_a_note(text: str) -> bool:
    return (
        text.startswith("#")
        or ":" in text
        or len(text.split()) > _MOST_WORDS_IN_A_NAME
        or bool(re.search(r"\d [a-z]", text))
    )


def _person(values: dict[str, str], line: int) -> Person | None:
    """The person in one row, whose cells are given by column. None if it is not a student's."""
    name = " ".join(filter(None, (values.get("first"), values.get("last")))) or values.get("name")
    # Canvas gives every student an id. A row without one is "Points Possible", in any language.
    if letters(name or "") in _NOT_PEOPLE or values.get("canvas") == "":
        return None
    if letters(values.get("role", "")) in _STAFF:
        return None
    ids = {key: _id(values.get(key, ""), line) for key in ("canvas", "sid", "id")}
    email = values.get("email")
    login = values.get("login", "").removeprefix("#")  # Brightspace puts that before an id.
    github = values.get("github")
    # Moodle's identifier is "Participant 123". GitHub Classroom's is whatever the teacher chose:
    # an e-mail address, a name or an id.
    identifier = values.get("identifier", "")
    participant = other_name = None
    if numbered := PARTICIPANT.fullmatch(identifier or values.get("id", "")):
        participant = numbered[1]
        name = name or numbered[0]
        ids["id"] = ids["id"] if identifier else None  # In German, the heading is ID.
    elif name and "github" not in values and (number := _participant_number(values)):
        participant = number
    elif _EMAIL.fullmatch(identifier):
        email = email or identifier
    elif " " in identifier or (identifier and not name and not re.search(r"\d", identifier)):
        name, other_name = identifier, name  # A name on GitHub is the student's own choice.
    elif identifier:
        ids["id"] = ids["id"] or identifier
    person_id = ids["canvas"] or ids["sid"] or ids["id"]
    name = name or github or login or email or person_id
    if not name or not letters(name):
        return None
    handles = make_handles(
        canvas=ids["canvas"],
        sid=ids["sid"],
        moodle=participant,
        email=email,
        login=login,
        github=github and github.lstrip("@"),
        name=other_name,
    )
    return Person(_first_name_first(name), person_id, handles)


def _participant_number(values: dict[str, str]) -> str | None:
    """The number in an identifier such as "Student 12": a Moodle may have its own word for them."""
    found = re.fullmatch(r"([^\d@]+)(\d+)", values.get("identifier", ""))
    if found is None:
        return None
    word, number = found.groups()
    may_be_an_id = word.isascii() and not word.endswith(" ") and "status" not in values
    return None if may_be_an_id else number


def _id(text: str, line: int) -> str | None:
    """The id in a cell, without the formatting that a spreadsheet gave it. None if it is empty."""
    text = text.removeprefix("#")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise InputError(
            f"Line {line}: a spreadsheet has rounded the id {text}. Format that column as text,"
            " or export the list again."
        )
    if re.fullmatch(r"\d{1,3}([,.' ]\d{3})+([.,]00?)?|\d+[.,]00?", text):
        return re.sub(r"[.,]00?$|\D", "", text)  # It was formatted as a number.
    return text.removeprefix("'") or None


def _first_name_first(name: str) -> str:
    """Turn "King, Jr., Martin" or "King, Martin, Jr." into "Martin King Jr."."""
    last, _, rest = (part.strip() for part in name.partition(","))
    first, _, suffix = (part.strip() for part in rest.partition(","))
    if re.fullmatch(r"(Jr|Sr|II|III|IV)\.?", first):
        first, suffix = suffix, first
    return " ".join(filter(None, (first, last, suffix)))


def _bare_list(text: str) -> Iterator[Person]:
    """The people in a list with no headings. A line has a name, and perhaps an id and an e-mail."""
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    rows = list(_rows(re.sub(r"<([^\s<>]+)>", delimiter + r"\1", text), delimiter))
    if rows and _are_unknown_headings(rows):
        raise InputError(f"It is not clear what the columns of line {rows[0].line} are. {_ADVICE}")
    for line, cells, _ in rows:
        cells = [cell for cell in cells if cell]
        if cells[0].startswith("#") or (len(cells) == 1 and cells[0].endswith(":")):
            continue
        emails = [cell for cell in cells if _EMAIL.fullmatch(cell)]
        ids = [cell for cell in cells if re.fullmatch(r"[A-Za-z]{0,3}-?\d{3,}", cell)]
        names = [cell for cell in cells if cell not in emails and cell not in ids]
        lists_names = len(names) > 1 and any(re.search(r"[,;&] *\S+ \S", name) for name in names)
        if (
            lists_names
            or len(names) > 2
            or len(emails) > 1
            or len(ids) > 1
            or not all(map(_has_letter, names))
        ):
            raise InputError(f"It is not clear what the columns of line {line} are. {_ADVICE}")
        # Only a comma says that the family name comes first.
        name = (", " if delimiter == "," else " ").join(names)
        values = {"name": name, "id": "".join(ids), "email": "".join(emails)}
        if person := _person(values, line):
            yield person


def _are_unknown_headings(rows: list[_Row]) -> bool:
    """Whether the first row of a list is one of headings, though none says which has the names."""
    first, *others = (row.cells for row in rows)
    if len(list(filter(None, first))) < 2 or first[0].startswith("#"):
        return False

    def has_an_id(cells: list[str]) -> bool:
        return any(re.search(r"\d{3}|@", cell) for cell in cells)

    others_have_ids = others and all(has_an_id(row) and len(row) == len(first) for row in others)
    return bool(find_columns(first) or (others_have_ids and not has_an_id(first)))


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _check_ids(people: list[Person]) -> None:
    """Raise InputError if two people have the same id."""
    owners: dict[str, Person] = {}
    for person in people:
        if person.id and (other := owners.setdefault(person.id, person)) is not person:
            raise InputError(f"{other.name} and {person.name} both have the id {person.id}.")
