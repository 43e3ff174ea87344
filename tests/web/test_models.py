"""A contest whose bots call language models."""

from contextlib import closing

import pytest

from arena.api.folder import LeagueFolder
from arena.api.setup import open_setup
from arena.errors import GatewayError
from arena.pools.pool import Failure
from arena.referee.match import play_match
from arena.server import intake
from arena.server.contest import open_contest
from arena.server.intake import Setbacks
from arena.server.private_tests.folders import GAUNTLET
from arena.server.private_tests.play import LiveTests
from arena.server.private_tests.preparation import prepare_test
from tests.gateway.provider import KEY, KEY_ENV, Provider, Refusal
from tests.gateway.tables import caller
from tests.pages import readable
from tests.web.test_trials import queue

ADA = caller('ask("My secret plan"); return turn.legal[0]')


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv(KEY_ENV, KEY)
    with Provider(answer=lambda request: "Its private advice") as provider:
        yield provider


def test_the_server_does_not_start_without_its_key(tmp_path, provider, monkeypatch, sandboxed):
    monkeypatch.delenv(KEY_ENV)
    with (
        pytest.raises(GatewayError, match="is not set"),
        open_contest(LeagueFolder(tmp_path), {"gateway": provider.settings()}),
    ):
        pass


def test_an_upload_waits_out_the_provider_and_its_author_sees_its_calls(application, provider):
    gateway = provider.settings(retry_time="0.05s")
    site = application(gateway=gateway)
    state = queue(site, ADA)
    provider.fail = lambda request: Refusal(503)
    with pytest.raises(GatewayError, match="keeps failing"):
        intake.take_in(site.contest, 1, Setbacks(failures=100))
    assert state()["state"] == "trying"
    provider.fail = lambda request: None
    intake.take_in(site.contest, 1)
    assert state()["state"] == "accepted"

    site.league.submit("sample:passive", check=False)
    site.league.resume(matches=1, gateway=gateway)
    assert site.league.tokens_used() == provider.tokens
    ada, stranger = site.visitor("Ada"), site.visitor()
    assert "Calls to models" in ada.get("/me").text
    rows = stranger.get("/api/leaderboard").json
    assert {row["bot"]: row["calls"] for row in rows} == {"Ada": 4, "passive": 0}
    assert "small, large" in stranger.get("/start").text

    assert provider.url not in stranger.get("/start").text + stranger.get("/start/arena.toml").text

    [own] = ada.get("/me/matches/1/1/notes?leg=1").json["seats"]
    assert [(note["after"], note["text"]) for note in own["notes"]] == [
        (move, text) for move in (0, 2) for text in ("[user]\nMy secret plan", "Its private advice")
    ]
    assert site.visitor("Bo").get("/me/matches/1/1/notes?leg=1").json == {"seats": []}
    public = readable(stranger.get("/matches/1/1").text)
    assert "secret plan" not in public and "private advice" not in public


def test_a_test_goes_on_once_the_time_of_a_void_match_is_given_back(application, provider):
    site = application(gateway=provider.settings())
    ada = site.visitor("Ada")
    site.league.submit("sample:passive", check=False)
    site.league.submit("sample:random", name="Ada", check=False)
    ada.post("/api/tests?filename=bot.py", data=ADA, headers=ada.bearer)
    prepare_test(site.contest, 1)
    folder = site.contest.folder
    with (
        folder.database() as database,
        open_setup(folder, site.contest.settings) as setup,
        closing(LiveTests(site.contest, database, setup.scratch)) as tests,
    ):
        tests.follow_the_league()
        [test] = tests.by_author().values()
        first_round = [tests.next_match(test)[0] for _ in range(2)]
        test.seconds = site.contest.settings.test_time
        tests.store(test, first_round[0], Failure("The provider is down."))
        assert tests.next_match(test) is None
        test.seconds = 0
        tests.store(test, first_round[1], Failure("The provider is down."))
        assert not test.is_over()


def test_a_private_test_keeps_no_rivals_prompts(application, provider):
    site = application(gateway=provider.settings())
    ada = site.visitor("Ada")
    rival = site.league.folder / "rival.py"
    rival.write_text(ADA.replace("My secret", "The rival's"))
    site.league.submit(rival, check=False)
    site.league.submit("sample:random", name="Ada", check=False)
    ada.post("/api/tests?filename=bot.py", data=ADA, headers=ada.bearer)
    prepare_test(site.contest, 1)
    folder = site.contest.folder
    with folder.database() as database, open_setup(folder, site.contest.settings) as setup:
        with closing(LiveTests(site.contest, database, setup.scratch)) as tests:
            tests.follow_the_league()
            [test] = tests.by_author().values()
            pairing, spec = tests.next_match(test)
            tests.store(test, pairing, play_match(spec, setup.host([])))
        with test.league.tournament(GAUNTLET) as stored:
            own, rivals = (stored.calls.read(entrant, 0, 0)[0].calls for entrant in pairing.table)
            assert stored.calls.models() == ("small", "large")  # Its fault files need them.
    assert "My secret plan" in own[0].request
    assert [(call.request, call.reply) for call in rivals] == [("", "")] * 2
    assert site.league.tokens_used() == provider.tokens
