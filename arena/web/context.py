"""What every request can reach: the site, its options, and the way to render a page."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

from flask import current_app, request, url_for
from jinja2 import PackageLoader

from arena.reports.html import templating
from arena.server import passwords
from arena.server.closing_time import show_moment
from arena.server.site import Site
from arena.server.supervisor import Supervisor
from arena.server.tournament_reader import StateOfPlay

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none';"
    " form-action 'self'"
)
"""The pages' Content-Security-Policy, but for who may put them in a frame."""

_TEMPLATES = templating.environment(PackageLoader("arena.web"))
_TEMPLATES.auto_reload = False
_TEMPLATES.filters["show_moment"] = show_moment
_TEMPLATES.globals.update(url_for=url_for, shortest_password=passwords.SHORTEST)


@dataclass(frozen=True)
class Served:
    """The contest that this application serves, and how."""

    site: Site
    supervisor: Supervisor
    url: str
    """The site's address, as its readers see it."""
    private: bool


def served() -> Served:
    """What the application of the current request serves."""
    return cast(Served, current_app.extensions["arena"])


def is_https() -> bool:
    """Whether readers reach the site over https, which is a proxy's work."""
    return request.is_secure or served().url.startswith("https:")


@dataclass(frozen=True)
class _SiteLinks(templating.PageLinks):
    """The site's addresses, for the templates that it shares with the report."""

    bots: Collection[str]

    def asset(self, path: str) -> str:
        return url_for("assets.static", filename=path)

    def bot(self, name: str) -> str | None:
        # The name goes in the query and not in the path, since it may be ".." or hold a slash.
        return url_for("public.bot", name=name) if name in self.bots else None

    def replay(self, match: int, board: int) -> str | None:
        return url_for("replays.replay", match=match, board=board)

    def kaggle_viewer(self) -> str:
        return url_for("replays.kaggle_viewer")


def render(template: str, bots: Collection[str] = (), **values: Any) -> str:
    """Render a page of the site. The names in `bots` become links to those bots' pages."""
    serving = served()
    status = values.setdefault("status", serving.site.overview.status)
    is_ladder = status.tournament == serving.site.ladder.number
    return _TEMPLATES.get_template(template).render(
        links=_SiteLinks(bots),
        contest=serving.site.contest,
        ladder=serving.site.overview.status,
        ladder_waits=is_ladder and serving.supervisor.is_waiting,
        has_other_tournaments=serving.site.has_other_tournaments,
        stopped_at=serving.supervisor.stopped_at if is_ladder else None,
        **values,
    )


def render_with_state(template: str, state: StateOfPlay, **values: Any) -> str:
    """Render a page that shows the contest as it stands, with links to the ranked bots."""
    return render(template, state.ranked_bots, status=state.status, state_of_play=state, **values)
