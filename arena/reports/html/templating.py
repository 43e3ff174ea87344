"""What the report and the server share: the templates, their filters, and how pages link."""

from importlib.resources import files
from typing import Protocol

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined

from arena.reports import layouts
from arena.text import count, printable
from arena.units import show_duration, show_size

ASSETS = files("arena.reports.html") / "assets"
"""The style sheets and scripts. `Links.asset` is given paths within this folder."""


class Links(Protocol):
    """Where things are, as seen from one page. Every page is rendered with one, as `links`."""

    def asset(self, path: str) -> str: ...

    def bot(self, name: str) -> str | None:
        """None for a bot with no page, such as a house bot or a disqualified one."""

    def replay(self, match: int, board: int) -> str | None:
        """None for a board with no replay."""


def environment(*loaders: BaseLoader) -> Environment:
    """The `loaders` are searched first, and their templates may extend or import these."""
    templates = Environment(
        loader=ChoiceLoader([*loaders, PackageLoader("arena.reports.html")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    formats = (layouts.signed, layouts.interval, layouts.rank_range, layouts.figure)
    for function in (*formats, count, printable, show_duration, show_size):
        templates.filters[function.__name__] = function
    return templates
