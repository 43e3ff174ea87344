"""Several weeks of downloads and class lists: whose bot each hand-in becomes."""

import pytest

from arena import InputError, League
from arena.api.entering.register import add_author
from arena.api.folder import LeagueFolder
from arena.courses.hand_in_times import read_time
from tests.bots.packing import zip_of
from tests.courses.test_downloads import read

GRADEBOOK = """Student,ID,SIS User ID
"Quill, Ada",501,s1
"Marsh, Bo",502,s2
"Fenn, Cy",503,s3
"""
UUID = "3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b"


class Course:
    def __init__(self, folder):
        self.folder = folder
        self.league = League(folder)

    def add(self, text):
        (self.folder / "class.csv").write_text(text)
        self.league.authors("class.csv")
        return self.members()

    def members(self):
        return {row.author: sorted(row.members) for row in self.league.authors()}

    def submit(self, *names, texts=None, **options):
        """Enter files that each have other code. Returns each bot's version, or its refusal."""
        files = {name: f"# {name!r}\nprint()\n" for name in names} | (texts or {})
        download = zip_of(self.folder / "week.download", files)
        rows = self.league.submit_from(download, check=False, **options)
        return {row.bot or row.given: row.version or str(row.error) for row in rows}

    def code(self, bot):
        folder = LeagueFolder(self.folder)
        [digest] = [version.digest for version in folder.bots() if version.name == bot]
        return b"".join(dict(folder.copies.contents(digest)).values()).decode()

    def gradescope(self, *hand_ins, **options):
        names = [f"submission_{number}" for number in range(len(hand_ins))]
        metadata = "".join(
            f"{name}:\n  :submitters:\n"
            + "".join(f"  - :name: {one}\n    :sid: s{one}\n" for one in people.split())
            for name, people in zip(names, hand_ins, strict=True)
        )
        files = {
            f"{name}/bot.py": f"# {people}" for name, people in zip(names, hand_ins, strict=True)
        }
        return self.submit(texts=files | {"submission_metadata.yml": metadata}, **options)


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("owls", "foxes"), [("owls", "foxes"), ("team1", "team2"), ("1", "2"), ("team_1", "team_2")]
)
def test_canvas_groups_keep_their_bots_when_a_student_moves(course, listed, owls, foxes):
    if listed:
        course.add(GRADEBOOK)
    course.submit(f"{owls}_501_9001_bot.py", f"{foxes}_503_9002_bot.py")
    week = course.submit(f"{owls}_502_9003_bot.py", f"{foxes}_LATE_501_9004_bot.py")
    assert week == {owls: 2, foxes: 2}
    assert course.submit(f"{foxes}_502_9005_bot.py") == {foxes: 3}
    assert "9003" in course.code(owls)


def test_canvas_list_of_groups_names_them_and_moves_students(course, caplog):
    headings = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    rows = (
        '"Quill, Ada",501,s1,aq,A,{},7,\nBo Marsh,502,s2,bm,A,Night Owls!,7,\nCy Fenn,503,,,A,,,\n'
    )
    course.submit("nightowls_501_9001_bot.py")
    assert course.add(headings + rows.format("Night Owls!")) == {
        "Night Owls!": ["Ada Quill", "Bo Marsh"],
        "Cy Fenn": [],
    }
    assert course.add(headings + rows.format("🦊"))["🦊"] == ["Ada Quill"]
    assert "Ada Quill has left Night Owls!" in caplog.text
    week = course.submit("nightowls_502_9002_a.py", "_501_9003_a.py", "fenncy_503_9004_a.py")
    assert week == {"nightowls": 2, "🦊": 1, "Cy Fenn": 1}


def test_a_gradebook_does_not_give_a_groups_bot_to_the_member_whose_id_it_had(course):
    course.submit("owls_501_9001_bot.py", "fenncy_503_9002_bot.py")
    assert course.add(GRADEBOOK) == {"owls": ["Ada Quill"], "Bo Marsh": [], "Cy Fenn": []}


@pytest.mark.parametrize(
    ("name", "as_group", "as_student"),
    [("owls_502", {"owls": 2}, {"owls 2": 1}), ("foxes_501", {"foxes": 1}, {"owls": 2})],
)
@pytest.mark.parametrize("groups", [True, False])
def test_it_asks_whether_a_canvas_name_is_a_groups(course, name, as_group, as_student, groups):
    course.submit("owls_501_9001_bot.py")
    [refusal] = course.submit(f"{name}_9002_bot.py").values()
    assert "--no-groups" in refusal
    week = course.submit(f"{name}_9002_bot.py", groups=groups)
    assert week == (as_group if groups else as_student)


def test_a_student_who_changes_their_family_name_keeps_their_bot(course, caplog):
    course.add(GRADEBOOK)
    course.submit("quillada_501_9001_bot.py")
    assert course.submit("kingada_501_9002_bot.py") == {"Ada Quill": 2}
    assert "kingada is taken to be Ada Quill" in caplog.text


@pytest.mark.parametrize("suffix", ["py", "rs", "go", "kt", "cs", "hpp"])
def test_canvas_repeats_get_their_names_back(tmp_path, copies, suffix):
    names = [f"9001_util-7.{suffix}", f"9002_util-{UUID}.{suffix}", f"9003_book-{UUID}.txt"]
    files = {f"ada_501_{name}": name[:4] for name in names}
    files |= {"ada_501_9004_2_bot.py": "", "ada_501_9005_bot.py": ""}
    assert read(copies, zip_of(tmp_path / "all.zip", files))["ada", "501"] == {
        f"util.{suffix}": b"9002",
        "book.txt": b"9003",
        "2_bot.py": b"",
        "bot.py": b"",
    }


def moodle(*names):
    return [f"{name}_assignsubmission_file/bot.py" for name in names]


@pytest.mark.parametrize("column", ["Group", "Grade"])
def test_a_moodle_groups_number_is_not_a_students(course, column):
    course.add(
        f"Identifier,Full name,Status,{column}\n"
        "Participant 1,Ada Quill,x,R&D\nParticipant 2,Bo Marsh,x,R&D\nParticipant 3,Cy,x,Foxes\n"
    )
    name = "R&D" if column == "Group" else "Ramp;D"
    assert course.submit(*moodle("Ramp;D_1", "Foxes_2")) == {name: 1, "Foxes": 1}
    assert course.submit(*moodle("Ramp;D_1", "Foxes_2"), groups=True) == {name: 1, "Foxes": 1}
    assert course.submit(*moodle("Ramp;D_1", "Wolves_2")) == {name: 1, "Foxes": 2}
    assert course.submit(*moodle("Ada Quill_1"), groups=False) == {"Ada Quill": 1}


def test_a_number_that_agrees_does_not_vouch_for_another(course):
    course.add("Identifier,Full name,Status\nParticipant 2,Bo Marsh,x\n")
    course.submit(*moodle("Owls_7", "Hawks_8"))
    week = course.submit(*moodle("Owls_7", "Kites_8", "Foxes_2"))
    assert week == {"Owls": 1, "Hawks": 2, "Foxes": 1}


def test_a_folder_may_have_teams_beside_students(course):
    course.add("Name,ID,Team\nAda,1,Rooks\nBo,2,")
    assert course.submit("rooks/bot.py", "bo/bot.py") == {"Rooks": 1, "Bo": 1}
    assert course.submit("W1_Rooks_attempt_2027-03-01-10-11-12_bot.py") == {"Rooks": 2}


@pytest.mark.parametrize(
    ("headings", "word"),
    [
        ("ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe", "Teilnehmer/in"),
        ("Identifiant,Nom complet,Adresse de courriel,Statut,Groupe", "Participant"),
        ("Identificador,Nombre completo,Dirección de correo,Estado,Grupo", "Participante"),
        ("Identificativo,Nome,Indirizzo email,Stato,Gruppo", "Partecipante"),
        ("Identificatie,Volledige naam,E-mailadres,Status,Groep", "Deelnemer"),
    ],
)
def test_a_worksheet_tells_namesakes_apart_in_each_language(course, headings, word):
    for first in (11, 21):
        course.add(
            f"{headings}\n{word}{first},Jo Li,a@x.org,x,\n{word}{first + 1},Jo Li,b@x.org,x,"
        )
        week = course.submit(*moodle(f"Jo Li_{first + 1}"))
    assert week == {"Jo Li 2": 2}
    hidden = word.replace("/", "")
    assert course.submit(*moodle(f"{hidden}_21")) == {"Jo Li": 1}
    assert course.add(f"{headings}\n{word}31,Jo Li,a@x.org,x,Owls")["Owls"] == ["Jo Li"]


@pytest.mark.parametrize(
    ("first", "second"),
    [(*moodle("Participant_11", "Participant_21"),), ("anon_12345_1_a.py", "anon_Zz9Yy_2_a.py")],
)
def test_a_second_anonymous_assignment_is_nobodys_next_version(course, first, second):
    [bot] = course.submit(first)
    assert course.submit(first) == {bot: 1}
    with pytest.raises(InputError, match=f"two bots.*arena retire '?{bot}"):
        course.submit(second)
    course.league.retire(bot)
    assert bot not in course.submit(second)


def test_gradescope_partners_are_members_and_new_partners_are_a_new_author(course, caplog):
    course.add("Name,SID,Email\nAda,sAda,a@x.org\nBo,sBo,b@x.org\nCy,sCy,c@x.org")
    assert course.gradescope("Ada Bo", "Cy") == {"Ada & Bo": 1, "Cy": 1}
    assert course.members() == {"Ada & Bo": ["Ada", "Bo"], "Cy": []}
    assert [(row.author, row.member, row.email) for row in course.league.invite()] == [
        ("Ada & Bo", "Ada", "a@x.org"),
        ("Ada & Bo", "Bo", "b@x.org"),
        ("Cy", "Cy", "c@x.org"),
    ]
    folders = course.league.feedback(course.folder / "feedback")
    assert [folder.name for folder in folders] == ["Ada & Bo", "Cy"]
    assert "Members: Ada, Bo" in (folders[0] / "feedback.txt").read_text()
    assert course.gradescope("Bo Ada") == {"Ada & Bo": 2}
    assert course.gradescope("Ada Cy", "Bo") == {"Ada & Cy": 1, "Bo": 1}
    assert "arena retire 'Ada & Bo'" in caplog.text and "arena retire Cy" in caplog.text


def test_what_members_hand_in_is_their_teams(course):
    course.add("Name,SID,Team\nAda,sAda,Rooks\nBo,sBo,Rooks\nCy,sCy,Pawns")
    assert course.gradescope("Ada Bo", "Cy") == {"Rooks": 1, "Pawns": 1}
    assert course.gradescope("Bo") == {"Rooks": 2}
    assert "different files" in course.gradescope("Ada", "Bo")["Rooks"]
    assert "not in one team" in course.gradescope("Ada Cy")["Ada & Cy"]
    assert course.gradescope("Ada", "Bo", groups=False) == {"Ada": 1, "Bo": 1}


@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_gives_each_student_their_latest_attempt(course, receipts):
    course.add("Last Name\tFirst Name\tUsername\nQuill\tAda\ta_quill\nMarsh\tBo\tbm\n")
    for week in (1, 2):
        files = {}
        for login, day in [("a_quill", 1), ("a_quill", 2), ("bm", 1)]:
            start = f"Week_{week}_{login}_attempt_2027-03-0{day}-10-11-12"
            files[f"{start}_bot{day}.py"] = f"# {login} {week} {day}"
            files[f"{start}.txt"] = f"Name: A B ({login})\n" if receipts else ""
        assert course.submit(texts=files) == {"Ada Quill": week, "Bo Marsh": week}
    assert course.code("Ada Quill").strip() == "# a_quill 2 2"


@pytest.mark.parametrize("between", ["/", " - "])
def test_brightspace_gives_each_student_their_latest_hand_in(course, between):
    course.add(
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n#07,#aq,Quill,Ada,#"
    )
    for week in (1, 2):
        names = [
            f"41-{week} - Ada Quill - Mar 1, 2027 926 PM{between}old.py",
            f"41-{week} - Ada Quill - Mar 1, 2027 1105 PM{between}new.py",
            f"41-{week} - Ada Quill - Mar 2, 2027 100 AM{between}report.pdf",
            f"42-{week} - Jean-Luc Roy - 1 March, 2027 801 PM{between}a - b.py",
            "index.html",
        ]
        assert course.submit(*names) == {"Ada Quill": week, "Jean-Luc Roy": week}
    assert "new.py" in course.code("Ada Quill") and "old.py" not in course.code("Ada Quill")
    assert course.league.authors()[0].id == "07"


def test_a_brightspace_group_is_one_author_whoever_sends_its_work(course):
    week = course.submit(
        "7-1 - Team 1 - Ada Quill - Mar 1, 2027 926 PM/a.py",
        "7-1 - Team 1 - Bo Marsh - Mar 2, 2027 926 PM/b.py",
        "8-1 - Lab 1 - Team 2 - Mar 2, 2027 926 PM/b.py",
    )
    assert week == {"Team 1": 1, "Lab 1 - Team 2": 1} and "Bo Marsh" in course.code("Team 1")


def test_times_are_read_only_if_their_order_is_certain(course):
    texts = [
        "Dec 31, 2026 1159 PM",
        "Jan 1, 2027 1201 AM",
        "1 mei 2027 0926",
        "2027-05-01 9:30 p.m.",
    ]
    times = [read_time(text) for text in texts]
    assert times == sorted(set(times))
    names = [f"4-1 - Ada - {date}.2027 0926/bot.py" for date in ("01.03", "02.01")]
    assert "which hand-in is the latest" in course.submit(*names)["Ada"]


@pytest.mark.parametrize(
    ("name", "id_", "handles", "file"),
    [
        ("owls", "501", ("canvas:501",), "owls_501_9001_bot.py"),
        ("Participant (11)", None, ("moodle:11",), *moodle("Participant_11")),
        ("4-1 - Ada - Mar 1, 2027 926 PM", None, (), "4-2 - Ada - Mar 8, 2027 926 PM/bot.py"),
        ("W1_aq_attempt_2027-03-01-10-11-12_a", None, (), "W2_aq_attempt_2027-03-08-10-11-12_a.py"),
    ],
)
def test_authors_as_format_2_stored_them_are_recognised(course, name, id_, handles, file):
    folder = LeagueFolder(course.folder)
    folder.create()
    with folder.database() as database, database.transaction():
        author = add_author(database, name, id_, handles)
    assert course.submit(file) == {author.bot: 1}


def test_an_old_moodle_group_with_a_hyphen_is_recognised_and_has_members(course):
    course.submit("Red/bot.py")
    copies = dict.fromkeys(moodle("Red-Owls-Ada Quill_1", "Red-Owls-Bo Marsh_2"), "# Owls")
    assert course.submit(texts=copies) == {"Red": 2}
    assert course.members() == {"Red": ["Ada Quill", "Bo Marsh"]}


def test_a_layout_that_is_not_known_is_pointed_out(course, caplog):
    course.submit("ada 2027-03-01/bot.py", "bo 2027-03-02/bot.py")
    assert "layout is not known" in caplog.text


@pytest.mark.parametrize(
    "text",
    [
        'Team,Members\nRooks,"Ada Quill, Bo Marsh"\nPawns,Cy Fenn',
        "Team,Members\nRooks,Ada Quill,Bo Marsh\nPawns,Cy Fenn",
        'Group;Members\nRooks;"Quill, Ada; Marsh, Bo"\nPawns;Cy Fenn <c@x.org>',
        'Name,Members,Room\nRooks,"Ada Quill\nBo Marsh",1\nPawns,Cy Fenn,2',
        "Team name,Member 1,Member 2\nRooks,Ada Quill,Bo Marsh\nPawns,Cy Fenn,",
        "```\nTeam,Members\nRooks,Ada Quill & Bo Marsh\nPawns,Cy Fenn\nTotal,\n```",
        "Group,Full name,Identifier\nRooks,Ada Quill,Participant 1\nRooks,Bo Marsh,Participant 2\n"
        "Pawns,Cy Fenn,Participant 3",
        "Team,Member\nRooks,Ada Quill\nRooks,Bo Marsh\nPawns,Cy Fenn",
        "Name,Team\nAda Quill,Rooks\nCy Fenn,Pawns\nBo Marsh,rooks",
    ],
)
def test_a_list_of_teams_gives_an_author_for_each(course, text):
    for _ in range(2):
        assert course.add(text) == {"Rooks": ["Ada Quill", "Bo Marsh"], "Pawns": ["Cy Fenn"]}


def test_teams_with_the_same_letters_stay_apart(course, caplog):
    course.add("Name,Team\nAda,C++")
    assert course.add("Name,Team\nBo,C#") == {"C++": ["Ada"], "C#": ["Bo"]}
    assert "could be C# or C++" in course.submit("c_501_9001_bot.py")["c"]
    course.add("Name,Team\nAda,Rooks\nBo,Rooks.")
    assert "Rooks and Rooks. are taken for two teams" in caplog.text


def test_a_column_of_groups_may_be_tutorials(course, caplog):
    assert course.add("Name,Group\nAda,Monday\nBo,Monday") == {"Ada": [], "Bo": []}
    assert "change that heading to Team" in caplog.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('Squad,Who\nRooks,"Ada Quill, Bo Marsh"', "row of headings"),
        ("Opiskelija,Numero\nAda Quill,1001", "row of headings"),
        ("Name,Team\nJo Li,Rooks\nJo Li,Pawns", "Jo Li is in Rooks, and also in Pawns"),
    ],
)
def test_a_list_that_is_not_clear_is_refused(course, text, words):
    with pytest.raises(InputError, match=words):
        course.add(text)
