"""Class lists, and finding who is who."""

import pytest

from arena import InputError
from arena.courses.class_list import read_class_list
from arena.courses.people import Person, find_people

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Bot (501)
,,,,,Manual Posting
    Points Possible,,,,,10.00
"Lovelace, Ada",71,0042,alove,A,
"de la Peña, Zoë",72,0043,zpena,A,9
"Student, Test",73,,8c1f,A,
"""
ADA = Person("Ada Lovelace", "71", ("canvas:71", "sid:0042", "login:alove"))
ZOE = Person("Zoë de la Peña", "72", ("canvas:72", "sid:0043", "login:zpena"))


def find_person(person, known):
    [answer] = find_people([person], known)
    if isinstance(answer, InputError):
        raise answer
    return answer


def read(tmp_path, content):
    (tmp_path / "class.csv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return read_class_list(tmp_path / "class.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "sep=;\n", "Students\nGames 101, autumn\n\n"])
def test_a_gradebook_is_the_same_however_it_was_saved(tmp_path, encoding, delimiter, title):
    text = title + CANVAS.replace(",", delimiter).replace(f"{delimiter} ", ", ")
    assert read(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == [ADA, ZOE]


@pytest.mark.parametrize(
    ("text", "person_id", "handles"),
    [
        (
            '"First name",Surname,"ID number","Email address"\nAda,Lovelace,42,a@x.org',
            "42",
            ("sid:42", "email:a@x.org"),
        ),
        (
            "Identifier,Full name,Status\nParticipant 11,Ada Lovelace,Submitted",
            None,
            ("moodle:11",),
        ),
        ("Name,SID,Email,Role\nAda Lovelace,,a@x.org,Student\nAl,,,TA", None, ("email:a@x.org",)),
        (
            'identifier,github_username,github_id,name\n"Lovelace, Ada",ada-l,5,',
            None,
            ("github:ada-l",),
        ),
        (
            "identifier,github_username,name\na@x.org,al,Ada Lovelace",
            None,
            ("email:a@x.org", "github:al"),
        ),
        ("Name;Vorname;Matrikelnummer\nLovelace;Ada;42.0", "42", ("sid:42",)),
        ("Student,ID,SIS Login ID\nPuntos posibles,,\nAda Lovelace,7,", "7", ("canvas:7",)),
        ("Name,ID\nAda Lovelace,\n---\nTotal: 1", None, ()),
        ("Name\nLovelace, Ada\n", None, ()),
        ("Ada Lovelace\n\n", None, ()),
        ("Lovelace, Ada", None, ()),
        ("Ada Lovelace <a@x.org>", None, ("email:a@x.org",)),
        ("1042\tAda\tLovelace", "1042", ()),
    ],
)
def test_other_systems_lists_and_bare_names(tmp_path, text, person_id, handles):
    assert read(tmp_path, text) == [Person("Ada Lovelace", person_id, handles)]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"PK\3\4", "save the list as CSV"),
        (b"\x89PNG\0\0\1", "not text"),
        ("Name,ID\n", "lists nobody"),
        ("Name,ID\nAda,1\nBob,1", "Ada and Bob both have the id 1"),
        ("Name,ID\nAda,1.23E+11", "Line 2: a spreadsheet has rounded"),
        ("Name,ID\nLovelace, Ada,1", "Line 2 has more cells"),
        ('Name,ID\n"Ada,1\nBob,2', "Line 2 has a quote"),
        ("Who,Mark,Room\nAda,9,B", "not clear what the columns of line 1"),
    ],
)
def test_a_list_that_cannot_be_read_for_certain_is_explained(tmp_path, content, words):
    with pytest.raises(InputError, match=f"class.csv: .*{words}"):
        read(tmp_path, content)


def canvas(name, number):
    return Person(name, number, (f"canvas:{number}",))


@pytest.mark.parametrize(
    "person",
    [
        canvas("married-name", "72"),
        Person("Z.", "43", ("sid:43",)),
        Person("Z.", None, ("login:ZPena",)),
        *map(Person, ["zpena", "delapeñazoë", "delapenazoe", "delapeazo", "de-la-pena--zoe"]),
        *map(Person, ["ZOE DE LA PENA", "de la Pen\u0303a, Zoe\u0308", "zoe_de_la_pena"]),
    ],
)
def test_a_person_is_found_by_id_handle_or_name(person):
    assert find_person(person, [ADA, ZOE]) is ZOE


def test_a_namesake_with_another_id_is_someone_new():
    assert find_person(canvas("lovelaceada", "99"), [ADA, ZOE]) is None
    assert find_person(Person("Jo Li", "2"), [Person("Jo Li", "1")]) is None
    assert find_person(Person("Ada"), [ADA]) is None


def test_ids_of_different_systems_are_not_compared():
    listed = [Person("Ada Lovelace", "5", ("sid:5",)), Person("Bob Ray", "71", ("sid:71",))]
    assert find_person(canvas("lovelaceada", "71"), listed) is listed[0]
    assert listed[0].merged(ADA) == Person(
        "Ada Lovelace", "5", ("sid:5", "canvas:71", "sid:0042", "login:alove")
    )


def test_a_github_name_that_is_a_classmates_login_does_not_take_their_place():
    mallory = Person("Mal Lory", None, ("github:alove",))
    assert find_person(Person("alove", None, ("github:alove",)), [ADA, mallory]) is mallory
    with pytest.raises(InputError, match="could be"):
        find_person(Person("alove"), [ADA, mallory])


def test_it_never_guesses_between_two():
    namesakes = [canvas("Jo Li", "1"), canvas("Jo Li", "2")]
    with pytest.raises(InputError, match=r"could be Jo Li \(id 1\) or Jo Li \(id 2\)"):
        find_person(Person("Jo Li (11)", None, ("moodle:11",)), namesakes)
    entries = [canvas("lijo (1)", "1"), canvas("lijo (2)", "2")]
    assert find_people(entries, namesakes[::-1]) == namesakes
    assert [type(found) for found in find_people(entries, [Person("Jo Li")])] == [InputError] * 2


def test_a_name_that_is_written_exactly_wins_over_a_similar_one():
    known = [Person("Ann Lee"), Person("Lee Ann")]
    assert find_people([Person("lee ann"), Person("Ann Lee")], known) == known[::-1]
