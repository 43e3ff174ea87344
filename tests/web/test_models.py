"""A contest whose bots call language models."""

import pytest

from arena.api.folder import LeagueFolder
from arena.errors import GatewayError
from arena.server import intake
from arena.server.contest import open_contest
from arena.server.intake import Setbacks
from tests.gateway.provider import KEY, KEY_ENV, Provider, Refusal
from tests.gateway.tables import caller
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
