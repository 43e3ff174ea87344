"""Personal links, and signing in by them."""

import csv
import io

import pytest

from arena import InputError, League
from arena.api.entering.authors import find_authors
from arena.api.folder import LeagueFolder
from arena.courses.people import Person


def works(site, link):
    return site.visitor().post("/join", data={"link": link}).status_code == 303


def test_a_link_has_a_long_secret_that_is_not_stored(arena):
    [row] = arena.json("invite", "Ada Lovelace", "--url", "https://example.org/arena/")
    address, _, secret = row["link"].partition("#")
    assert (row["author"], address) == ("Ada Lovelace", "https://example.org/arena/join")
    assert len(bytes.fromhex(secret)) >= 16
    for file in (arena.folder / ".arena").glob("league.db*"):
        assert secret.encode() not in file.read_bytes()
        assert bytes.fromhex(secret) not in file.read_bytes()


def test_the_csv_suits_a_mail_merge(arena):
    arena.league.authors(arena.write("class.csv", "name,id,email\n=Ada,7,ada@example.org\nBo,8,\n"))
    rows = list(csv.DictReader(io.StringIO(arena.read("invite", "--format", "csv"))))
    assert [(row["author"], row["email"]) for row in rows] == [
        ("'=Ada", "ada@example.org"),
        ("Bo", ""),
    ]
    assert len({row["link"] for row in rows}) == 2
    assert [invitation.author for invitation in arena.league.invite("8", "bo", "Bo")] == ["Bo"]


def test_only_naming_an_author_replaces_their_link(application):
    site = application()
    ada, first = site.visitor("Ada"), site.league.invite()[0].link
    assert works(site, first) and works(site, ada.link) and ada.get("/me").status_code == 200
    second = site.league.invite("Ada")[0].link
    assert works(site, second) and not works(site, first) and not works(site, ada.link)
    assert ada.get("/me").status_code == 401


def test_revoking_signs_out_at_once_and_lasts(application):
    site = application()
    ada, bo = site.visitor("Ada"), site.visitor("Bo")
    assert site.league.invite("Ada", revoke=True)[0].link is None
    assert ada.get("/me").status_code == ada.get("/api/me", headers=ada.bearer).status_code == 401
    assert bo.get("/me").status_code == 200
    assert [invitation.author for invitation in site.league.invite()] == ["Bo"]
    assert works(site, site.league.invite("Ada")[0].link)
    assert ada.get("/me").status_code == 401


@pytest.mark.parametrize(
    ("names", "options", "said"),
    [
        ((), {}, "no authors yet"),
        ((), {"revoke": True}, "Name the authors"),
        (("Ada",), {"revoke": True}, "no author 'Ada'"),
        ((" ",), {}, "1 to 200 characters"),
        (("Ada",), {"url": "example.org"}, "--url"),
        (("Ada",), {"url": "https://example.org/?a"}, "--url"),
        (("Ada",), {"url": "https://example.org:x"}, "--url"),
    ],
)
def test_a_wrong_invitation_changes_nothing(tmp_path, names, options, said):
    with pytest.raises(InputError, match=said):
        League(tmp_path).invite(*names, **options)
    assert list(tmp_path.iterdir()) == []


def test_guessing_is_slowed_but_locks_nobody_out(application):
    site = application(sign_ins_per_minute=2)
    link, guesser = site.league.invite("Ada")[0].link, site.visitor()
    guesses = [guesser.post("/join", data={"link": link[:-1]}) for _ in range(3)]
    guesses.append(guesser.get("/api/me", headers={"Authorization": "Bearer 00"}))
    assert [guess.status_code for guess in guesses] == [401, 401, 429, 429]
    assert guesses[2].headers["Retry-After"] == "60"
    assert link.partition("#")[2][:-1] not in guesses[0].text
    assert works(site, link)


def test_the_cookie_is_guarded_and_outlasts_a_restart(application):
    site = application()
    link, ada = site.league.invite("Ada")[0].link, site.visitor()
    cookie = ada.post("/join", data={"link": link}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    assert link.partition("#")[2] not in cookie
    secure = site.visitor().post("https://localhost/join", data={"link": link})
    assert "Secure" in secure.headers["Set-Cookie"]
    later = application().app.test_client(use_cookies=False)
    assert later.get("/me", headers={"Cookie": cookie.partition(";")[0]}).status_code == 200


ALIKE = [
    ("Li Wei", "Wei Li"),
    ("René Roy", "Rene Roy"),
    ("Jo Li", "Jo Li (2)"),
    ("Ann-Li", "AnnLi"),
]


@pytest.mark.parametrize(("first", "second"), ALIKE)
def test_a_name_that_is_only_alike_is_another_author(tmp_path, first, second):
    league = League(tmp_path)
    league.invite(first)
    with pytest.raises(InputError, match="no author"):
        league.invite(second, revoke=True)
    assert league.invite(second)[0].author == second
    assert len(league.authors()) == 2


def test_an_account_is_found_by_its_id_or_e_mail_but_not_by_part_of_one(arena):
    arena.league.authors(arena.write("class.csv", "name,id,email\nLi Wei,S7,wei@example.org\n"))
    rows = arena.league.invite("s7", "Wei@example.org", "li wei", "wei")
    assert [row.author for row in rows] == ["Li Wei", "wei"]


def test_a_class_list_or_a_download_does_not_take_an_account_for_a_name_alike(arena):
    arena.league.invite("Li Wei", "Ann Lee", "Ada Lovelace")
    arena.league.authors(arena.write("class.csv", "name,email\nWei Li,wei@example.org\n"))
    assert {row.author: row.email for row in arena.league.invite()}["Li Wei"] is None
    people = [Person("Lee Ann"), Person("lovelaceada")]
    found = find_authors(LeagueFolder(arena.folder), people)
    assert [author.name for author in found] == ["Lee Ann", "Ada Lovelace"]


def test_a_bots_name_is_found_whatever_its_capitals(arena):
    arena.league.invite("Ada")
    for name in ("Ada", "No Author"):
        arena.league.submit(arena.write("bot.py", "print()"), name=name, check=False)
    arena.league.rename("Ada", "Team Rocket")
    arena.league.invite("team rocket", "no author")
    assert {(row.author, row.bot) for row in arena.league.authors()} == {
        ("Ada", "Team Rocket"),
        ("No Author", "No Author"),
    }
