"""Signing up, teams, upload links, and the organiser's ways to let members in and shut them out."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from arena import InputError
from arena.api.entering.authors import find_authors
from arena.courses.people import Person, as_group, partners
from arena.server import membership
from arena.store import links
from arena.store.members import Members
from tests.web.people import (
    CODE,
    PASSWORD,
    bearer,
    made_link,
    open_link,
    post,
    sign_in,
    sign_up,
    signed_up,
    teammate,
    who,
)
from tests.web.servers import SOUND


def members(site):
    return {row.author: row.members for row in site.league.authors() if row.author}


def test_without_a_code_the_site_is_closed(application):
    site = application()
    assert sign_up(site.visitor(), "Ada", code="").status_code == 404
    assert "Sign up" not in site.visitor().get("/join").text
    assert site.league.authors() == []


def test_a_person_signs_up_with_the_code_which_no_page_shows(application):
    site = application(join_code=CODE)
    ada = site.visitor()
    assert sign_up(ada, "Ada", code="otter").status_code == 403
    assert sign_up(ada, " Ada ", code=f" {CODE.upper()}").location == "/me"
    assert who(ada) == ("Ada", "Ada") and members(site) == {"Ada": ("Ada",)}
    for path in ("/", "/join", "/sign-up", "/start", "/start/arena.toml", "/me", "/me/account"):
        assert CODE not in ada.get(path).text
    for file in site.contest.folder.data.glob("league.db*"):
        assert PASSWORD.encode() not in file.read_bytes()
    later = application().visitor()
    assert sign_in(later, "ADA").location == "/me" and who(later) == ("Ada", "Ada")


def test_signing_up_takes_over_nothing_and_refuses_what_is_no_name(application):
    site = application(join_code=CODE)
    (site.league.folder / "class.csv").write_text("name,id\nBo Birch,S123\n")
    site.league.authors("class.csv")
    site.league.submit("sample:random", name="Stray", check=False)
    signed_up(site, "Ada")
    for name in ("ada", "A\u200bda", "bo  birch", "s123", "Stray", "random"):
        assert "is taken" in sign_up(site.visitor(), name).text, name
    for name in ("", "\u200b", "x" * 60, "Ada@2", "house:1"):
        assert "A name has 1 to 59" in sign_up(site.visitor(), name).text, name
    assert members(site) == {"Ada": ("Ada",), "Bo Birch": ()}
    assert who(signed_up(site, "Birch Bo")) == ("Birch Bo", "Birch Bo")


def test_of_several_who_ask_for_one_name_at_once_one_gets_it(application):
    site = application(join_code=CODE)
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda _: sign_up(site.visitor(), "Ada").status_code, range(4))
    assert sorted(answers) == [303, 400, 400, 400]


def test_a_team_shares_a_bot_and_uploads_say_who_sent_them(application, arena):
    site = application(join_code=CODE, team_size=2)
    ada = signed_up(site, "Ada")
    link = made_link(ada, "/me/team-links")
    assert "no place left" in post(ada, "/me/team-links").text
    asked = open_link(site.visitor(), link)
    assert "Join the team of <bdi>Ada</bdi>?" in asked.text
    assert site.visitor().get("/api/me", headers=bearer(link)).status_code == 403
    bo = teammate(site, link, "Bo")
    assert who(bo) == ("Ada", "Bo") and members(site) == {"Ada": ("Ada", "Bo")}
    assert open_link(site.visitor(), link).status_code == 401

    headers = bearer(made_link(bo, "/me/upload-links"))
    bo.post("/api/uploads?filename=bot.py", data=SOUND, headers=headers)
    assert "sent by <bdi>Bo</bdi>" in ada.get("/me").text
    [row] = arena.json("-C", site.league.folder, "authors")
    assert (row["members"], row["waiting"]) == (["Ada", "Bo"], 1)
    assert "Ada, Bo" in arena.read("-C", site.league.folder, "authors")


def test_a_team_never_passes_its_size(application):
    site = application(join_code=CODE, team_size=3)
    ada = signed_up(site, "Ada")
    first, second = [made_link(ada, "/me/team-links") for _ in range(2)]
    site = application(team_size=2)

    def join(link, name):
        form = {"link": link, "name": name, "password": PASSWORD}
        return site.visitor().post("/join", data=form).status_code

    with ThreadPoolExecutor(3) as threads:
        statuses = list(threads.map(join, (first, first, second), ("Bo", "Cy", "Di")))
    assert statuses.count(303) == 1 and len(members(site)["Ada"]) == 2


def test_a_team_link_expires_and_frees_its_place(application, monkeypatch):
    site = application(join_code=CODE, team_size=2)
    ada = signed_up(site, "Ada")
    link = made_link(ada, "/me/team-links")
    monkeypatch.setattr(links, "time", SimpleNamespace(time=lambda: time.time() + 8 * 86400))
    assert open_link(site.visitor(), link).status_code == 401
    assert made_link(ada, "/me/team-links")


def test_only_a_member_without_a_bot_moves_to_a_team(application):
    site = application(team_size=3)
    ada, bo, cy = [site.visitor(name) for name in ("Ada", "Bo", "Cy")]
    link, bos_own = made_link(ada, "/me/team-links"), made_link(bo, "/me/team-links")
    cy.post("/api/uploads?filename=bot.py", data=SOUND, headers=cy.bearer)
    assert "a bot of your own" in post(cy, "/me/team", link=link).text
    assert "in this team already" in post(ada, "/me/team", link=link).text
    assert "Join as <bdi>Bo</bdi>" in open_link(bo, link).text
    assert post(bo, "/me/team", link=link).location == "/me"
    assert who(bo) == ("Ada", "Bo")
    assert open_link(site.visitor(), bos_own).status_code == 401
    # The mail merge does not give Bo a second account.
    rows = [(row.author, row.member) for row in site.league.invite()]
    assert rows == [("Ada", "Ada"), ("Ada", "Bo"), ("Cy", "Cy")]


def test_an_upload_link_only_uploads_and_can_be_revoked(application):
    site = application(join_code=CODE)
    ada, other, program = signed_up(site, "Ada"), signed_up(site, "Bo"), site.visitor()
    link = made_link(ada, "/me/upload-links", label="<CI>")
    page = ada.get("/me/account").text
    assert "&lt;CI&gt;" in page and link not in page
    assert program.get("/api/me", headers=bearer(link)).json["member"] == "Ada"
    assert program.get("/me", headers=bearer(link)).status_code == 403
    assert program.post("/me/upload-links", headers=bearer(link)).status_code == 401
    assert program.post("/join", data={"link": link}).status_code == 401
    revoking = re.search(r"/me/links/\d+/revoke", page)[0]
    assert post(other, revoking).status_code == 404
    assert post(ada, revoking).status_code == 303
    assert program.get("/api/me", headers=bearer(link)).status_code == 401


def test_invite_lets_one_member_back_in_and_leaves_their_team_alone(application):
    site = application(join_code=CODE, team_size=2)
    ada = signed_up(site, "Ada")
    bo = teammate(site, made_link(ada, "/me/team-links"), "Bo")
    upload_link = made_link(bo, "/me/upload-links")
    assert site.league.invite() == []

    [row] = site.league.invite("bo")
    assert (row.author, row.member) == ("Ada", "Bo")
    assert who(bo) is None and who(ada) == ("Ada", "Ada")
    assert bo.get("/api/me", headers=bearer(upload_link)).status_code == 401
    assert sign_in(bo, "Bo").status_code == 401
    bo.post("/join", data={"link": row.link, "password": "a new long phrase"})
    assert [row.member for row in site.league.invite("Ada")] == ["Ada"]
    assert who(bo) == ("Ada", "Bo") and who(ada) is None


def test_revoking_a_member_frees_a_place_and_revoking_an_author_shuts_out_all(application):
    site = application(join_code=CODE, team_size=2)
    ada = signed_up(site, "Ada")
    bo = teammate(site, made_link(ada, "/me/team-links"), "Bo")
    site.league.invite("Bo", revoke=True)
    assert who(bo) is None and sign_in(bo, "Bo").status_code == 401
    cy = teammate(site, made_link(ada, "/me/team-links"), "Cy")
    site.league.invite("Ada", revoke=True)
    assert who(ada) is who(cy) is None and members(site) == {"Ada": ()}


def test_a_request_that_the_organiser_overtakes_sets_no_password(application):
    site = application()
    site.league.invite("Ada")
    with site.contest.folder.database() as database:
        [as_she_was] = Members(database).read()
    site.league.invite("Ada")
    with pytest.raises(InputError, match="has just changed"):
        membership.set_password(site.contest, as_she_was, PASSWORD)


def test_namesakes_get_different_logins(application):
    site = application()
    (site.league.folder / "class.csv").write_text("name,id\nJo Li,1\nJo Li,2\n")
    site.league.authors("class.csv")
    for row in site.league.invite():
        site.visitor().post("/join", data={"link": row.link, "password": f"{PASSWORD} {row.id}"})
    second = site.visitor()
    sign_in(second, "Jo Li 2", f"{PASSWORD} 2")
    assert second.get("/api/me").json["bot"] == "Jo Li 2"


def test_a_name_that_could_mean_two_accounts_is_refused_with_a_name_for_each(application):
    site = application(join_code=CODE, team_size=2)
    ada, cy = signed_up(site, "Ada"), signed_up(site, "Cy")
    bob = teammate(site, made_link(cy, "/me/team-links"), "Bob")
    site.league.submit("sample:random", name="Ada", check=False)
    site.league.rename("Ada", "Bob")
    for name, revoke in (("Bob", False), ("bob", False), ("Bob", True)):
        with pytest.raises(InputError, match=r"(?s)bot:Bob .*Ada.*login:Bob .*Cy"):
            site.league.invite(name, revoke=revoke)
    assert who(ada) and who(bob)
    assert [row.member for row in site.league.invite("login:Bob")] == ["Bob"] and who(ada)
    assert [row.member for row in site.league.invite("bot:Bob")] == ["Ada"]
    with pytest.raises(InputError, match="no 'bot:Nobody'"):
        site.league.invite("bot:Nobody")


def test_a_revoked_member_comes_back_only_to_a_team_with_a_place(application):
    site = application(join_code=CODE, team_size=2)
    ada = signed_up(site, "Ada")
    teammate(site, made_link(ada, "/me/team-links"), "Bo")
    site.league.invite("Bo", revoke=True)
    teammate(site, made_link(ada, "/me/team-links"), "Cy")
    with pytest.raises(InputError, match="no place left"):
        site.league.invite("Bo")
    site.league.invite("login:Ada", revoke=True)
    site.league.invite("Bo")
    assert members(site) == {"Ada": ("Bo", "Cy")}


def test_a_personal_link_expires_unless_it_is_used(application, monkeypatch):
    site = application()
    invited = [row.link for row in site.league.invite("Ada", "Bo", "Cy")]
    site.visitor().post("/join", data={"link": invited[0]})
    site.visitor().get("/api/me", headers=bearer(invited[1]))
    open_link(site.visitor(), invited[2])  # As a mail scanner might.
    monkeypatch.setattr(links, "time", SimpleNamespace(time=lambda: time.time() + 31 * 86400))
    answers = [site.visitor().get("/api/me", headers=bearer(link)) for link in invited]
    assert [answer.status_code for answer in answers] == [200, 200, 401]


CANVAS_FILE = Person("hoppergrace", "7", ("canvas:7",))


@pytest.mark.parametrize(
    ("chosen", "handed_in"),
    [
        ("Hopper Grace", [CANVAS_FILE]),
        ("hoppergrace", [CANVAS_FILE]),
        ("hoppergrace_7_99_bot.py", [CANVAS_FILE]),
        ("Grace Hopper (2)", [Person("Grace Hopper")]),
        ("Grace Hopper (2)", [Person("Grace Hopper (2)")]),
        ("Grace Hopper", [Person("Grace Hopper"), Person("Grace Hopper (2)")]),
        ("Team Rocket", [as_group(Person("teamrocket"))]),
        ("Al Li & Bo Wu", [partners([Person("Al Li"), Person("Bo Wu")])]),
    ],
)
def test_signing_up_under_a_name_alike_catches_nobodys_code(application, chosen, handed_in):
    site = application(join_code=CODE)
    signed_up(site, chosen)
    assert 1 not in [author.number for author in find_authors(site.contest.folder, handed_in)]


def test_a_class_list_finds_one_who_signed_up_by_their_whole_name_and_says_so(
    application, tmp_path, caplog
):
    site = application(join_code=CODE)
    signed_up(site, "Grace Hopper")
    (tmp_path / "class.csv").write_text("name,id\nGrace Hopper,7\n")
    assert [author.id for author in site.league.authors(tmp_path / "class.csv")] == ["7"]
    assert "who signed up under that name" in caplog.text
    assert [author.number for author in find_authors(site.contest.folder, [CANVAS_FILE])] == [1]
