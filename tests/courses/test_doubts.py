"""Lists and downloads that could merge two people, or give one two bots."""

import pytest

from arena import InputError
from tests.courses.test_people import read
from tests.courses.test_weeks import GRADEBOOK, Course, moodle


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def test_blackboard_namesakes_in_different_weeks_are_two_people(course, caplog):
    for week, login, bots in [(1, 1, {"Jo Li": 1}), (2, 2, {"Jo Li 2": 1}), (3, 1, {"Jo Li": 2})]:
        start = f"W{week}_jli{login}_attempt_2027-03-01-10-11-12"
        receipt = {f"{start}.txt": f"Name: Jo Li (jli{login})\n"}
        assert course.submit(f"{start}_bot.py", texts=receipt) == bots
    assert caplog.text.count("a second person of that name") == 1


@pytest.mark.parametrize(
    ("second", "people", "words"),
    [("b@x.org", 2, "a second person"), ("b@home.org", 1, "address is another")],
)
def test_two_addresses_at_one_domain_are_two_people(course, caplog, second, people, words):
    course.add("Name,Email\nJo Li,a@x.org")
    course.add(f"Name,Email\nJo Li,{second}")
    assert len(course.league.authors()) == people and words in caplog.text


def test_a_student_with_the_same_id_may_change_their_login(course):
    course.add("Name,ID,Login\nJo Li,1,jli")
    course.add("Name,ID,Login\nJo Li,1,jo")
    assert len(course.league.authors()) == 1


@pytest.mark.parametrize("heading", ["Partners", "Partner 1", "Members", "Team members"])
def test_a_students_partners_are_not_taken_for_the_student(tmp_path, caplog, heading):
    people = read(tmp_path, f"Name,ID,{heading}\nAda Quill,1,Bo Marsh\nBo Marsh,2,Ada Quill")
    assert [(one.name, one.id) for one in people] == [("Ada Quill", "1"), ("Bo Marsh", "2")]
    assert f"left out: {heading}." in caplog.text


def test_partners_beside_a_team_and_a_name_are_left_out(course):
    assert course.add("Name,Team,Partners\nAda,Rooks,Bo\nCy,Pawns,") == {
        "Rooks": ["Ada"],
        "Pawns": ["Cy"],
    }


def test_it_asks_whether_a_name_beside_members_is_a_teams(course):
    with pytest.raises(InputError, match="could be a student or a team"):
        course.add("Name,Members\nAda,Bo\nBo,Ada")
    assert course.add("Student,Members\nAda,Bo\nBo,Ada") == {"Ada": [], "Bo": []}


def test_only_a_list_with_teams_takes_a_student_out_of_theirs(course):
    course.add("Name,Email,Team\nAda,a@x.org,Rooks\nBo,b@x.org,Rooks")
    assert course.add("Name,Email\nAda,a@x.org") == {"Rooks": ["Ada", "Bo"]}
    assert course.add("Name,Email,Team\nAda,a@x.org,")["Rooks"] == ["Bo"]


@pytest.mark.parametrize("listed", [GRADEBOOK, "Name,Email\nCy Fenn,c@x.org", None])
def test_a_canvas_student_in_no_group_keeps_one_bot(course, listed):
    course.submit("owls_501_9001_bot.py", "fenncy_503_9002_bot.py", groups=True)
    if listed:
        assert "fenncy" not in course.add(listed)
        week = course.submit("owls_501_9003_bot.py", "fenncy_503_9004_bot.py", groups=True)
        assert week == {"owls": 2, "fenncy": 2}
    else:
        assert course.submit("fenncy_503_9004_bot.py", groups=False) == {"fenncy": 2}


def test_a_listed_student_without_a_canvas_id_is_no_group(course):
    course.add("Name,Email\nCy Fenn,c@x.org")
    week = course.submit("owls_501_9001_bot.py", "fenncy_503_9002_bot.py", groups=True)
    assert week == {"owls": 1, "Cy Fenn": 1}


@pytest.mark.parametrize(
    ("first", "sheet", "second"),
    [
        ("anon_a1B2c_9001_bot.py", None, "quillada_501_9002_bot.py"),
        (*moodle("Participant_11"), None, *moodle("Ada Quill_21")),
        (*moodle("Participant_11"), "Participant 21,x", *moodle("Participant_21")),
    ],
)
def test_anonymous_bots_are_retired_before_their_authors_get_others(course, first, sheet, second):
    [bot] = course.submit(first)
    if sheet:
        course.add(f"Identifier,Status\n{sheet}")
    with pytest.raises(InputError, match=f"two bots.*arena retire '?{bot}"):
        course.submit(second)
    course.league.retire(bot)
    assert list(course.submit(second).values()) == [1]


def test_a_name_that_is_revealed_lasts_into_the_next_assignment(course):
    [bot] = course.submit(*moodle("Participant_11"))
    assert course.submit(*moodle("Ada Quill_11")) == {bot: 2}
    assert course.submit(*moodle("Ada Quill_21")) == {bot: 3}


def test_an_anonymous_worksheet_does_not_silence_the_warning(course, caplog):
    course.submit(*moodle("Ada Quill_11"))
    course.add("Identifier,Status\nParticipant 21,x")
    course.submit(*moodle("Participant_21"))
    assert "gets a second" in caplog.text


@pytest.mark.parametrize(
    "name",
    [
        "41-1 - Anonymous User 1 - Mar 1, 2027 926 PM/bot.py",
        "W1_Anonymous Student 1_attempt_2027-03-01-10-11-12_bot.py",
    ],
)
def test_other_systems_anonymous_downloads_are_pointed_out(course, caplog, name):
    course.submit(name)
    assert "seems to be anonymous" in caplog.text


@pytest.mark.parametrize(("first", "second"), [("hackers", "coders"), ("quillada", "kingada")])
@pytest.mark.parametrize("groups", [True, False])
def test_a_shared_ending_is_no_proof_of_a_change_of_name(course, first, second, groups):
    course.submit(f"{first}_501_9001_bot.py")
    name = f"{second}_501_9002_bot.py"
    assert "--no-groups" in course.submit(name)[second]
    assert course.submit(name, groups=groups) == ({second: 1} if groups else {first: 2})


def test_a_group_whose_name_begins_like_a_given_name_is_asked_about(course):
    course.add(GRADEBOOK)
    assert "--no-groups" in course.submit("adapters_501_9001_bot.py")["adapters"]


@pytest.mark.parametrize(
    "layout",
    ["{name}_12_assignsubmission_file/bot.py", "41-{week} - {name} - Mar 1, 2027 926 PM/bot.py"],
)
def test_a_number_beside_a_new_name_is_matched_or_asked_about(course, caplog, layout):
    course.submit(layout.format(name="Ada Quill", week=1))
    assert course.submit(layout.format(name="Ada King", week=2)) == {"Ada Quill": 2}
    assert "Ada King is taken to be Ada Quill" in caplog.text
    unlike = layout.format(name="Eve Stone", week=3)
    assert "has the number of Ada Quill" in course.submit(unlike)["Eve Stone"]
    assert course.submit(unlike, groups=False) == {"Ada Quill": 3}
    assert course.submit(*moodle("Ada King_22")) == {"Ada Quill": 4}


@pytest.mark.parametrize("identifier", ["Student 12", "参与者12"])
def test_a_worksheet_may_have_another_word_for_participant(tmp_path, identifier):
    [ada] = read(tmp_path, f"Identifier,Full name\n{identifier},Ada Quill")
    assert (ada.name, ada.id, ada.handles) == ("Ada Quill", None, ("moodle:12",))


def test_brazilian_headings_are_known(tmp_path):
    people = read(
        tmp_path, "Nome,Sobrenome,Endereço de email\nAna,Silva,a@x.org\nAna,Costa,b@x.org"
    )
    assert [(one.name, *one.handles) for one in people] == [
        ("Ana Silva", "email:a@x.org"),
        ("Ana Costa", "email:b@x.org"),
    ]


def test_rows_that_differ_do_not_become_one_person(tmp_path):
    with pytest.raises(InputError, match="Lines 2 and 3 differ, but both give only Ana"):
        read(tmp_path, "Name,Sukunimi\nAna,Silva\nAna,Costa")
    assert len(read(tmp_path, "Name,Room\nAna,1\nAna,1")) == 1
    assert len(read(tmp_path, "Name,ID,Room\nAna,7,1\nAna,7,2")) == 1


def test_the_columns_that_are_left_out_are_named_briefly(tmp_path, caplog):
    read(tmp_path, "Name,Email,Squad,Empty\nAda,a@x.org,Rooks,")
    assert "left out: Squad." in caplog.text
    read(
        tmp_path, "Name," + ",".join(f"Quiz {number}" for number in range(30)) + "\nAda" + ",9" * 30
    )
    assert "Quiz 3 and 26 more." in caplog.text
