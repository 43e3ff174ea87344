"""What the pages say as a contest goes on: of versions, rivals, renaming and disqualification."""

import html
import io
import re
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.server import intake, rivals, uploads
from tests.scripts import sdk_bot
from tests.web.servers import SOUND

FAULTY = sdk_bot("raise ValueError('no')")
KIND = SOUND.replace("legal[-1]", "legal[0]")


def words(answer):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", answer.text)).split())


def enter(site, name, filename, text):
    (site.league.folder / filename).write_text(text)
    site.league.submit(filename, name=name, check=False)


@pytest.fixture(scope="module")
def played(shared_application):
    """Ada's first version was faulty for two matches. Her second then beat Bo in three."""
    site = shared_application()
    site.league.invite("Ada", "Bo")
    enter(site, "Ada", "first try.py", FAULTY)
    enter(site, "Bo", "bo.py", KIND)
    site.league.resume(matches=2)
    enter(site, "Ada", "better.py", SOUND)
    site.league.resume(matches=3)
    return shared_application


def test_a_bots_page_has_one_versions_figures(played):
    visitor = played().visitor()
    old = words(visitor.get("/bot?name=Ada&version=1")).partition("Versions")[0]
    assert "Ada @1" in old and "Matches 2 2 boards" in old and "Rank" not in old
    assert "Faults 0" not in old
    new = words(visitor.get("/bot?name=Ada")).partition("Versions")[0]
    assert "Ada @2" in new and "Matches 3 3 boards" in new and "Faults 0" in new and "Rank" in new


def test_a_bots_page_has_its_record_against_rivals(played, monkeypatch):
    def record(query):
        """The boards that it won, tied and lost."""
        section = played().visitor().get(f"/bot?{query}").text.partition('id="versus"')[2]
        row = re.search(r"<tbody>(.*?)</tr>", section, re.DOTALL)[1]
        return [int(number) for number in re.findall(r"<td>(\d+)</td>", row)[1:4]]

    meeting = next(row for row in played().league.results().versus() if row.bot == "Ada")
    assert record("name=Ada") == [meeting.wins, meeting.ties, meeting.losses] == [3, 0, 0]
    against_the_first = record("name=Ada&version=1")
    assert sum(against_the_first) == 2
    assert record("name=Bo") == [against_the_first[2], against_the_first[1], 3]
    monkeypatch.setattr(rivals, "MOST_MATCHES", 2)
    assert record("name=Bo") == [0, 0, 2]
    assert "in its latest 2 matches" in played().visitor().get("/bot?name=Bo").text


def test_versions_have_a_file_name_a_date_and_a_mark_of_which_plays(played):
    page = words(played().visitor("Ada").get("/me"))
    date = r"\w{3} \d+ \w{3} \d{4}"
    assert re.search(rf"Version 2 plays (provisional )?better.py , {date}", page)
    assert re.search(rf"Version 1 (provisional )?first try.py , {date}", page)
    assert "only bot" not in page


def test_the_debug_line_works_as_printed(played, arena):
    ada = played().visitor("Ada")
    page = ada.get("/me/versions/1").text
    section = page.partition('<section id="fault-')[2].partition("</section>")[0]
    for path in re.findall(r'href="([^"]+)"', section):
        saved = ada.get(path)
        filename = saved.headers["Content-Disposition"].partition("filename=")[2]
        (arena.folder / filename).write_bytes(saved.data)
    _, *arguments = shlex.split(re.search(r"<pre>(arena debug .*)</pre>", section)[1])
    assert "raised an error again" in arena(*arguments).stdout


def test_a_renamed_bots_old_addresses_lead_to_it(played):
    site = played()
    site.league.rename("Ada", "Countess")
    site.league.rename("Countess", "A & L")
    try:
        for name in ("Ada", "Countess"):
            answer = site.visitor().get(f"/bot?name={name}&version=1")
            assert (answer.status_code, answer.location) == (302, "/bot?name=A+%26+L&version=1")
        site.league.rename("Bo", "Countess")
        assert site.visitor().get("/bot?name=Countess").status_code == 200
        site.league.rename("Countess", "Bo")
        site = played(anonymous=True)
        assert site.visitor().get("/bot?name=Ada").status_code == 404
    finally:
        site.league.rename("A & L", "Ada")


def test_a_disqualified_bot_is_marked_and_wins_no_match(played):
    site = played()
    visitor = site.visitor()
    assert "Match 5 Ada @2 , Bo" in words(visitor.get("/matches"))
    site.league.disqualify("Ada")
    try:
        for path in ("/matches", "/bot?name=Bo"):
            assert "Bo , Ada @2 disqualified" in words(visitor.get(path)), path
        assert re.search("Bo .* Ada @2 disqualified", words(visitor.get("/matches/5")))
        assert "Ada has been disqualified" in words(visitor.get("/matches/5/1"))
        assert "has disqualified Ada" in words(visitor.get("/bot?name=Ada"))
        assert "Head to head" not in visitor.get("/bot?name=Bo").text
        assert " plays " not in words(site.visitor("Ada").get("/me"))
    finally:
        site.league.disqualify("Ada", undo=True)


def test_the_only_author_is_told_why_nothing_plays(application):
    site = application()
    ada, bo = site.visitor("Ada"), site.visitor("Bo")
    enter(site, "Ada", "a.py", SOUND)
    assert "only bot so far" in ada.get("/me").text and "only bot" not in bo.get("/me").text
    for path in ("/", "/matches"):
        assert "Play begins when there are two" in ada.get(path).text
    enter(site, "Bo", "b.py", KIND)
    assert "only bot" not in ada.get("/me").text


def test_a_form_that_is_tapped_twice_makes_one_upload(application):
    site = application(uploads_per_day=3)
    ada = site.visitor("Ada")

    def fields():
        return {
            "token": ada.token,
            "seen": re.search(r'"seen" value="(\d+)"', ada.get("/me").text)[1],
        }

    def upload(form, text=SOUND):
        file = (io.BytesIO(text.encode()), "bot.py")
        return ada.post("/me/uploads", data=form | {"file": file}).location

    form = fields()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(upload, [form] * 3)) == ["/me"] * 3
    assert upload(form, KIND) is None  # Another file is no second tap.
    intake.take_in(site.contest, 1)
    assert upload(form) == "/me"
    assert upload(fields(), KIND) == "/me"
    intake.take_in(site.contest, 2)

    form = fields()
    for _ in range(2):  # The first is the day's last, and is tried before the third tap.
        for _ in range(2):
            assert ada.post("/me/versions/1/go-back", data=form).location == "/me"
        intake.take_in(site.contest, 3)
    assert ada.get("/api/uploads/3").json["version"] == 3
    assert ada.get("/api/uploads/4").status_code == 404
    assert list(uploads.folder_of(site.contest).iterdir()) == []
