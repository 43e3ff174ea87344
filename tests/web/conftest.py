import re
from contextlib import ExitStack

import pytest

from arena import League
from arena.api.folder import LeagueFolder
from arena.server import uploads
from arena.server.contest import open_contest
from arena.server.site import Site
from arena.server.supervisor import Supervisor
from arena.web.app import make_app
from arena.web.context import Served
from tests.web.servers import SETTINGS, Server


class Application:
    """The site in this process. Nothing is tried or played unless a test does it."""

    def __init__(self, stack, folder, anonymous=False, private=False, closes=None, **settings):
        self.league = League(folder)
        self.contest = stack.enter_context(open_contest(LeagueFolder(folder), settings, closes))
        uploads.remove_strays(self.contest)
        site = Site(self.contest, stack.enter_context(self.contest.folder.database()), anonymous)
        stack.callback(site.close)
        self.app = make_app(Served(site, Supervisor(self.contest), "http://localhost", private))

    def visitor(self, name=None):
        """A client of the site. With a name, it is invited and signed in as that author."""
        client = self.app.test_client()
        if name:
            client.link = self.league.invite(name)[0].link
            page = client.post("/join", data={"link": client.link}, follow_redirects=True)
            client.token = re.search(r'name="token" value="(\w+)"', page.text)[1]
            client.bearer = {"Authorization": f"Bearer {client.link.partition('#')[2]}"}
        return client


def applications(folder):
    """Yield a function that starts the site in that league, and ends the one started before."""
    folder.mkdir(exist_ok=True)
    (folder / "arena.toml").write_text(SETTINGS)
    with ExitStack() as stack:

        def start(**options):
            stack.close()  # As at a restart.
            return Application(stack, folder, **options)

        yield start


@pytest.fixture
def application(tmp_path, sandboxed):
    yield from applications(tmp_path / "league")


@pytest.fixture(scope="module")
def shared_application(tmp_path_factory, sandboxed):
    yield from applications(tmp_path_factory.mktemp("league"))


@pytest.fixture
def serve(arena, sandboxed):
    """Starts the real command in the league of `arena`."""
    arena.write("arena.toml", SETTINGS)
    servers = []

    def start(*flags, module="arena"):
        servers.append(Server(arena.folder, *flags, environment=arena.environment, module=module))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
        assert "Traceback" not in server.log()
