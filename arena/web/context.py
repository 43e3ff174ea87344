"""What every request can reach: the site, its options, and the way to render a page."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, cast

from flask import current_app, url_for
from jinja2 import PackageLoader

from arena.reports.html import templating
from arena.server.contest import show_moment
from arena.server.site import Site
from arena.server.supervisor import Supervisor

_TEMPLATES = templating.environment(PackageLoader("arena.web"))
_TEMPLATES.auto_reload = False
_TEMPLATES.filters["show_moment"] = show_moment
_TEMPLATES.globals["url_for"] = url_for


@dataclass(frozen=True)
class Served:
    """The contest that this application serves, and how."""

    site: Site
    supervisor: Supervisor
    url: str
    """The site's address, as its readers see it."""
    private: bool


def served() -> Served:
    return cast(Served, current_app.extensions["arena"])


@dataclass(frozen=True)
class _Links:
    """The site's addresses, for the templates that it shares with the report."""

    bots: Collection[str]

    def asset(self, path: str) -> str:
        return url_for("assets.static", filename=path)

    def bot(self, name: str) -> str | None:
        # In the query, since a name may be ".." or hold a slash.
        return url_for("public.bot", name=name) if name in self.bots else None

    def replay(self, match: int, board: int) -> str | None:
        return url_for("public.replay", match=match, board=board)


def render(template: str, bots: Collection[str] = (), **values: Any) -> str:
    """`bots` are those that have a page."""
    it = served()
    return _TEMPLATES.get_template(template).render(
        links=_Links(bots),
        contest=it.site.contest,
        stopped_at=it.supervisor.stopped_at,
        **{"status": it.site.overview.status, **values},
    )
