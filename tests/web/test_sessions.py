"""Sessions, passwords, and the limits on guessing."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from zxcvbn.frequency_lists import FREQUENCY_LISTS

from arena import InputError
from arena.server import passwords, sessions
from arena.server.attempts import Attempts, TooManyAttemptsError
from tests.web.people import (
    CODE,
    PASSWORD,
    bearer,
    open_link,
    post,
    sign_in,
    sign_up,
    signed_up,
    token,
    who,
)

HOUR = 3600


def cookie_of(answer):
    return {"Cookie": answer.headers["Set-Cookie"].partition(";")[0]}


def works(site, cookie, **headers):
    client = site.app.test_client(use_cookies=False)
    return client.get("/me", headers=cookie | headers).status_code == 200


@pytest.fixture
def clock(monkeypatch):
    """The sessions' clock, which is `clock.ahead` seconds fast."""
    clock = SimpleNamespace(ahead=0, time=lambda: time.time() + clock.ahead)
    monkeypatch.setattr(sessions, "time", clock)
    return clock


def test_a_copy_of_the_cookie_is_dead_after_signing_out_or_in_again(application):
    site = application()
    link, ada = site.league.invite("Ada")[0].link, site.visitor()
    elsewhere = cookie_of(site.visitor().post("/join", data={"link": link}))
    first, second = [cookie_of(ada.post("/join", data={"link": link})) for _ in range(2)]
    assert not works(site, first) and works(site, second)
    post(ada, "/me/sign-out")
    site = application()
    assert not works(site, second) and works(site, elsewhere)
    for file in site.contest.folder.data.glob("league.db*"):
        assert elsewhere["Cookie"].partition("=")[2].encode() not in file.read_bytes()


def test_a_session_ends_when_idle_even_if_its_page_refreshes_itself(application, clock):
    site = application(session_idle="1h")
    link = site.league.invite("Ada")[0].link
    used, left = [cookie_of(site.visitor().post("/join", data={"link": link})) for _ in range(2)]
    clock.ahead = 0.9 * HOUR
    site.app.test_client(use_cookies=False).get("/", headers=used)
    assert works(site, left, **{"Arena-Refresh": "1"})
    clock.ahead = 1.1 * HOUR
    assert works(site, used) and not works(site, left)


def test_a_session_in_use_ends_after_30_days(application, clock):
    site = application(session_idle=7 * 24 * HOUR)
    ada, signed_in = site.visitor("Ada"), []
    for day in (6, 12, 18, 24, 29, 31):
        clock.ahead = day * 24 * HOUR
        signed_in.append(who(ada) is not None)
    assert signed_in == [True] * 5 + [False]


def test_opening_a_link_only_asks(application):
    site = application()
    link, browser = site.league.invite("Ada")[0].link, site.visitor()
    page = open_link(browser, link).text
    assert "Sign in as <bdi>Ada</bdi>?" in page and "shared computer" in page
    assert who(browser) is None


def test_no_way_in_replaces_anothers_session_silently(application):
    site = application(join_code=CODE)
    signed_up(site, "Cy")
    ways_in = {
        "Ada": ("/join", {"link": site.league.invite("Ada")[0].link}),
        "Cy": ("/sign-in", {"name": "Cy", "password": PASSWORD}),
        "Di": ("/sign-up", {"code": CODE, "name": "Di", "password": PASSWORD}),
    }
    for name, (path, form) in ways_in.items():
        bo = site.visitor("Bo")
        asked = bo.post(path, data=form)
        assert asked.status_code == 409 and "<bdi>Bo</bdi></b> is signed in" in asked.text
        assert f'name="replace" value="{bo.token}"' in asked.text and who(bo) == ("Bo", "Bo")
        bo.post(path, data=form | {"replace": bo.token})
        assert who(bo) == (name, name) and token(bo) != bo.token


@pytest.mark.parametrize("where", ["at the link", "on the page"])
def test_setting_a_password_ends_the_links_and_other_sessions(application, where):
    site = application()
    ada, elsewhere = site.visitor("Ada"), site.visitor()
    further = site.league.invite()[0].link
    elsewhere.post("/join", data={"link": further})
    path = "/join" if where == "at the link" else "/me/password"
    assert "too common" in post(ada, path, link=ada.link, password="password1").text
    assert who(elsewhere)
    assert post(ada, path, link=ada.link, password=PASSWORD).status_code == 303
    assert who(ada) and not who(elsewhere)
    for link in (ada.link, further):
        assert elsewhere.post("/join", data={"link": link}).status_code == 401
        assert elsewhere.get("/api/me", headers=bearer(link)).status_code == 401
    assert sign_in(elsewhere, "Ada").status_code == 303


def test_a_change_needs_the_current_password_and_the_new_is_taken_as_typed(application):
    site = application(join_code=CODE)
    ada, new = signed_up(site, "Ada"), " Ünï\0code " + "of any length " * 20
    assert post(ada, "/me/password", password=new).status_code == 403
    assert post(ada, "/me/password", current=PASSWORD, password=new).status_code == 303
    for wrong in (PASSWORD, new.strip(), new.lower(), new[:72]):
        assert sign_in(site.visitor(), "Ada", wrong).status_code == 401
    assert sign_in(site.visitor(), "Ada", new).status_code == 303


def test_the_commonest_passwords_are_refused():
    common = [word for word in FREQUENCY_LISTS["passwords"] if len(word) >= 8][:3000]
    assert len(common) == 3000
    for password in (*common, "12345678", "Lovelace1", "x7#kQ9!", "x" * 1001):
        with pytest.raises(InputError):
            passwords.hash_new(password, ["Lovelace"])
    assert passwords.hash_new("qzjvkwxm", []).startswith("$argon2id$")


def test_guesses_are_counted_before_they_are_checked(application, monkeypatch):
    site = application(join_code=CODE, sign_ins_per_minute=3)
    signed_up(site, "Ada")
    checked = []
    monkeypatch.setattr(passwords, "matches", lambda password, _: checked.append(password))

    def guess(number):
        form = {"name": "Ada" + " " * number, "password": f"guess {number}"}
        return site.visitor().post("/sign-in", data=form).status_code

    with ThreadPoolExecutor(8) as threads:
        assert sorted(threads.map(guess, range(12))) == [401] * 3 + [429] * 9
    right = sign_in(site.visitor(), "Ada")
    assert (right.status_code, right.headers["Retry-After"], len(checked)) == (429, "60", 3)


def test_a_guessers_address_runs_out_first_and_many_addresses_are_bounded_too(application):
    site = application(join_code=CODE, sign_ins_per_minute=2)
    signed_up(site, "Ada")

    def status(address, password="a guess"):
        form, sender = {"name": "Ada", "password": password}, {"REMOTE_ADDR": f"192.0.2.{address}"}
        return site.visitor().post("/sign-in", data=form, environ_base=sender).status_code

    assert [status(address=1) for _ in range(20)] == [401] * 2 + [429] * 18
    assert status(address=2, password=PASSWORD) == 303
    assert status(address=1) == 429
    assert [status(address) for address in range(10, 22)] == [401] * 10 + [429] * 2


def test_a_student_who_guesses_locks_out_neither_a_classmate_nor_a_known_browser(application):
    site = application(join_code=CODE, sign_ins_per_minute=2)
    ada, _, guesser = [signed_up(site, name) for name in ("Ada", "Bo", "Cy")]
    for client in (ada, guesser):
        post(client, "/me/sign-out")
    for name in ("Ada", "Nobody"):
        statuses = [sign_in(guesser, name, "a guess").status_code for _ in range(3)]
        assert statuses == [401, 401, 429]
    assert [sign_in(site.visitor(), "Bo").status_code for _ in range(3)] == [303] * 3
    assert sign_in(ada, "Ada").status_code == 303
    assert sign_in(guesser, "Ada").status_code == 429


@pytest.mark.parametrize(("code", "status"), [(CODE, 303), ("spring", 429)])
def test_wrong_codes_shut_an_address_out_only_if_the_code_could_be_guessed(
    application, code, status
):
    site = application(join_code=code, sign_ins_per_minute=1)
    for name in ("Bo", "Cy", "Di", "Eva"):  # Right codes are not counted.
        assert sign_up(site.visitor(), name, code=code).status_code == 303
    guesses = [sign_up(site.visitor(), "Ada", code="no").status_code for _ in range(4)]
    assert guesses == [403, 403, 403, 429]
    assert sign_up(site.visitor(), "Ada", code=code).status_code == status


def test_an_ipv6_network_counts_as_one_address():
    attempts = Attempts(per_minute=1)
    for address in ("2001:db8::1", "2001:db8:1::1", "192.0.2.1"):
        attempts.count_wrong_link(address)
    for address in ("2001:db8::2", "::ffff:192.0.2.1"):
        with pytest.raises(TooManyAttemptsError):
            attempts.count_wrong_link(address)


def test_over_https_cookies_have_a_prefix_and_every_answer_insists_on_https(application):
    site = application(join_code=CODE)
    form, client = {"code": CODE, "name": "Ada", "password": PASSWORD}, site.visitor()
    cookies = client.post("https://localhost/sign-up", data=form).headers.getlist("Set-Cookie")
    assert len(cookies) == 2
    for cookie in cookies:
        assert cookie.startswith("__Host-")
        assert {"Secure", "HttpOnly", "Path=/"} <= set(cookie.split("; "))
    for path in ("/", "/me", "/nowhere", "/api/x", "/static/live.js"):
        answer = client.get(f"https://localhost{path}", buffered=True)
        assert answer.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "Strict-Transport-Security" not in client.get("/").headers


def test_signing_in_leads_to_the_page_that_was_asked_for(application):
    site = application(private=True, join_code=CODE)
    asked = "/bot?name=Ada+L%C3%B6w&version=2"
    ways_in = [
        lambda client: client.post("/join", data={"link": site.league.invite("Ada")[0].link}),
        lambda client: sign_up(client, "Bo"),
        lambda client: sign_in(client, "Bo"),
    ]
    for way_in in ways_in:
        client = site.visitor()
        assert f'name="next" value="{asked.replace("&", "&amp;")}"' in client.get(asked).text
        assert way_in(client).location == asked
    assert client.get("/").headers["Cache-Control"] == "no-store"
    assert sign_in(client, "Bo").location == "/me"
    assert sign_in(client, "Bo", next="/matches/1/1#move=3").location == "/matches/1/1#move=3"
    for elsewhere in ("//example.org", "https://example.org", "/\\example.org", "/\t/example.org"):
        assert sign_in(client, "Bo", next=elsewhere).location == "/me"
