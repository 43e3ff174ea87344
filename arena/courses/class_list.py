"""Reads a class list as spreadsheets and course systems export it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from arena.courses.people import Person, make_handles
from arena.errors import InputError
from arena.text import decode_text, tidy_text, wide_encoding
from arena.units import MB, show_size

MAX_BYTES = 16 * MB
MAX_PEOPLE = 5000

# Each column's headings, in lower case and without spaces, punctuation or accents.
_HEADINGS = {
    "name": "name fullname student studentname students names author authors participant"
    " sortablename displayname lastfirst namelastfirst nombrecompleto nomcomplet"
    " vollstandigername",
    "first": "firstname first givenname givennames forename vorname prenom nombre voornaam",
    "last": "lastname last surname familyname nachname nom nomdefamille apellido apellidos"
    " achternaam",
    "id": "id userid canvasid canvasuserid",
    "sid": "sid sisuserid sisid studentid idnumber studentnumber studentno matrikelnummer"
    " idnummer numerodidentification numerodeid",
    "email": "email emailaddress mail studentemail emailadresse adressedecourriel"
    " direcciondecorreo",
    "login": "sisloginid loginid login username netid anmeldename",
    "github": "githubusername github githublogin",
    "identifier": "identifier rosteridentifier",
    "role": "role",
}
_COLUMNS = {heading: key for key, headings in _HEADINGS.items() for heading in headings.split()}
_NAMING = {"name", "first", "last", "identifier", "email", "login", "github"}
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "total", "totals", "average"}
_CANVAS_HEADINGS = {"sisuserid", "sisloginid"}
_STAFF = {"instructor", "teacher", "ta", "reader"}
_EMPTY = {"", "-", "n/a", "#n/a", "null", "nan"}
_MOST_TITLE_ROWS = 30
_WORKBOOK_MARKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_EMAIL = re.compile(r"[^\s@<>]++@[^\s@<>]++")
_ADVICE = "Give it a first row of headings, such as: Name,ID,Email"

Row = tuple[int, list[str]]
"""A line's number and its cells."""


def read_class_list(path: Path) -> list[Person]:
    """The people in the file, in its order. Raises InputError if it cannot be read for certain."""
    try:
        people = list(dict.fromkeys(_people(_read_text(path))))
        if not people:
            raise InputError("It lists nobody.")
        if len(people) > MAX_PEOPLE:
            raise InputError(f"It lists more than {MAX_PEOPLE:,} people.")
        _check_ids(people)
    except InputError as error:
        raise InputError(f"{tidy_text(path.name)}: {error}") from None
    return people


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.") from None
    if data.startswith(_WORKBOOK_MARKS):
        raise InputError("It is a workbook or a zip. In your spreadsheet, save the list as CSV.")
    if len(data) > MAX_BYTES:
        raise InputError(f"It is larger than {show_size(MAX_BYTES)}.")
    if data.startswith(b"%PDF") or (b"\0" in data.rstrip(b"\0") and not wide_encoding(data)):
        raise InputError("It is not text. Save the list as CSV.")
    text = decode_text(data).rstrip("\0\x1a")
    if text.count("\n") > 20 * MAX_PEOPLE:
        raise InputError(f"It has more than {20 * MAX_PEOPLE:,} lines.")
    return re.sub(r'\A"?sep=.?"?(?=\n)', "", text)  # Excel's hint, which is not needed.


def _people(text: str) -> Iterator[Person]:
    head = "\n".join(text.split("\n", _MOST_TITLE_ROWS)[:_MOST_TITLE_ROWS])
    headers = [
        (len(columns), -line, delimiter, columns)
        for delimiter in ",;\t|"
        for line, cells in _rows(head, delimiter, strict=False)
        if _NAMING.intersection(columns := _columns(cells))
    ]
    if not headers:
        yield from _bare_list(text)
        return
    _, before, delimiter, columns = max(headers, key=lambda header: header[:2])
    rows = [row for row in _rows(text, delimiter) if row[0] >= -before]
    width = len(rows[0][1])
    if width == 1:  # Its commas are those of "Last, First".
        rows = [(line, [", ".join(filter(None, cells))]) for line, cells in rows]
    for line, cells in rows[1:]:
        if any(cells[width:]):
            raise InputError(
                f"Line {line} has more cells than there are headings. Put a name that holds"
                f" {delimiter!r} in double quotes."
            )
        values = {key: cells[place] for key, place in columns.items() if place < len(cells)}
        # A note below the table has one cell, where every person has several.
        is_note = width > 1 and sum(map(bool, cells)) == 1 and _is_note("".join(cells))
        if _columns(cells) != columns and not is_note and (person := _person(values, line)):
            yield person


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if strict and reader.line_num > line and text.count('"') % 2:
                raise InputError(f"Line {line} has a quote that is never closed.")
            if any(cells := [_cell(cell) for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read: {error}.") from None


def _cell(written: str) -> str:
    text = tidy_text(re.sub("[\u200b\ufeff]", "", written))
    text = re.sub(r'^="(.*)"$', r"\1", text)  # How an export keeps a number's leading zeros.
    return "" if text.lower() in _EMPTY and text != "Nan" else text


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _columns(cells: list[str]) -> dict[str, int]:
    """The place of each known column, if this is the row of headings."""
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if key := _COLUMNS.get(_letters(cell)):
            columns.setdefault(key, place)
    if "id" in columns and any(_letters(cell) in _CANVAS_HEADINGS for cell in cells):
        columns["canvas"] = columns.pop("id")
    beside_first = "name" in columns and "first" in columns and "last" not in columns
    if beside_first and _letters(cells[columns["name"]]) == "name":  # As in "Name, Vorname".
        columns["last"] = columns.pop("name")
    return columns


def _is_note(text: str) -> bool:
    return (
        text.startswith("#")
        or ":" in text
        or len(text.split()) > 6
        or bool(re.search(r"\d [a-z]", text))
    )


def _person(values: dict[str, str], line: int) -> Person | None:
    name = " ".join(filter(None, (values.get("first"), values.get("last")))) or values.get("name")
    # Canvas gives every student an id. A row without one is "Points Possible", in any language.
    if _letters(name or "") in _NOT_PEOPLE or values.get("canvas") == "":
        return None
    if _letters(values.get("role", "")) in _STAFF:
        return None
    ids = {key: _id(values.get(key, ""), line) for key in ("canvas", "sid", "id")}
    email, login, github = values.get("email"), values.get("login"), values.get("github")
    # Moodle's is "Participant 123". GitHub Classroom's is whatever the teacher chose.
    identifier, participant, other_name = values.get("identifier", ""), None, None
    if "github" not in values and (found := re.fullmatch(r"\D+?(\d+)", identifier)) and name:
        participant = found[1]
    elif _EMAIL.fullmatch(identifier):
        email = email or identifier
    elif " " in identifier or (identifier and not name and not re.search(r"\d", identifier)):
        name, other_name = identifier, name  # A name on GitHub is the student's own choice.
    elif identifier:
        ids["id"] = ids["id"] or identifier
    person_id = ids["canvas"] or ids["sid"] or ids["id"]
    name = name or github or login or email or person_id
    if not name or not _letters(name):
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


def _id(text: str, line: int) -> str | None:
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
        raise InputError(
            f"Line {line}: a spreadsheet has rounded the id {text}. Format that column as text,"
            " or export the list again."
        )
    if re.fullmatch(r"\d{1,3}([,.' ]\d{3})+([.,]00?)?|\d+[.,]00?", text):
        return re.sub(r"[.,]00?$|\D", "", text)  # It was formatted as a number.
    return text.removeprefix("'") or None


def _first_name_first(name: str) -> str:
    last, _, rest = (part.strip() for part in name.partition(","))
    first, _, suffix = (part.strip() for part in rest.partition(","))
    if re.fullmatch(r"(Jr|Sr|II|III|IV)\.?", first):
        first, suffix = suffix, first
    return " ".join(filter(None, (first, last, suffix)))


def _bare_list(text: str) -> Iterator[Person]:
    """A list with no headings: on each line a name, and perhaps an id and an e-mail address."""
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    for line, cells in _rows(re.sub(r"<([^\s<>]+)>", delimiter + r"\1", text), delimiter):
        cells = [cell for cell in cells if cell]
        if cells[0].startswith("#") or (len(cells) == 1 and cells[0].endswith(":")):
            continue
        emails = [cell for cell in cells if _EMAIL.fullmatch(cell)]
        ids = [cell for cell in cells if re.fullmatch(r"[A-Za-z]{0,3}-?\d{3,}", cell)]
        names = [cell for cell in cells if cell not in emails and cell not in ids]
        if len(names) > 2 or len(emails) > 1 or len(ids) > 1 or not all(map(_has_letter, names)):
            raise InputError(f"It is not clear what the columns of line {line} are. {_ADVICE}")
        # Only a comma says that the family name comes first.
        name = (", " if delimiter == "," else " ").join(names)
        values = {"name": name, "id": "".join(ids), "email": "".join(emails)}
        if person := _person(values, line):
            yield person


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def _check_ids(people: list[Person]) -> None:
    owners: dict[str, Person] = {}
    for person in people:
        if person.id and (other := owners.setdefault(person.id, person)) is not person:
            raise InputError(f"{other.name} and {person.name} both have the id {person.id}.")
