"""The site on a phone, and on a computer that others use too, in a real browser."""

from tests.browsers import browser, fits, page, texts  # noqa: F401
from tests.scripts import sdk_bot
from tests.web.people import CODE, PASSWORD
from tests.web.servers import SOUND

PHONE = {"width": 390, "height": 844}
NAMES = [f"Maximiliana Wolfeschlegelsteinhausen of the Morning Class {end}" for end in "AB"]
_CUT_OFF = """[...document.querySelectorAll("main .scroll, main td, main td *, .versions *")]
    .filter((part) => part.scrollWidth > part.clientWidth + 1 && part.clientWidth
        || part.getBoundingClientRect().right > innerWidth
        || getComputedStyle(part).webkitLineClamp !== "none")
    .map((part) => part.outerHTML)"""
_TOO_SMALL = """[...document.querySelectorAll("a, button, summary, input")]
    .filter((target) => target.checkVisibility() && target.getBoundingClientRect().height < 40)
    .map((target) => target.outerHTML)"""


def open_link(tab, link):
    tab.goto(link, wait_until="commit")
    tab.wait_for_selector("h1:has-text('?')")


def test_every_page_fits_a_phone_and_a_thumb(arena, serve, page):  # noqa: F811
    link = arena.league.invite(NAMES[0])[0].link
    faulty = arena.write("a.py", sdk_bot("raise ValueError('no')"))
    sound = arena.write("b.py", SOUND)
    for name in NAMES:
        arena.league.submit(faulty, name=name, check=False)
    server = serve("--join-code", CODE, "--team-size", 2)
    page.set_viewport_size(PHONE)
    page.set_default_timeout(90_000)
    open_link(page, f"{server.url}/join#{link.partition('#')[2]}")
    page.click("#without-password button")
    page.wait_for_selector(".versions dl")
    page.goto(f"{server.url}/matches")
    page.wait_for_selector("text=Match 1")
    for name in NAMES:
        arena.league.submit(sound, name=name, check=False)

    page.goto(server.url)
    page.wait_for_function("() => document.querySelectorAll('td.name small').length === 2")
    assert sorted(texts(page, "td.name a")) == [f"{name}@2" for name in NAMES]
    assert page.locator("td[data-label=Forfeits]").count() == 2
    page.set_viewport_size(PHONE | {"height": 300})
    place = page.evaluate("scrollTo(0, 10000), scrollY")
    lede = page.inner_text(".lede")
    page.wait_for_function("old => document.querySelector('.lede').innerText != old", arg=lede)
    # If notices have gone, the page may now be too short to be scrolled as far as before.
    now, furthest = page.evaluate("[scrollY, document.documentElement.scrollHeight - innerHeight]")
    assert now > place / 2
    assert now > min(place, furthest) - 60  # A notice may have come or gone.

    page.set_viewport_size(PHONE)
    bot = f"/bot?name={NAMES[0]}&version=1"
    own = ("/me", "/me/account", "/me/versions/1")
    for path in ("/", bot, "/matches", "/matches/1", "/start", "/join", "/sign-up", *own):
        page.goto(server.url + path)
        assert fits(page), path
        assert page.evaluate(_CUT_OFF) == page.evaluate(_TOO_SMALL) == [], path


def test_two_people_use_one_browser(arena, serve, page):  # noqa: F811
    server = serve("--join-code", CODE, "--private")
    page.set_default_timeout(90_000)
    page.goto(f"{server.url}/start#limits")
    page.click("main >> text=Sign up")
    for field, text in {"#code": CODE, "#name": "Ada", "#password": PASSWORD}.items():
        page.fill(field, text)
    # The second of two taps would be told that the name is taken.
    page.eval_on_selector("#sign-up button", "button => { button.click(); button.click(); }")
    page.wait_for_url(f"{server.url}/start")

    open_link(page, arena.league.invite("Bo")[0].link)
    assert "#" not in page.url and texts(page, "h1") == ["Sign in as Bo?"]
    assert "Ada is signed in" in page.inner_text("main")
    page.fill("#password", PASSWORD)
    page.click("#with-password button")
    page.wait_for_selector("h1:text-is('Bo'), h1 :text-is('Bo')")
    page.click("#sign-out button")
    page.wait_for_url(f"{server.url}/join")
    assert page.evaluate("localStorage.length") == 0
    page.go_back()
    page.wait_for_selector("#by-password")
    assert "Bo" not in page.inner_text("body")

    page.goto(f"{server.url}/start#limits")
    page.fill("#name", "ada")
    page.fill("#password", PASSWORD)
    page.click("#by-password button")
    page.wait_for_selector("#limits")
    assert page.url == f"{server.url}/start#limits"
    assert all("401" in message for message in page.trouble)
    page.trouble.clear()
